//! A caller that does not resolve a quota stops the fast path from awaiting its next period.

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    scene.refusing_limit()?;
    let limit = scene.limit.filter(|limit| limit.is_quota())?;
    let culprit = scene.provenances().find_map(|shard| shard.dropped_edge)?;
    // A scenario's own edit is no caller's doing.
    scene.history.operations[culprit].player.as_ref()?;
    let mut refill_times = scene.shards.iter().map(|(_, shard)| shard.refilled_at_ms());
    let is_reset_due = refill_times.any(|ms| has_reset_between(limit, ms, Some(scene.clock_ms())));
    let has_no_window = scene.balances().any(|held| held.window_start_ms.is_none());
    let (cause, then) = match limit.reset_after {
        None if is_reset_due => (
            Cause::LostReset,
            "and the fast path no longer stops at its reset",
        ),
        Some(_) if has_no_window => (Cause::UnopenedWindow, "before any window"),
        _ => return None,
    };
    let how = format!("wrote the bucket without resolving the quota, {then}");
    Some(Blame::new(cause, culprit, how))
}
