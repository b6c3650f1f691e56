//! A write from before 0.15 leaves the fast path open past the end of a window (ADR-142).

use super::prelude::*;

pub fn find(write: &Write) -> Option<Blame> {
    let clock_ms = write.exchange.at_ms + write.author.skew_ms.max(0);
    let culprit = write.provenance().old_writer?;
    let how = "left the fast path open, so the balance of an ended window was spent";
    (write.after?.window_end_ms()? <= clock_ms && write.debit() > 0)
        .then(|| Blame::new(Cause::Leftover, culprit, how).adding(write.debit()))
}
