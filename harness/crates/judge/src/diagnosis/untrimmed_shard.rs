//! A 0.16 client takes a shard for empty while it awaits the slow pass that trims it.

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    let limit = scene.refusing_limit()?;
    let amount = i64::from(*scene.acquire?.consume.get(limit)?) * MILLI;
    let was_tried = |key| {
        let mut requests = scene.history.exchanges(scene.violation.operation);
        requests.any(|request| request.traits.contains(&"write") && request.shards.contains(key))
    };
    let was_passed_over = scene.shards.iter().any(|(key, shard)| {
        let has_enough = shard
            .balance(limit)
            .is_some_and(|held| held.tokens >= amount);
        shard.valid_until_ms() == Some(0) && has_enough && was_tried(key)
    });
    let how = "passed over a shard that had enough, and only needed a slow pass";
    (was_passed_over
        && scene.shards_drawn_from()? > 1
        && scene.operation.lacks(Capability::TrimmedShards))
    .then(|| scene.blame(Cause::UntrimmedShard, how))
}
