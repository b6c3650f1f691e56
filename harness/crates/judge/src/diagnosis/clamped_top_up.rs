//! A build before 0.17 cuts a topped-up quota back to its plan (ADR-149).

use super::prelude::*;

pub fn find(write: &Write) -> Option<Blame> {
    let cut = -write.minted();
    let how = format!("cut a top-up back to the plan, by {}", in_tokens(cut));
    (write.before?.topped_up > 0 && cut > 0 && write.author.lacks(Capability::TopUps))
        .then(|| write.blame(Cause::ClampedTopUp, how).removing(cut))
}
