//! A request must fit one shard's share, and the shard count never falls (zae-limiter #475).

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    let asked = f64::from(*scene.acquire?.consume.get(scene.refusing_limit()?)?);
    let shards = scene.shards_drawn_from()?;
    let copied = (scene.balances()).map(|held| held.terms.capacity as f64 / MILLI as f64);
    let mut capacities = copied.chain(scene.limit.iter().flat_map(|limit| limit.capacities()));
    let is_too_small =
        capacities.any(|capacity| capacity > 0.0 && capacity < asked * shards as f64);
    let how = format!("drew one of {shards} shards, none of which can hold the request");
    (shards > 1 && is_too_small).then(|| scene.blame(Cause::ShareTooSmall, how))
}
