//! A client before 0.16 remembers one cascade for each entity, whatever the resource.

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    let entity = &scene.acquire.filter(|_| scene.is_about_a_parent())?.entity;
    let of_role = (scene.earlier().iter().rev()).filter(|call| call.role == scene.operation.role);
    let in_process = of_role.take_while(|call| !matches!(call.intent, Intent::Open(_)));
    let has_met_entity =
        (in_process.filter_map(Operation::acquire)).any(|met| met.entity == *entity);
    let sets_a_policy = |call: &Operation| match &call.intent {
        Intent::Call(method, with) => {
            method.ends_with("_cascade")
                || with["cascade"].is_boolean() && method != "create_entity"
        }
        intent => matches!(intent, Intent::Provision(_)),
    };
    let is_remembered =
        scene.stamper().is_none() && has_met_entity && scene.earlier().iter().any(sets_a_policy);
    let how = "remembers one cascade for each entity, and had met a policy on a bucket of this one";
    (is_remembered && scene.operation.lacks(Capability::CascadePolicy))
        .then(|| scene.blame(Cause::RememberedPolicy, how))
}
