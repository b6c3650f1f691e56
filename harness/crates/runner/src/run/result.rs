//! What became of one case. Every report is made from these.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::timeline::Timeline;
use crate::feature::Examined;
use domain::history::{History, Part};
use domain::reach::Mark;
use judge::difference::{Difference, without_scenario};
use judge::model::Tally;
use judge::model::curve::Curve;
use judge::{Failure, Standing};
use scenario::invariants::Signature;
use scenario::{Case, Suite};

/// From the best to the worst.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It was not run.
    #[default]
    Skip,
    Pass,
    /// It fails only as a known defect or an accepted risk says, or as the baseline does.
    Known,
    /// It could not be checked.
    Error,
    Fail,
}

impl Status {
    pub fn word(self) -> &'static str {
        ["skip", "pass", "known", "error", "fail"][self as usize]
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CaseResult {
    pub id: String,
    pub status: Status,
    /// The version in each role.
    pub builds: BTreeMap<String, String>,
    pub claims: Vec<String>,
    /// Over the case's requests, in order. Empty if it was not run.
    pub trace_hash: String,
    /// Its scenario's id.
    pub scenario: String,
    /// Its cell of the scenario's matrix.
    pub variant: String,
    /// The kinds of program that each build ran as, by the build's label.
    pub parts: BTreeMap<String, BTreeSet<Part>>,
    pub failures: Vec<Failure>,
    /// Why it was skipped, or could not be checked.
    pub problem: Option<Problem>,
    /// The breaches that its scenario shows on purpose, in words.
    pub accepted: Vec<String>,
    /// The known defects and accepted risks that account for failures.
    pub known: Vec<String>,
    /// The known defects that are listed for it and did not show.
    pub fixed: Vec<String>,
    /// How the build differs from its baseline, if the case compares the two.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Difference>,
    /// The limits of AWS that its stack's template comes close to, if its scenario asks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// What its last update of the stack does to each resource, if its scenario asks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub change_set: Vec<String>,
    /// What was found of a new feature, in a case whose id begins with `new/`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examined: Vec<Examined>,
    /// Whether this is an earlier run's result, since the case runs no code that has changed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_reused: bool,
    /// Whether it is one of `--thorough`, played because the candidate's change reaches its scenario.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_extra: bool,
    /// If it failed, the changed line that it ran and the fewest passing cases did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suspect: Option<Place>,
    /// The command that runs just this case.
    pub replay: String,
    pub timeline: Timeline,
    pub tallies: Vec<Tally>,
    /// The model's balance against the stored one, for each limit that was broken.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub curves: Vec<Curve>,
    /// What the builds logged and raised, if it failed or could not be checked.
    #[serde(default, skip_serializing_if = "Evidence::is_empty")]
    pub evidence: Evidence,
    /// Its section of the snapshot.
    #[serde(skip)]
    pub observed: String,
    /// Whether it ran as its scenario expects, so that its snapshot counts.
    #[serde(skip)]
    pub keeps_snapshot: bool,
    /// The traced code that it ran.
    #[serde(skip)]
    pub marks: Vec<Mark>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    /// Of the step in the scenario's file.
    pub line: Option<usize>,
    pub message: String,
}

/// A line of zae-limiter's source.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    /// Such as `zae_limiter/bucket.py`.
    pub module: String,
    pub line: u32,
}

impl CaseResult {
    pub(crate) fn new(case: &Case, status: Status) -> Self {
        let versions = (case.cast.iter())
            .map(|(role, player)| (role.clone(), player.build.version.to_string()));
        Self {
            id: case.id.clone(),
            status,
            builds: versions.collect(),
            claims: case.scenario.header.claims.clone(),
            scenario: case.scenario.id.clone(),
            variant: case.variant().label.clone(),
            ..Self::default()
        }
    }

