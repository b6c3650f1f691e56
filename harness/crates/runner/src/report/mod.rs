//! The result model, and the reports that are written from it.

mod account;
pub mod annotations;
mod causes;
mod coverage;
mod digest;
pub mod folder;
mod html;
mod junit;
pub mod markdown;
pub mod merge;
mod migration;
mod plot;
mod scope;
mod sections;
pub mod terminal;
#[cfg(test)]
mod tests;
pub mod write_up;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::explore::Exploration;
use crate::run::coverage::CodeCoverage;
use crate::run::lineup::Lineup;
use crate::run::result::{CaseResult, Status, tally_statuses};
use crate::run::select::Shard;
use base::error::Error;
use base::text;
use judge::Failure;
use scenario::Suite;
use scenario::claims::Claim;
pub use scope::Scope;

pub const FORMAT: u64 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    Fail,
    /// Something could not be checked.
    Error,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        ["pass", "fail", "error"][self as usize]
    }
}

/// report.json. Later releases may add fields.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// The version of this format: 1.
    pub format: u64,
    pub verdict: Verdict,
    /// Why, in a sentence.
    pub reason: String,
    pub run: Settings,
    /// Only from `gate` and `run`, once their cases are chosen.
    pub scope: Option<Scope>,
    pub builds: Vec<BuildFacts>,
    /// What stopped the run as a whole.
    pub errors: Vec<String>,
    pub claims: Vec<Claim>,
    pub defects: Vec<DefectFacts>,
    /// By id.
    pub scenarios: BTreeMap<String, ScenarioFacts>,
    /// Sorted by id.
    pub cases: Vec<CaseResult>,
    /// The user's own known defects and waivers that excused nothing in these cases.
    #[serde(default)]
    pub unmatched: Vec<String>,
    /// Only from `explore`.
    pub exploration: Option<Exploration>,
    /// Only with `--coverage`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<CodeCoverage>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Settings {
    /// Such as `zae-compat 0.2.0`.
    pub harness: String,
    /// `gate`, `run` or `explore`.
    pub command: String,
    /// The build that the candidate is compared with, once that is known.
    #[serde(default)]
    pub baseline: Option<String>,
    pub seed: u64,
    pub store: String,
    pub strict: bool,
    /// Whether `--whole-sdk` was given.
    #[serde(default)]
    pub whole_sdk: bool,
    /// The other options that shaped the run, such as `--actor-timeout=5s`.
    #[serde(default)]
    pub options: Vec<String>,
    /// A hash of the scenarios, known defects and filters, which all shards of a run share.
    pub inputs: String,
    pub shard: Shard,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct BuildFacts {
    /// Its name in case ids.
    pub label: String,
    pub version: String,
    /// Of its wheel.
    pub sha256: String,
    /// How it was named on the command line.
    pub spec: String,
    pub is_candidate: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DefectFacts {
    pub id: String,
    pub title: String,
    pub reason: String,
    pub remedy: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ScenarioFacts {
    pub title: String,
    pub about: Option<String>,
    pub file: String,
}

impl Settings {
    pub fn new(command: &str, seed: u64, store: String) -> Self {
        let harness = concat!("zae-compat ", env!("CARGO_PKG_VERSION")).to_owned();
        Self {
            harness,
            command: command.to_owned(),
            baseline: None,
            seed,
            store,
            strict: false,
            whole_sdk: false,
            options: Vec::new(),
            inputs: String::new(),
            shard: Shard::WHOLE,
        }
    }
}

impl Report {
    /// What stands in the output folder until the run has ended, so that no earlier pass outlives its start.
    pub fn unfinished(run: Settings) -> Self {
        let (builds, errors, claims, defects, scenarios, cases) = Default::default();
        let reason = "The run did not finish.".to_owned();
        Self {
            format: FORMAT,
            verdict: Verdict::Error,
            reason,
            run,
            scope: None,
            builds,
            errors,
            claims,
            defects,
            scenarios,
            cases,
            unmatched: Vec::new(),
            exploration: None,
            coverage: None,
        }
    }

    /// Whether the run got as far as playing its cases.
    fn has_started(&self) -> bool {
        !self.run.inputs.is_empty()
    }

    /// The label and the hash of each build.
    fn wheels(&self) -> Vec<(&str, &str)> {
        let builds = self.builds.iter();
        builds.map(|one| (&*one.label, &*one.sha256)).collect()
    }

    pub fn set_builds(&mut self, lineup: &Lineup) {
        let facts = lineup.all().map(|build| BuildFacts {
            label: build.label.clone(),
            version: build.version.to_string(),
            sha256: build.sha256.clone(),
            spec: build.spec.to_string(),
            is_candidate: lineup.is_candidate(build),
        });
        self.builds = facts.collect();
    }

    pub fn set_cases(&mut self, suite: &Suite, cases: Vec<CaseResult>) {
        self.claims.clone_from(&suite.claims);
        let defects = suite.defects.iter().cloned();
        self.defects = defects
            .map(|defect| DefectFacts {
                id: defect.id,
                title: defect.title,
                reason: defect.reason,
                remedy: defect.remedy,
            })
            .collect();
        for scenario in suite
            .scenarios
            .iter()
            .filter(|scenario| cases.iter().any(|case| case.scenario == scenario.id))
        {
            let (title, about) = (scenario.header.title.clone(), scenario.header.about.clone());
            self.scenarios.insert(
                scenario.id.clone(),
                ScenarioFacts {
                    title,
                    about,
                    file: scenario.source.name.clone(),
                },
            );
        }
        self.cases = cases;
    }

    pub fn stop(&mut self, error: &Error) {
        self.errors.push(error.to_string());
    }

    /// Settles the verdict. A failure outranks an error: it is an answer, whatever else went unchecked.
    pub fn conclude(&mut self) {
        self.cases.sort_by(|a, b| a.id.cmp(&b.id));
        let has = |status| self.cases.iter().any(|case| case.status == status);
        let searched = self
            .exploration
            .as_ref()
            .map(|exploration| exploration.runs);
        let counts = match searched {
            Some(runs) => format!(
                "{} gave {}",
                text::count(runs, "run"),
                self.describe_findings()
            ),
            None => format!(
                "{}: {}",
                text::count(self.cases.len(), "case"),
                tally_statuses(self.cases.iter().map(|case| case.status))
            ),
        };
        (self.verdict, self.reason) = match self.errors.first() {
            _ if has(Status::Fail) => (Verdict::Fail, format!("{} {counts}.", self.what_failed())),
            Some(error) => (
                Verdict::Error,
                format!("It could not be checked: {}", text::first_lines(error, 1)),
            ),
            None if has(Status::Error) => (
                Verdict::Error,
                format!("Not everything could be checked. {counts}."),
            ),
            None if searched.unwrap_or(0) > 0 => {
                (Verdict::Pass, format!("Nothing new was found. {counts}."))
            }
            None if self.cases.iter().any(|case| case.inherited().is_some()) => (
                Verdict::Pass,
                format!(
                    "Nothing is worse than the baseline, whose own breaches are shown. {counts}."
                ),
            ),
            None if has(Status::Known) => (
                Verdict::Pass,
                format!("The limits hold, apart from known defects. {counts}."),
            ),
            None if has(Status::Pass) => (Verdict::Pass, format!("The limits hold. {counts}.")),
            None => (
                Verdict::Error,
                "No case ran, so nothing was checked.".to_owned(),
            ),
        };
    }

    fn what_failed(&self) -> &'static str {
        let mut failed = self.cases.iter().filter(|case| case.status == Status::Fail);
        if failed.all(CaseResult::only_differs) {
            "The build differs from its baseline, and no waiver gives a reason."
        } else {
            "The limits do not hold."
        }
    }

    fn describe_findings(&self) -> String {
        let count = |status| {
            self.cases
                .iter()
                .filter(|case| case.status == status)
                .count()
        };
        let failed = self.cases.iter().filter(|case| case.status == Status::Fail);
        let inherited = failed
            .filter(|case| !case.failures.iter().any(Failure::is_fatal))
            .count();
        format!(
            "{}{} and {} known",
            text::count(count(Status::Fail) - inherited, "new finding"),
            if inherited > 0 {
                format!(", {inherited} inherited")
            } else {
                String::new()
            },
            count(Status::Known)
        )
    }
}
