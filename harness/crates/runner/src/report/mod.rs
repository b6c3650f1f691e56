//! The result model, and the reports that are written from it.

pub mod acceptance;
mod account;
pub mod annotations;
mod causes;
mod digest;
pub mod folder;
mod html;
mod json;
mod junit;
mod lcov;
mod markdown;
pub mod merge;
mod migration;
mod novelties;
mod plot;
mod scope;
mod sections;
pub mod terminal;
#[cfg(test)]
mod tests;
mod verdict;
pub mod write_up;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::explore::Exploration;
use crate::run::coverage::CodeCoverage;
use crate::run::lineup::Lineup;
use crate::run::result::CaseResult;
use crate::run::select::Shard;
use base::error::Result;
use scenario::claims::Claim;
use scenario::{Case, Suite};
pub use scope::Scope;

const FORMAT: u64 = 1;
/// How each report names the harness that wrote it, before its version.
const SIGNATURE: &str = "zae-compat ";

/// A format of the report, as a file in its folder.
struct Format {
    file: &'static str,
    render: fn(&Report) -> Result<String>,
    /// Whether this or an earlier zae-compat wrote a file with this text.
    is_signed: fn(&str) -> bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    Fail,
    /// Something could not be checked.
    #[default]
    Error,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        ["pass", "fail", "error"][self as usize]
    }
}

/// report.json. Later releases may add fields.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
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
    /// The same for the functions that have changed. Only from a whole gate of a candidate that is no release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed_code: Option<CodeCoverage>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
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
    pub fn new(command: &str) -> Self {
        Self {
            harness: SIGNATURE.to_owned() + env!("CARGO_PKG_VERSION"),
            command: command.to_owned(),
            store: "unknown".to_owned(),
            ..Self::default()
        }
    }
}

impl Report {
    /// What stands in the output folder until the run has ended, so that no earlier pass outlives its start.
    pub fn unfinished(run: Settings) -> Self {
        Self {
            format: FORMAT,
            reason: "The run did not finish.".to_owned(),
            run,
            ..Self::default()
        }
    }

    /// Whether the run got as far as playing its cases.
    fn has_started(&self) -> bool {
        !self.run.inputs.is_empty()
    }

    /// The label and the hash of each build.
    fn wheels(&self) -> Vec<(&str, &str)> {
        let builds = self.builds.iter();
        builds
            .map(|build| (&*build.label, &*build.sha256))
            .collect()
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

    /// `cases` are those of the results.
    pub fn set_results(&mut self, suite: &Suite, cases: &[Case], results: Vec<CaseResult>) {
        self.claims.clone_from(&suite.claims);
        let defects = suite.defects.iter().cloned().map(|defect| DefectFacts {
            id: defect.id,
            title: defect.title,
            reason: defect.reason,
            remedy: defect.remedy,
        });
        self.defects = defects.collect();
        for Case { scenario, .. } in cases {
            let facts = ScenarioFacts {
                title: scenario.header.title.clone(),
                about: scenario.header.about.clone(),
                file: scenario.source.name.clone(),
            };
            self.scenarios.insert(scenario.id.clone(), facts);
        }
        self.cases = results;
    }
}
