//! A client before 0.15 cannot make the missing shard of a quota that is mostly spent.

use super::Lead;
use super::scene::Scene;
use scenario::invariants::Cause;

pub fn find(scene: &Scene) -> Option<Lead> {
    scene.refusing_limit().filter(|_| scene.is_old_client())?;
    let limit = scene
        .violation
        .limit
        .as_ref()
        .filter(|own| own.is_quota())?;
    // In the period of the split, the missing shard's share is still on the others, or lost.
    let split_ms = scene.provenances().filter_map(|own| own.split_ms).min();
    let has_reset = |ms| {
        limit
            .reset_schedule
            .next_edge_ms(ms)
            .is_some_and(|edge_ms| edge_ms <= scene.operation.began_ms)
    };
    if split_ms.is_some_and(|ms| !has_reset(ms)) {
        return None;
    }
    let account = scene.violation.account.as_ref()?;
    let stored = scene
        .namespace
        .shard_count(&account.entity, &account.resource);
    let shards = stored.max(
        scene
            .trail
            .remembered_shards(&scene.operation.role, account),
    );
    let how = "drew a shard that does not exist, which a client before 0.15 gives no tokens";
    ((scene.shards.len() as i64) < shards && shards > 1)
        .then(|| scene.lead(Cause::UnmadeShard, how))
}
