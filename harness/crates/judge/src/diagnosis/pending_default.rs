//! A changed default reaches a bucket only when that expires (ADR-136).

use super::Lead;
use super::scene::Scene;
use scenario::invariants::Cause;

pub fn find(scene: &Scene) -> Option<Lead> {
    let how = "met the limit from before the change, which a bucket keeps until it expires";
    (scene.violation.is_within_ttl).then(|| scene.lead(Cause::PendingDefault, how))
}
