//! A client before 0.15 cannot make the missing shard of a quota that is mostly spent.

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    scene.refusing_limit().filter(|_| scene.is_old_client())?;
    let limit = scene.limit.filter(|limit| limit.is_quota())?;
    // In the period of the split, the missing shard's share is still on the others, or lost.
    let split_ms = scene.provenances().filter_map(|shard| shard.split_ms).min();
    let has_reset = has_reset_between(limit, split_ms, Some(scene.operation.began_ms));
    let is_missing = scene.shards_drawn_from()? > scene.shards.len().max(1) as i64;
    let how = "drew a shard that does not exist, which a client before 0.15 gives no tokens";
    (is_missing && (split_ms.is_none() || has_reset)).then(|| scene.blame(Cause::UnmadeShard, how))
}
