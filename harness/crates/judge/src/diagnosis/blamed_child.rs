//! When a parent refuses on the fast path, the child's wait is worked out before its debit is given back.

use super::Lead;
use super::scene::Scene;
use scenario::invariants::{Cause, Invariant};

pub fn find(scene: &Scene) -> Option<Lead> {
    let (acquire, raised) = (
        scene.operation.acquire()?,
        scene.operation.outcome.raised()?,
    );
    let names = |is_own| {
        raised
            .exceeded
            .iter()
            .any(|own| (own.entity == acquire.entity) == is_own)
    };
    let mut changes = scene.history.changes(scene.violation.operation);
    let was_debited = changes.any(|own| {
        own.bucket()
            .is_some_and(|(owner, _)| owner == acquire.entity)
    });
    let how = "was refused by the parent, and the wait counts the child's own debit, which was given back";
    (scene.violation.invariant == Invariant::RetryAfter
        && names(true)
        && names(false)
        && was_debited)
        .then(|| scene.lead(Cause::BlamedChild, how))
}
