//! A cascading child that draws a shard with refill due takes the slow path on another shard.

use super::Lead;
use super::scene::Scene;
use domain::table::bucket::{Bucket, MILLI};
use scenario::invariants::{Cause, Invariant};

pub fn find(scene: &Scene) -> Option<Lead> {
    let (name, acquire) = (scene.refusing_limit()?, scene.operation.acquire()?);
    let asked = i64::from(*acquire.consume.get(name)?) * MILLI;
    let clock_ms = scene.operation.began_ms + scene.operation.skew_ms;
    let is_due = |shard: &Bucket| shard.refilled_at_ms().is_some_and(|ms| ms < clock_ms);
    let is_stranded = |shard: &Bucket| {
        shard.owner().cascade
            && shard.shard_count() > 1
            && shard.balance(name).is_none_or(|own| {
                own.tokens < asked && own.terms.refill_amount > 0 && is_due(shard)
            })
    };
    let how = "never credited a shard that was due tokens: a cascading child goes to another shard instead";
    (scene.violation.invariant != Invariant::RetryAfter
        && scene.shards.iter().any(|(_, shard)| is_stranded(shard)))
    .then(|| scene.lead(Cause::StrandedRefill, how))
}
