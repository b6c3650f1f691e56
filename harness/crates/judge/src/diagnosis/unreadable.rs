//! A client before 0.14 fails on a bucket that has a quota.

use super::Lead;
use super::scene::Scene;
use domain::history::OutcomeKind;
use domain::release::Capability;
use scenario::invariants::Cause;

pub fn find(scene: &Scene) -> Option<Lead> {
    let has_failed =
        [OutcomeKind::Unavailable, OutcomeKind::Degraded].contains(&scene.operation.outcome.kind());
    let acquire = scene.operation.acquire()?;
    let mut shards = scene.namespace.shards(&acquire.entity, &acquire.resource);
    let has_quota = shards.any(|(_, shard)| {
        (shard.limits().filter_map(|name| shard.balance(name)))
            .any(|own| own.terms.refill_amount == 0)
    });
    (has_failed && has_quota && scene.operation.lacks(Capability::Schedules))
        .then(|| scene.lead(Cause::Unreadable, "cannot read what a later build stored"))
}
