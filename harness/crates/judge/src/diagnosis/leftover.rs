//! A write from before 0.15 leaves the fast path open past the end of a window (ADR-142).

use super::scene::Write;
use super::{Effect, Lead};
use scenario::invariants::Cause;

pub fn find(write: &Write) -> Option<(Lead, Effect)> {
    let ([_, after], debit) = (write.balances(), write.change.debit(&write.limit.name));
    let clock_ms = write.exchange.at_ms + write.author().skew_ms.max(0);
    after?
        .window_end_ms()
        .filter(|end_ms| *end_ms <= clock_ms && debit > 0)?;
    let culprit = write.trail.provenance(&write.change.key).old_writer?;
    let how = "left the fast path open, so the balance of an ended window was spent";
    Some((
        Lead::new(Cause::Leftover, culprit, how),
        Effect::Added(debit),
    ))
}
