//! A slow pass that was sized before a limit was cut lands after the cut (zae-limiter #701).

use super::prelude::*;

pub fn find(write: &Write) -> Option<Blame> {
    write.before.and(write.author.acquire())?;
    let mut others = write.history.overlapping(write.exchange.operation);
    let has_met_a_setter = others.any(|other| write.history.operations[other].acquire().is_none());
    let above = write.above_its_share()?;
    let how = format!(
        "refilled the bucket by the limit from before the cut, to {} above the new one",
        in_tokens(above)
    );
    (has_met_a_setter && above > 0 && write.minted() > 0)
        .then(|| write.blame(Cause::RacedCut, how).adding(above))
}
