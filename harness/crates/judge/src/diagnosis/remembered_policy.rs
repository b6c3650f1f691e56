//! A client before 0.16 remembers one cascade for each entity, whatever the resource.

use super::Lead;
use super::scene::Scene;
use domain::history::{Intent, Operation};
use domain::release::Capability;
use scenario::invariants::Cause;

pub fn find(scene: &Scene) -> Option<Lead> {
    let acquire = scene.operation.acquire()?;
    scene
        .violation
        .account
        .as_ref()
        .filter(|own| own.entity != acquire.entity && scene.violation.limit.is_none())?;
    let earlier = scene.history.operations[..scene.violation.operation]
        .iter()
        .rev();
    let own = earlier
        .clone()
        .filter(|other| other.role == scene.operation.role);
    let mut in_process = own.take_while(|other| !matches!(other.intent, Intent::Open(_)));
    let has_met_entity = in_process.any(|other| {
        other
            .acquire()
            .is_some_and(|own| own.entity == acquire.entity)
    });
    let sets_a_policy = |other: &Operation| match &other.intent {
        Intent::Call(method, with) => {
            method.ends_with("_cascade")
                || with["cascade"].is_boolean() && method != "create_entity"
        }
        intent => matches!(intent, Intent::Provision(_)),
    };
    let is_remembered =
        scene.stamper().is_none() && has_met_entity && earlier.clone().any(sets_a_policy);
    let how = "remembers one cascade for each entity, and had met a policy on a bucket of this one";
    (is_remembered && scene.operation.lacks(Capability::CascadePolicy))
        .then(|| scene.lead(Cause::RememberedPolicy, how))
}
