//! A write moves the bucket's one time of refill on, and leaves a limit's reset or refill out (zae-limiter #744).

use super::prelude::*;
use crate::model::InForce;

pub fn find(write: &Write) -> Option<Blame> {
    let (limit, [from_ms, to_ms]) = (write.limit, write.change.refill_times_ms());
    let before = write.after.and(write.before)?;
    let [base, scheduled] = [
        InForce::of_entry(limit, None),
        InForce::at(limit, write.exchange.at_ms),
    ];
    let raised = i64::try_from(scheduled.capacity - base.capacity).ok()?;
    let capacity = before.terms.capacity.saturating_add(raised.max(0));
    let room = capacity / write.shard_counts()[1] - before.tokens;
    let (skipped, what) = match limit.is_quota() {
        true => (
            room * i64::from(has_reset_between(limit, from_ms, to_ms)),
            "reset",
        ),
        false => (
            room.min((limit.peak_rate() * (to_ms? - from_ms? - 1) as f64) as i64),
            "refill",
        ),
    };
    let how = format!("moved the time of refill past the limit's {what}, and did not apply that");
    let cause = match write.author.intent {
        Intent::Aggregate if !limit.is_quota() => Cause::SkippedRefill,
        _ => Cause::SkippedReset,
    };
    (write.minted() == 0 && skipped > 0).then(|| write.blame(cause, how).removing(skipped))
}
