//! Says of each failure whether it is new, inherited or known.

use std::cell::OnceCell;

use serde_json::Value;

use super::Engine;
use super::comparison::BuildPair;
use super::replay::{Outcome, Replay};
use base::text;
use domain::history::History;
use judge::breach::Breach;
use judge::known::{self, Listed};
use judge::score::Measure;
use judge::{Failure, Standing};
use scenario::invariants::Explanation;
use scenario::{Case, Matcher, Plan, Versions};

const HOW_TO_ACCEPT: &str =
    "A listing excuses that only if its `builds` take in this build and leave the baseline out.";

/// The entries that speak of a failure.
struct Excuse<'a> {
    ids: Vec<String>,
    /// Whether they name the candidate, so that it need not do as well as its baseline.
    names_the_candidate: bool,
    /// The wrong value, if it is listed for this very case.
    value: Option<&'a Value>,
}

struct Triage<'a> {
    engine: &'a Engine<'a>,
    case: &'a Case,
    builds: Option<BuildPair<'a>>,
}

pub fn settle(
    engine: &Engine,
    case: &Case,
    plan: &Plan,
    history: &History,
    failures: &mut [Failure],
) {
    let builds = BuildPair::of(engine, case);
    let triage = Triage {
        engine,
        case,
        builds,
    };
    let replay = OnceCell::new();
    for failure in failures {
        let excuse = match triage.excuse(failure) {
            Ok(None) if failure.signature.is_none() => continue,
            Ok(excuse) => excuse,
            Err(Listed { id, value, .. }) => {
                let value = text::inline(value);
                failure.message +=
                    &format!(" This is worse than the known defect `{id}`, which gives {value}.");
                continue;
            }
        };
        let builds = match (&triage.builds, excuse.as_ref()) {
            (_, Some(excuse)) if excuse.names_the_candidate => {
                failure.set_known(excuse.ids.clone());
                continue;
            }
            (None, _) => continue,
            (Some(builds), _) => builds,
        };
        let replay = replay.get_or_init(|| Replay::new(engine, case, plan, history, builds));
        let measures = Measure::of(failure, excuse.as_ref().and_then(|excuse| excuse.value));
        let outcome = replay.compare(&measures, excuse.is_some());
        conclude(failure, outcome, excuse, builds);
    }
}

fn conclude(failure: &mut Failure, outcome: Outcome, excuse: Option<Excuse>, builds: &BuildPair) {
    match (outcome, excuse) {
        (Outcome::NoWorse, Some(excuse)) => failure.set_known(excuse.ids),
        (Outcome::NoWorse, None) => {
            failure.standing = Some(Standing::Inherited);
            failure.message += &format!(" {} does no better.", builds.baseline_name());
        }
        (Outcome::Undecided(why), excuse) => {
            failure.set_known(excuse.map(|excuse| excuse.ids).unwrap_or_default());
            failure.standing = Some(Standing::Undecided);
            failure.detail = Some(why);
        }
        // A mechanism within its bound is the same defect, wherever a fault happens to bring it out.
        (Outcome::OtherFaults, Some(excuse)) if excuse.value.is_none() => {
            failure.set_known(excuse.ids);
        }
        (Outcome::OtherFaults, _) => {
            let baseline = builds.baseline_name();
            failure.detail = Some(format!("{baseline} met other faults, and did not show it."));
        }
        // A release can only be the first to have a defect of its new feature.
        (Outcome::Unplayable(_), Some(excuse)) if builds.candidate.is_published => {
            failure.set_known(excuse.ids);
        }
        (Outcome::Unplayable(why), None) => failure.detail = Some(why),
        (Outcome::Unplayable(why), Some(_)) => {
            failure.detail = Some(format!("{why}\n{HOW_TO_ACCEPT}"));
        }
        (Outcome::Worse(by), excuse) => {
            failure.message = format!("{by} {}", failure.message);
            if let Some(Excuse { ids, .. }) = excuse {
                failure.detail = Some(format!("It is listed as `{}`. {HOW_TO_ACCEPT}", ids[0]));
            }
        }
    }
}

impl<'a> Triage<'a> {
    /// Fails with the listing, if the failure is listed for this case and has got worse.
    fn excuse(&self, failure: &Failure) -> Result<Option<Excuse<'a>>, Listed<'a>> {
        let listed = known::listed_values(self.engine.suite, self.case, &failure.check);
        let (within, mut passed): (Vec<_>, Vec<_>) = (listed.into_iter()).partition(|listed| {
            Matcher(&failure.expected).is_no_worse(&failure.actual, listed.value)
        });
        let excuses = within.iter().map(|listed| Excuse {
            ids: vec![listed.id.clone()],
            names_the_candidate: self.is_named_in(listed),
            value: Some(listed.value),
        });
        match excuses.min_by_key(|excuse| !excuse.names_the_candidate) {
            Some(excuse) => Ok(Some(excuse)),
            None if passed.is_empty() => Ok(self.explanation(failure)),
            None => Err(passed.swap_remove(0)),
        }
    }

    fn is_named_in(&self, Listed { listing, .. }: &Listed) -> bool {
        self.builds.as_ref().is_none_or(|builds| {
            let mut cast = self.case.cast.iter();
            let is_named_as = |role: &String| {
                // A scenario that is only for a release's new feature names that release itself.
                let of_the_role = self.case.variant().versions_of(role);
                let of_the_role = of_the_role.filter(|_| builds.candidate.is_published);
                let mut ranges = listing.builds.get(role).into_iter().chain(of_the_role);
                ranges.any(|range| names(range, builds))
            };
            builds.baseline_version().is_none()
                || cast.any(|(role, player)| player.build.is(builds.candidate) && is_named_as(role))
        })
    }

    /// By the mechanism of a breach, in whatever scenario.
    fn explanation(&self, failure: &Failure) -> Option<Excuse<'a>> {
        let builds = self.builds.as_ref()?;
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
                (builds.baseline_version()).is_some_and(|version| entry.builds.admits(version))
            }
            _ => fits_culprit(entry, breach),
        };
        let named = known::within_bounds(self.engine.suite, failure, names_it);
        Some(Excuse {
            names_the_candidate: named.is_some(),
            ids: named
                .or_else(|| known::within_bounds(self.engine.suite, failure, fits_baseline))?,
            value: None,
        })
    }
}

/// A range that takes in the baseline too describes the baseline's fault, and none that the
/// candidate added. One that has an end can still state a fact about a published release.
fn names(range: &Versions, builds: &BuildPair) -> bool {
    let leaves_the_baseline_out =
        (builds.baseline_version()).is_none_or(|version| !range.admits(version));
    range.admits(&builds.candidate.version)
        && (leaves_the_baseline_out || builds.candidate.is_published && range.has_an_end())
}
