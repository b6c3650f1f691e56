//! A request must fit one shard's share, and the shard count never falls (zae-limiter #475).

use super::Lead;
use super::scene::Scene;
use domain::table::bucket::MILLI;
use domain::table::config::Limit;
use scenario::invariants::Cause;

pub fn find(scene: &Scene) -> Option<Lead> {
    let (name, account) = (scene.refusing_limit()?, scene.violation.account.as_ref()?);
    let asked = f64::from(*scene.operation.acquire()?.consume.get(name)?);
    let stored = scene
        .namespace
        .shard_count(&account.entity, &account.resource);
    let shards = stored.max(
        scene
            .trail
            .remembered_shards(&scene.operation.role, account),
    );
    let copied = scene
        .balances()
        .map(|own| own.terms.capacity as f64 / MILLI as f64);
    let mut capacities = copied.chain(scene.violation.limit.iter().flat_map(Limit::capacities));
    let is_too_small = capacities.any(|own| own > 0.0 && own < asked * shards as f64);
    let how = format!("drew one of {shards} shards, none of which can hold the request");
    (shards > 1 && is_too_small).then(|| scene.lead(Cause::ShareTooSmall, how))
}
