//! A client before 0.15 does not see a session quota (ADR-142).

use super::Lead;
use super::scene::Scene;
use scenario::invariants::{Cause, Invariant};

pub fn find(scene: &Scene) -> Option<Lead> {
    scene.violation.limit.as_ref()?.reset_after?;
    let how = "was let through by a client before 0.15, which does not see this quota";
    (scene.violation.invariant == Invariant::Quota && scene.is_old_client())
        .then(|| scene.lead(Cause::Unenforced, how))
}
