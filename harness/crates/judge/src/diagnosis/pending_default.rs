//! A changed default reaches a bucket only when that expires (ADR-136).

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    let how = "met the limit from before the change, which a bucket keeps until it expires";
    (scene.violation.is_within_ttl).then(|| scene.blame(Cause::PendingDefault, how))
}
