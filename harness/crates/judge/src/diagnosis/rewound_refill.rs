//! A build before 0.15 sets a shard's time of refill to its own clock, even if that is behind.

use super::prelude::*;

pub fn find(write: &Write) -> Option<Blame> {
    let (limit, [from_ms, to_ms]) = (write.limit, write.change.refill_times_ms());
    let capacity = limit.peak_capacity() * MILLI as f64;
    let refill = limit.peak_rate() * (from_ms? - to_ms?) as f64;
    let (twice, what) = match limit.is_quota() && has_reset_between(limit, to_ms, from_ms) {
        true => (capacity.ceil() as i64, "a reset"),
        false => (refill.min(capacity).ceil() as i64, "refill"),
    };
    let how = format!(
        "moved the bucket's time of refill back to its own clock, so that {what} counted twice"
    );
    (twice > 0 && write.author.lacks(Capability::MonotonicRefill))
        .then(|| write.blame(Cause::RewoundRefill, how).adding(twice))
}
