//! Which known defect or accepted risk accounts for a failure, if any does.

use crate::breach::Breach;
use scenario::invariants::{Bound, Explanation, Signature};
use scenario::{Case, Suite};

/// The defects that are listed for a case.
pub fn listed_for(suite: &Suite, case: &Case) -> Vec<String> {
    let defects = suite.defects.iter();
    let listed = defects.filter(|defect| defect.cases.iter().any(|listing| listing.covers(case)));
    listed.map(|defect| defect.id.clone()).collect()
}

fn explanations(suite: &Suite) -> impl Iterator<Item = (&String, &Explanation)> {
    let risks = suite
        .claims
        .iter()
        .map(|claim| (&claim.id, &claim.explains));
    let defects = suite
        .defects
        .iter()
        .map(|defect| (&defect.id, &defect.explains));
    (risks.chain(defects)).flat_map(|(id, explains)| explains.iter().map(move |entry| (id, entry)))
}

/// Whether some entry speaks of this mechanism, for whatever builds and within whatever bound.
pub fn is_mentioned(suite: &Suite, signature: Signature) -> bool {
    explanations(suite).any(|(_, entry)| entry.signature() == signature)
}

/// The entry that accounts for a breach, within its bound, among those whose builds `fit`.
pub fn covering<'s>(
    suite: &'s Suite,
    breach: &Breach,
    fit: impl Fn(&Explanation, &Breach) -> bool,
) -> Option<&'s String> {
    let found = explanations(suite).find(|(_, entry)| {
        entry.signature() == breach.signature
            && is_within(entry.at_most, breach)
            && fit(entry, breach)
    });
    found.map(|(id, _)| id)
}

fn is_within(bound: Bound, breach: &Breach) -> bool {
    match bound {
        Bound::Count(most) => breach.amount <= most,
        Bound::Share { capacities } => (breach.capacity)
            .is_some_and(|capacity| breach.amount as f64 <= (capacities * capacity as f64).ceil()),
    }
}
