//! Says of each finding whether it is new, undecided, inherited, known or accepted.

mod listings;
mod standing;
mod waivers;

use serde_json::Value;

use crate::difference::{Change, Difference, Topic};
use crate::score::Measure;
use crate::{Failure, Standing};
use base::text;
use domain::build::Build;
use domain::version::Version;
use scenario::defects::Pin;
use scenario::{Case, Suite};
pub use standing::{Contrast, Cover};

const HOW_TO_ACCEPT: &str =
    "A listing excuses that only if its `builds` take in this build and leave the baseline out.";

pub const LEFT_OPEN: &str =
    "Whether it is new was left open, since the gate has already failed. A replay decides it.";

pub struct Triage<'a> {
    pub suite: &'a Suite,
    pub case: &'a Case,
    /// With none, every failure that is not listed for its case is new.
    pub builds: Option<Builds<'a>>,
}

/// The build that a case is about, and what it is compared with.
#[derive(Clone, Copy)]
pub struct Builds<'a> {
    pub candidate: &'a Build,
    /// None if no release comes before it.
    pub baseline: Option<&'a Version>,
    /// The same, but for a commit it is the release before that. An accepted change must hold against both.
    pub release: Option<&'a Version>,
}

pub enum Finding {
    /// A check that the candidate's run did not pass.
    Failure(Box<Failure>),
    /// How that run differs from the baseline's.
    Changes(Topic, Vec<Change>),
}

#[derive(Default)]
pub struct Triaged {
    /// What a maintainer must see first comes first.
    pub failures: Vec<Failure>,
    pub differences: Vec<Difference>,
}

/// Asked only where the answer matters, since it runs the baseline. The flag says that the failure is listed.
pub type AskBaseline<'a> = &'a dyn Fn(&Failure, &[Measure], bool) -> Contrast;

/// The entries that speak of a failure.
struct Excuse<'a> {
    ids: Vec<String>,
    /// Whether they name the candidate, so that it need not do as well as its baseline.
    names_the_candidate: bool,
    /// The wrong value, if it is listed for this very case.
    value: Option<&'a Value>,
}

impl Triage<'_> {
    pub fn sort(&self, findings: impl IntoIterator<Item = Finding>, ask: AskBaseline) -> Triaged {
        let mut triaged = Triaged::default();
        for finding in findings {
            match (finding, self.builds) {
                (Finding::Failure(mut failure), builds) => {
                    self.settle(&mut failure, ask);
                    let weigh = |builds| {
                        waivers::weigh_expectation(self, builds, &mut failure, &mut triaged)
                    };
                    if !builds.is_some_and(weigh) {
                        triaged.failures.push(*failure);
                    }
                }
                (Finding::Changes(topic, changes), Some(builds)) => {
                    waivers::weigh(self, builds, topic, &changes, &mut triaged);
                }
                (Finding::Changes(..), None) => unreachable!("a change is from a baseline"),
            }
        }
        // A breach or a missed expectation says more than a difference does.
        triaged.failures.sort_by_key(|failure| {
            (
                !failure.is_fatal(),
                failure.standing.is_none(),
                failure.standing,
            )
        });
        triaged
    }

    /// A release keeps the defects that it has.
    fn pin_against(&self, excuse: &Excuse) -> Option<&Pin> {
        self.builds
            .filter(|builds| !builds.candidate.is_published)?;
        let mut pins = self.suite.pins.iter();
        pins.find(|pin| pin.scenario == self.case.scenario.id && excuse.ids.contains(&pin.defect))
    }

    fn settle(&self, failure: &mut Failure, ask: AskBaseline) {
        let excuse = match listings::excuse(self, failure) {
            Ok(None) if failure.standing.is_none() => return,
            Ok(excuse) => excuse,
            Err(passed) => {
                let (id, value) = (passed.id, text::inline(passed.value));
                failure.message +=
                    &format!(" This is worse than the known defect `{id}`, which gives {value}.");
                return;
            }
        };
        if let Some(pin) = excuse.as_ref().and_then(|excuse| self.pin_against(excuse)) {
            failure.message += &format!(" This undoes the fix of `{}`.", pin.defect);
            failure.detail = Some(format!("It is pinned as fixed: {}", pin.reason));
            failure.standing = Some(Standing::New);
            return;
        }
        match (excuse, self.builds) {
            (Some(excuse), _) if excuse.names_the_candidate => failure.set_known(excuse.ids),
            (_, None) => {}
            (excuse, Some(builds)) => {
                let measures =
                    Measure::of(failure, excuse.as_ref().and_then(|excuse| excuse.value));
                let contrast = ask(failure, &measures, excuse.is_some());
                conclude(failure, contrast, excuse, builds);
            }
        }
    }
}

fn conclude(failure: &mut Failure, contrast: Contrast, excuse: Option<Excuse>, builds: Builds) {
    let cover = match (&excuse, &contrast) {
        (None, _) => Cover::Nothing,
        // A release can only be the first to have a defect of its new feature.
        (Some(_), Contrast::Unmatched(_)) if builds.candidate.is_published => Cover::Outright,
        (Some(Excuse { value: Some(_), .. }), _) => Cover::Value,
        (Some(_), _) => Cover::Mechanism,
    };
    let (standing, baseline) = (Standing::of(cover, &contrast), builds.baseline_name());
    let ids = excuse.map(|excuse| excuse.ids).unwrap_or_default();
    failure.is_left_open = matches!(contrast, Contrast::LeftOpen);
    let detail = match contrast {
        _ if standing == Standing::Known => return failure.set_known(ids),
        Contrast::NoWorse => {
            failure.message += &format!(" {baseline} does no better.");
            None
        }
        Contrast::Undecided(why) => Some(why),
        Contrast::LeftOpen => Some(LEFT_OPEN.to_owned()),
        Contrast::OtherFaults => Some(format!("{baseline} met other faults, and did not show it.")),
        Contrast::Unmatched(why) if ids.is_empty() => Some(why),
        Contrast::Unmatched(why) => Some(format!("{why}\n{HOW_TO_ACCEPT}")),
        Contrast::Worse(by) => {
            failure.message = format!("{by} {}", failure.message);
            (ids.first()).map(|id| format!("It is listed as `{id}`. {HOW_TO_ACCEPT}"))
        }
    };
    failure.detail = detail.or(failure.detail.take());
    if standing == Standing::Undecided {
        failure.set_known(ids);
    }
    if standing != Standing::New {
        failure.standing = Some(standing);
    }
}

impl Builds<'_> {
    pub fn baseline_name(&self) -> String {
        text::join(self.baseline, "")
    }

    /// The candidate's label, unless the baseline goes by the same.
    pub fn distinct_label(&self) -> Option<&str> {
        Some(&*self.candidate.label).filter(|label| *label != self.baseline_name())
    }
}

impl From<Failure> for Finding {
    fn from(failure: Failure) -> Self {
        Self::Failure(Box::new(failure))
    }
}

impl Failure {
    fn set_known(&mut self, ids: Vec<String>) {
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
