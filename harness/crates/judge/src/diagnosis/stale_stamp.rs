//! The fast path obeys a shard's stamps of cascade and disabling, even where config says otherwise.

use super::prelude::*;
use domain::emulate::cascade;
use domain::release::Release;
use domain::script::Injection::StaleRead;

pub fn find(scene: &Scene) -> Option<Blame> {
    let (entity, resource) = (&scene.acquire?.entity, &scene.acquire?.resource);
    if !scene.is_about_a_parent() && !scene.breaks(&[Invariant::Cascade, Invariant::Disabled]) {
        return None;
    }
    let has_policy = cascade::policy(Release::NEWEST, scene.namespace, entity, resource).is_some();
    let was_moved = scene.earlier().iter().any(|call| match &call.intent {
        Intent::Call(method, with) => method == "set_parent" && with["entity_id"] == *entity,
        _ => false,
    });
    let is_unaware = |writer: &Operation| {
        writer.lacks(Capability::MovedParents) && was_moved
            || writer.lacks(Capability::CascadePolicy) && (has_policy || writer.acquire().is_none())
    };
    if is_unaware(scene.operation) {
        return Some(scene.blame(Cause::OldWriter, "does not read what decides the cascade"));
    }
    let id = scene.stamper()?;
    let (stamper, mut requests) = (&scene.history.operations[id], scene.history.exchanges(id));
    let (cause, why) = if stamper.intent == Intent::Aggregate {
        let why = "by making a shard from a record of the time before";
        (Cause::StaleClone, why)
    } else if requests.any(|sent| sent.name == "Query" && sent.injected == Some(StaleRead)) {
        (Cause::IndexLag, "since the index did not show it yet")
    } else if scene.history.is_disturbed(id) && stamper.acquire().is_none() {
        (Cause::Interrupted, "when a fault cut it short")
    } else if !scene.was_alone(id) {
        (Cause::MissedFanOut, "in a race with another call")
    } else {
        is_unaware(stamper).then_some((Cause::OldWriter, "which it does not read"))?
    };
    let how = format!("left the bucket's stamp at odds with config, {why}");
    Some(Blame::new(cause, id, how))
}
