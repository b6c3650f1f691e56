//! A cascading child that draws a shard with refill due takes the slow path on another shard.

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    let (name, clock_ms) = (scene.refusing_limit()?, scene.clock_ms());
    let asked = i64::from(*scene.acquire?.consume.get(name)?) * MILLI;
    let is_stranded = scene.shards.iter().any(|(_, shard)| {
        let has_refill_due = shard.refilled_at_ms().is_some_and(|ms| ms < clock_ms);
        let is_short = (shard.balance(name)).is_none_or(|held| {
            held.tokens < asked && held.terms.refill_amount > 0 && has_refill_due
        });
        shard.owner().cascade && shard.shard_count() > 1 && is_short
    });
    let how = "never credited a shard that was due tokens: a cascading child goes to another shard instead";
    (is_stranded && !scene.breaks(&[Invariant::RetryAfter]))
        .then(|| scene.blame(Cause::StrandedRefill, how))
}
