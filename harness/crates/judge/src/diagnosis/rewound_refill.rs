//! A build before 0.15 sets a shard's time of refill to its own clock, even if that is behind.

use super::scene::Write;
use super::{Effect, Lead};
use domain::release::Capability;
use domain::table::bucket::MILLI;
use scenario::invariants::Cause;

pub fn find(write: &Write) -> Option<(Lead, Effect)> {
    let [Some(from_ms), Some(to_ms)] = write.change.refill_times_ms() else {
        return None;
    };
    let capacity = write.limit.peak_capacity() * MILLI as f64;
    let (twice, what) = match write.limit.is_quota() {
        true if write.has_edge_between(Some(to_ms), Some(from_ms)) => (capacity, "a reset"),
        _ => (
            (write.limit.peak_rate() * (from_ms - to_ms) as f64).min(capacity),
            "refill",
        ),
    };
    let how = format!(
        "moved the bucket's time of refill back to its own clock, so that {what} counted twice"
    );
    (twice > 0.0 && write.author().lacks(Capability::MonotonicRefill)).then(|| {
        (
            write.lead(Cause::RewoundRefill, how),
            Effect::Added(twice.ceil() as i64),
        )
    })
}
