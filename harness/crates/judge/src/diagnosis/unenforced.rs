//! A client before 0.15 does not see a session quota (ADR-142).

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    scene.limit?.reset_after?;
    let how = "was let through by a client before 0.15, which does not see this quota";
    (scene.breaks(&[Invariant::Quota]) && scene.is_old_client())
        .then(|| scene.blame(Cause::Unenforced, how))
}