    pub(super) fn not_run(case: &Case, status: Status, why: &str) -> Self {
        let (line, message) = (None, why.to_owned());
        Self {
            problem: Some(Problem { line, message }),
            ..Self::new(case, status)
        }
    }

    pub(super) fn with_parts(mut self, history: &History) -> Self {
        for operation in &history.operations {
            if let Some((player, part)) = operation.player.as_ref().zip(operation.part()) {
                let parts = self.parts.entry(player.build.label.clone()).or_default();
                parts.insert(part);
            }
        }
        self
    }

    /// Such as "new 0.17.0, old 0.14.0".
    pub fn describe_builds(&self) -> String {
        let builds = self.builds.iter();
        builds
            .map(|(role, version)| format!("{role} {version}"))
            .join(", ")
    }

    /// The first thing to say about it.
    pub fn headline(&self) -> &str {
        match (&self.problem, self.failures.first()) {
            (Some(problem), _) if self.status != Status::Fail => &problem.message,
            (_, Some(failure)) => &failure.message,
            _ => self.accepted.first().map_or("", String::as_str),
        }
    }

    /// Its first breach that the baseline has too, and that nothing lists.
    pub fn inherited(&self) -> Option<&Failure> {
        (self.failures.iter()).find(|failure| failure.standing == Some(Standing::Inherited))
    }

    /// Whether all that is new in it is a difference from the baseline.
    pub fn only_differs(&self) -> bool {
        let differs = |failure: &Failure| failure.is_a_change;
        let mut failures = self.failures.iter();
        failures.clone().any(differs)
            && failures.all(|failure| differs(failure) || !failure.is_fatal())
    }

    /// How it showed one known defect.
    pub fn sign_of(&self, defect: &str) -> &str {
        let mut failures = self.failures.iter();
        let failure = failures.find(|failure| failure.known_as.as_deref() == Some(defect));
        failure.map_or(self.headline(), |failure| &failure.message)
    }

    /// Puts the failures that are new first, and this breach before the others that are known.
    pub fn lead_with(mut self, signature: Signature) -> Self {
        self.failures.sort_by_key(|failure| {
            let is_another = failure.signature != Some(signature);
            (!failure.is_fatal(), failure.known_as.is_some(), is_another)
        });
        let excuses = self
            .failures
            .iter()
            .map(|failure| failure.known_as.as_ref());
        (self.known).sort_by_key(|id| excuses.clone().position(|excuse| excuse == Some(id)));
        self
    }
}

/// The user's own known defects and waivers that excused nothing in these cases.
pub fn unmatched(suite: &Suite, cases: &[CaseResult]) -> Vec<String> {
    let known = BTreeSet::from_iter(cases.iter().flat_map(|case| &case.known));
    let mut waived = BTreeSet::new();
    for case in cases {
        for (change, reason) in case
            .differences
            .iter()
            .filter_map(|difference| Some((&*difference.change, difference.waiver.as_ref()?)))
        {
            waived.extend(
                [change, without_scenario(change, &case.scenario)].map(|name| (name, reason)),
            );
        }
    }
    let defects = (suite.defects.iter())
        .filter(|defect| defect.is_the_users && !known.contains(&defect.id))
        .map(|defect| format!("the known defect `{}`", defect.id));
    let waivers = (suite.waivers.iter())
        .filter(|waiver| {
            let is_used = |(name, reasons): &(&str, &String)| {
                *name == waiver.change && reasons.contains(&waiver.reason)
            };
            waiver.is_the_users && !waived.iter().any(is_used)
        })
        .map(|waiver| format!("the waiver `{}`", waiver.change));
    defects.chain(waivers).unique().collect()
}

/// Such as "2 fail, 40 pass".
pub fn tally_statuses(statuses: impl Iterator<Item = Status>) -> String {
    let counts = statuses.sorted().rev().dedup_with_count();
    let mut counts = counts.map(|(count, status)| format!("{count} {}", status.word()));
    counts.join(", ")
}
