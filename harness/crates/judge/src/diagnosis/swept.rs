//! A TTL from before 0.15 lets a bucket be swept in mid-window (ADR-142).

use super::scene::Write;
use super::{Effect, Lead};
use domain::history::Intent;
use scenario::invariants::Cause;

pub fn find(write: &Write) -> Option<(Lead, Effect)> {
    let (Intent::Sweep, [Some(gone), None]) = (&write.author().intent, write.balances()) else {
        return None;
    };
    let window_ms = gone.terms.window_ms?;
    gone.window_end_ms()
        .filter(|end_ms| *end_ms > write.exchange.at_ms)?;
    let culprit = write.trail.provenance(&write.change.key).old_ttl?;
    let bucket = (write.account.entity.clone(), write.account.resource.clone());
    let earlier = write.trail.sweeps.get(&bucket).into_iter().flatten();
    let mut others = earlier.filter(|(_, sweep)| *sweep != write.exchange.operation);
    let (cause, how) = match others.any(|(at_ms, _)| write.exchange.at_ms - at_ms < window_ms) {
        false => (
            Cause::Swept,
            "gave the bucket a TTL that had it swept in mid-window, so the window began again",
        ),
        true => (
            Cause::SweptAgain,
            "gave the bucket a TTL that had it swept again within one window",
        ),
    };
    Some((
        Lead::new(cause, culprit, how),
        Effect::Shifted(gone.terms.capacity),
    ))
}
