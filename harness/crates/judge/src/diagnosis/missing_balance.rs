//! A client before 0.15 takes a limit that its bucket lacks for an empty one.

use super::Lead;
use super::scene::Scene;
use scenario::invariants::Cause;

pub fn find(scene: &Scene) -> Option<Lead> {
    scene.refusing_limit().filter(|_| scene.is_old_client())?;
    let acquire = scene.operation.acquire()?;
    // Such a client names every limit that it declared, whichever was missing.
    let owners = [
        Some(acquire.entity.as_str()),
        scene.namespace.entity(&acquire.entity).parent,
    ];
    let mut shards = owners
        .into_iter()
        .flatten()
        .flat_map(|own| scene.namespace.shards(own, &acquire.resource));
    let missing = shards.find_map(|(_, shard)| {
        let is_missing = |name: &&String| {
            shard
                .balance(name)
                .is_none_or(|own| own.terms.capacity == 0)
        };
        acquire.consume.keys().find(is_missing)
    })?;
    let how =
        format!("found no balance for `{missing}`, which a client before 0.15 takes as empty");
    Some(scene.lead(Cause::MissingBalance, how))
}
