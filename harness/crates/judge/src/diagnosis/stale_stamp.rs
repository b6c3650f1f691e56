//! The fast path obeys a shard's stamps of cascade and disabling, even where config says otherwise.

use super::Lead;
use super::scene::Scene;
use domain::emulate;
use domain::history::{Exchange, Intent, Operation};
use domain::release::{Capability, Release};
use domain::script::Injection;
use scenario::invariants::{Cause, Invariant};

pub fn find(scene: &Scene) -> Option<Lead> {
    let acquire = scene.operation.acquire()?;
    let (entity, resource) = (acquire.entity.as_str(), acquire.resource.as_str());
    let is_of_another = scene
        .violation
        .account
        .as_ref()
        .is_some_and(|own| own.entity != entity && scene.violation.limit.is_none());
    if !is_of_another
        && ![Invariant::Cascade, Invariant::Disabled].contains(&scene.violation.invariant)
    {
        return None;
    }
    let has_policy =
        emulate::cascade::policy(Release::NEWEST, scene.namespace, entity, resource).is_some();
    let moves_it = |other: &Operation| matches!(&other.intent, Intent::Call(method, with) if method == "set_parent" && with["entity_id"] == entity);
    let was_moved = scene.history.operations[..scene.violation.operation]
        .iter()
        .any(moves_it);
    let is_unaware = |writer: &Operation| writer.lacks(Capability::MovedParents) && was_moved;
    if is_unaware(scene.operation) || scene.operation.lacks(Capability::CascadePolicy) && has_policy
    {
        return Some(scene.lead(Cause::OldWriter, "does not read what decides the cascade"));
    }
    let id = scene.stamper()?;
    let stamper = &scene.history.operations[id];
    let has_lagged =
        |own: &Exchange| own.name == "Query" && own.injected == Some(Injection::StaleRead);
    let (cause, how) = match stamper.intent {
        Intent::Aggregate => (
            Cause::StaleClone,
            "by making a shard from a record of the time before",
        ),
        _ if scene.history.exchanges(id).any(has_lagged) => {
            (Cause::IndexLag, "since the index did not show it yet")
        }
        _ if scene.history.is_disturbed(id) && stamper.acquire().is_none() => {
            (Cause::Interrupted, "when a fault cut it short")
        }
        _ if !scene.was_alone(id) => (Cause::MissedFanOut, "in a race with another call"),
        _ if is_unaware(stamper)
            || stamper.lacks(Capability::CascadePolicy)
                && (has_policy || stamper.acquire().is_none()) =>
        {
            (Cause::OldWriter, "which it does not read")
        }
        _ => return None,
    };
    Some(Lead::new(
        cause,
        id,
        format!("left the bucket's stamp at odds with config, {how}"),
    ))
}
