//! A child's acquire makes its parent's bucket without the parent's own cascade (zae-limiter #684).

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    let (entity, resource) = (&scene.acquire?.entity, &scene.acquire?.resource);
    let mut shards = scene.namespace.shards(entity, resource);
    let stamper = shards.find_map(|(key, _)| scene.trail.provenance(key).stamper)?;
    let child = &scene.history.operations[stamper].acquire()?.entity;
    let how = format!(
        "made the bucket of {entity} for its child {child}, and stamped it as not cascading"
    );
    (child != entity
        && scene
            .account
            .is_none_or(|account| account.entity != *entity))
    .then(|| Blame::new(Cause::ChildMadeBucket, stamper, how))
}
