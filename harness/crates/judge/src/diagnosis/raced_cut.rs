//! A slow pass that was sized before a limit was cut lands after the cut (zae-limiter #701).

use super::scene::Write;
use super::{Effect, Lead};
use domain::table::bucket::in_tokens;
use scenario::invariants::Cause;

pub fn find(write: &Write) -> Option<(Lead, Effect)> {
    let [Some(_), Some(after)] = write.balances() else {
        return None;
    };
    let mut rivals = write.history.overlapping(write.exchange.operation);
    let has_met_a_setter = rivals.any(|other| write.history.operations[other].acquire().is_none());
    let above = after.tokens - after.terms.capacity / write.shard_counts()[1];
    let how = format!(
        "refilled the bucket by the limit from before the cut, to {} above the new one",
        in_tokens(above)
    );
    (has_met_a_setter && above > 0 && write.minted() > 0 && write.author().acquire().is_some())
        .then(|| (write.lead(Cause::RacedCut, how), Effect::Added(above)))
}
