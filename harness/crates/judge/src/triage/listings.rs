//! Which known defects or accepted risks speak of a failure, and whether they name the candidate.

use serde_json::Value;

use super::{Builds, Excuse, Triage};
use crate::Failure;
use crate::breach::Breach;
use crate::known;
use scenario::defects::Listing;
use scenario::invariants::Explanation;
use scenario::{Case, Matcher, Suite, Versions};

/// A wrong value that a defect gives for one check of one case.
pub struct Listed<'s> {
    pub id: &'s String,
    pub listing: &'s Listing,
    pub value: &'s Value,
}

/// Fails with the listing, if the failure is listed for this case and has got worse.
pub(super) fn excuse<'a>(
    triage: &Triage<'a>,
    failure: &Failure,
) -> Result<Option<Excuse<'a>>, Listed<'a>> {
    let listed = listed_values(triage.suite, triage.case, &failure.check);
    let (within, mut passed): (Vec<_>, Vec<_>) = (listed.into_iter())
        .partition(|listed| Matcher(&failure.expected).is_no_worse(&failure.actual, listed.value));
    let excuses = within.iter().map(|listed| Excuse {
        ids: vec![listed.id.clone()],
        names_the_candidate: is_named_in(triage, listed),
        value: Some(listed.value),
    });
    match excuses.min_by_key(|excuse| !excuse.names_the_candidate) {
        Some(excuse) => Ok(Some(excuse)),
        None if passed.is_empty() => Ok(explanation(triage, failure)),
        None => Err(passed.swap_remove(0)),
    }
}

fn is_named_in(triage: &Triage, Listed { listing, .. }: &Listed) -> bool {
    triage.builds.as_ref().is_none_or(|builds| {
        let mut cast = triage.case.cast.iter();
        let is_named_as = |role: &String| {
            // A scenario that is only for a release's new feature names that release itself.
            let of_the_role = triage.case.variant().versions_of(role);
            let of_the_role = of_the_role.filter(|_| builds.candidate.is_published);
            let mut ranges = listing.builds.get(role).into_iter().chain(of_the_role);
            ranges.any(|range| names(range, builds))
        };
        builds.baseline.is_none()
            || cast.any(|(role, player)| player.build.is(builds.candidate) && is_named_as(role))
    })
}

/// By the mechanism of a breach, in whatever scenario.
fn explanation<'a>(triage: &Triage<'a>, failure: &Failure) -> Option<Excuse<'a>> {
    let builds = triage.builds.as_ref()?;
    let fits_culprit = |entry: &Explanation, breach: &Breach| {
        (breach.culprit.as_ref()).is_none_or(|(version, _)| entry.builds.admits(version))
    };
    let names_it = |entry: &Explanation, breach: &Breach| {
        let is_settled = builds.candidate.is_published && entry.builds.has_an_end();
        fits_culprit(entry, breach) && (is_settled || names(&entry.builds, builds))
    };
    let fits_baseline = |entry: &Explanation, breach: &Breach| match &breach.culprit {
        Some((_, sha256))
            if *sha256 == builds.candidate.sha256 && !builds.candidate.is_published =>
        {
            builds
                .baseline
                .is_some_and(|version| entry.builds.admits(version))
        }
        _ => fits_culprit(entry, breach),
    };
    let named = within_bounds(triage.suite, failure, names_it);
    Some(Excuse {
        names_the_candidate: named.is_some(),
        ids: named.or_else(|| within_bounds(triage.suite, failure, fits_baseline))?,
        value: None,
    })
}

/// A range that takes in the baseline too describes the baseline's fault, and none that the
/// candidate added. One that has an end can still state a fact about a published release.
fn names(range: &Versions, builds: &Builds) -> bool {
    let leaves_the_baseline_out = builds.baseline.is_none_or(|version| !range.admits(version));
    range.admits(&builds.candidate.version)
        && (leaves_the_baseline_out || builds.candidate.is_published && range.has_an_end())
}

fn listed_values<'s>(suite: &'s Suite, case: &Case, check: &str) -> Vec<Listed<'s>> {
    let mut found = Vec::new();
    for defect in &suite.defects {
        for listing in defect.cases.iter().filter(|listing| listing.covers(case)) {
            let (id, value) = (&defect.id, listing.observed.get(check));
            found.extend(value.map(|value| Listed { id, listing, value }));
        }
    }
    found
}

/// The entries that account for a breach, if each part of it is within the bound of one whose builds `fit`.
fn within_bounds(
    suite: &Suite,
    failure: &Failure,
    fit: impl Fn(&Explanation, &Breach) -> bool,
) -> Option<Vec<String>> {
    let explain = |breach| known::covering(suite, breach, &fit).cloned();
    failure.signature?;
    failure.breaches.iter().map(explain).collect()
}
