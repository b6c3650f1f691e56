//! A client before 0.15 cannot open a session quota's next window.

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    scene.refusing_limit()?;
    let has_window = scene.balances().any(|held| held.terms.window_ms.is_some());
    let how = "met a spent window, which a client before 0.15 cannot open again";
    (scene.is_old_client() && has_window).then(|| scene.blame(Cause::StuckWindow, how))
}
