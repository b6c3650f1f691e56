//! A build before 0.17 cuts a topped-up quota back to its plan (ADR-149).

use super::scene::Write;
use super::{Effect, Lead};
use domain::release::Capability;
use domain::table::bucket::in_tokens;
use scenario::invariants::Cause;

pub fn find(write: &Write) -> Option<(Lead, Effect)> {
    let ([before, _], cut) = (write.balances(), -write.minted());
    let how = format!("cut a top-up back to the plan, by {}", in_tokens(cut));
    (before?.topped_up > 0 && cut > 0 && write.author().lacks(Capability::TopUps))
        .then(|| (write.lead(Cause::ClampedTopUp, how), Effect::Removed(cut)))
}
