//! A client that predates a feature does not apply it.
//!
//! Source: ADR-142. One before 0.15 may or may not debit a session quota, and resolves the next level's limits.
//! Bound: its own requests.

use domain::history::Operation;
use domain::release::Capability;
use domain::table::config::Limit;

/// The caller does not see the limit. The fast path may debit it all the same.
pub fn overlooks(call: &Operation, limit: &Limit) -> bool {
    call.lacks(Capability::SessionQuotas) && limit.reset_after.is_some()
}

pub fn ignores_bypass(call: &Operation) -> bool {
    call.lacks(Capability::SoftLimits)
}

#[cfg(test)]
mod tests {
    use crate::model::tests::story::*;

    test_bound!(TooFew, |past| {
        let story = Story::of(entity(), session_and_rate());
        let story = story.by("old", "0.14.0", 0).admit(4);
        story.by("app", "0.17.0", 0).refuse(7 - past)
    });
}
