//! A child's acquire makes its parent's bucket without the parent's own cascade (zae-limiter #684).

use super::Lead;
use super::scene::Scene;
use scenario::invariants::Cause;

pub fn find(scene: &Scene) -> Option<Lead> {
    let (acquire, account) = (scene.operation.acquire()?, scene.violation.account.as_ref());
    let mut shards = scene.namespace.shards(&acquire.entity, &acquire.resource);
    let stamper = shards.find_map(|(key, _)| scene.trail.provenance(key).stamper)?;
    let child = &scene.history.operations[stamper].acquire()?.entity;
    let how = format!(
        "made the bucket of {} for its child {child}, and stamped it as not cascading",
        acquire.entity
    );
    (*child != acquire.entity && account.is_none_or(|own| own.entity != acquire.entity))
        .then(|| Lead::new(Cause::ChildMadeBucket, stamper, how))
}
