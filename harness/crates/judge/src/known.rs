//! Which known defect or accepted risk accounts for a failure, if any does.

use serde_json::Value;

use crate::breach::Breach;
use crate::{Failure, Standing};
use scenario::defects::Listing;
use scenario::invariants::{Bound, Explanation, Signature};
use scenario::{Case, Suite};

/// A wrong value that a defect gives for one check of one case.
pub struct Listed<'s> {
    pub id: &'s String,
    pub listing: &'s Listing,
    pub value: &'s Value,
}

pub fn listed_values<'s>(suite: &'s Suite, case: &Case, check: &str) -> Vec<Listed<'s>> {
    let mut found = Vec::new();
    for defect in &suite.defects {
        for listing in defect.cases.iter().filter(|listing| listing.covers(case)) {
            let (id, value) = (&defect.id, listing.observed.get(check));
            found.extend(value.map(|value| Listed { id, listing, value }));
        }
    }
    found
}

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
    (risks.chain(defects)).flat_map(|(id, explains)| explains.iter().map(move |own| (id, own)))
}

/// Whether some entry speaks of this mechanism, for whatever builds and within whatever bound.
pub fn is_mentioned(suite: &Suite, signature: Signature) -> bool {
    explanations(suite).any(|(_, entry)| entry.signature() == signature)
}

/// The entries that account for a breach, if each part of it is within the bound of one whose builds `fit`.
pub fn within_bounds(
    suite: &Suite,
    failure: &Failure,
    fit: impl Fn(&Explanation, &Breach) -> bool,
) -> Option<Vec<String>> {
    let explain = |breach| covering(suite, breach, &fit).cloned();
    failure.signature?;
    failure.breaches.iter().map(explain).collect()
}

/// The same for one breach.
pub fn covering<'s>(
    suite: &'s Suite,
    breach: &Breach,
    fit: impl Fn(&Explanation, &Breach) -> bool,
) -> Option<&'s String> {
    let found = explanations(suite).find(|(_, own)| {
        own.signature() == breach.signature && is_within(own.at_most, breach) && fit(own, breach)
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

impl Failure {
    pub fn set_known(&mut self, ids: Vec<String>) {
        self.known_as = ids.first().cloned();
        self.excuses = ids;
        self.standing = self.standing.and(Some(Standing::Known));
    }

    /// Whether it fails its case without `--strict`.
    pub fn is_fatal(&self) -> bool {
        self.known_as.is_none()
            && self
                .standing
                .is_none_or(|standing| standing == Standing::New)
    }
}
