//! A write moves the bucket's one time of refill on, and leaves a limit's reset or refill out (zae-limiter #744).

use super::scene::Write;
use super::{Effect, Lead};
use domain::history::Intent;
use scenario::invariants::Cause;

pub fn find(write: &Write) -> Option<(Lead, Effect)> {
    let ([Some(before), Some(_)], [from_ms, to_ms]) =
        (write.balances(), write.change.refill_times_ms())
    else {
        return None;
    };
    let due = before.terms.capacity / write.shard_counts()[1] - before.tokens;
    let (due, what) = match write.limit.is_quota() {
        true => (
            due * i64::from(write.has_edge_between(from_ms, to_ms)),
            "reset",
        ),
        false => (
            due.min((write.limit.peak_rate() * (to_ms? - from_ms? - 1) as f64) as i64),
            "refill",
        ),
    };
    let how = format!("moved the time of refill past the limit's {what}, and did not apply that");
    let is_aggregator = write.author().intent == Intent::Aggregate && !write.limit.is_quota();
    let cause = if is_aggregator {
        Cause::SkippedRefill
    } else {
        Cause::SkippedReset
    };
    (write.minted() == 0 && due > 0).then(|| (write.lead(cause, how), Effect::Removed(due)))
}
