//! A client before 0.14 fails on a bucket that has a quota.

use super::prelude::*;
use domain::history::OutcomeKind;

pub fn find(scene: &Scene) -> Option<Blame> {
    let (acquire, outcome) = (scene.acquire?, scene.operation.outcome.kind());
    let has_failed = matches!(outcome, OutcomeKind::Unavailable | OutcomeKind::Degraded);
    let mut shards = scene.namespace.shards(&acquire.entity, &acquire.resource);
    let has_quota = shards.any(|(_, shard)| {
        let mut balances = shard.limits().filter_map(|name| shard.balance(name));
        balances.any(|held| held.terms.refill_amount == 0)
    });
    (has_failed && has_quota && scene.operation.lacks(Capability::Schedules))
        .then(|| scene.blame(Cause::Unreadable, "cannot read what a later build stored"))
}
