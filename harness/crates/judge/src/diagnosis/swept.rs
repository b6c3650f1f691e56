//! A TTL from before 0.15 lets a bucket be swept in mid-window (ADR-142).

use super::prelude::*;

pub fn find(write: &Write) -> Option<Blame> {
    let is_sweep = write.author.intent == Intent::Sweep && write.after.is_none();
    let (gone, now_ms) = (write.before.filter(|_| is_sweep)?, write.exchange.at_ms);
    let (window_ms, culprit) = (gone.terms.window_ms?, write.provenance().old_ttl?);
    let mut sweeps = write
        .trail
        .sweeps
        .get(&write.account.bucket())
        .into_iter()
        .flatten();
    let is_again =
        sweeps.any(|(ms, id)| *id != write.exchange.operation && now_ms - ms < window_ms);
    let (cause, when) = match is_again {
        false => (Cause::Swept, "in mid-window, so the window began again"),
        true => (Cause::SweptAgain, "again within one window"),
    };
    let how = format!("gave the bucket a TTL that had it swept {when}");
    (gone.window_end_ms()? > now_ms)
        .then(|| Blame::new(cause, culprit, how).shifting(gone.terms.capacity))
}
