//! A caller that does not resolve a quota stops the fast path from awaiting its next period.

use super::Lead;
use super::scene::Scene;
use scenario::invariants::Cause;

pub fn find(scene: &Scene) -> Option<Lead> {
    scene.refusing_limit()?;
    let limit = scene
        .violation
        .limit
        .as_ref()
        .filter(|own| own.is_quota())?;
    let culprit = scene.provenances().find_map(|own| own.dropped_edge)?;
    // A scenario's own edit is no caller's doing.
    scene.history.operations[culprit].player.as_ref()?;
    let clock_ms = scene.operation.began_ms + scene.operation.skew_ms;
    let mut refill_times = scene
        .shards
        .iter()
        .filter_map(|(_, shard)| shard.refilled_at_ms());
    let is_reset_due = refill_times.any(|ms| {
        limit
            .reset_schedule
            .next_edge_ms(ms)
            .is_some_and(|edge_ms| edge_ms <= clock_ms)
    });
    let has_no_window = scene.balances().any(|own| own.window_start_ms.is_none());
    let (cause, how) = match limit.reset_after {
        None if !is_reset_due => return None,
        None => (
            Cause::LostReset,
            "wrote the bucket without resolving the quota, and the fast path no longer stops at its reset",
        ),
        Some(_) if has_no_window => (
            Cause::UnopenedWindow,
            "wrote the bucket without resolving the quota, before any window",
        ),
        Some(_) => return None,
    };
    Some(Lead::new(cause, culprit, how))
}
