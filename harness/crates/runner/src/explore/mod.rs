//! Searches generated histories for breaches of the invariants.

pub mod batch;
mod coverage;
pub(crate) mod draft;
pub mod findings;
mod fleet;
mod generate;
mod mix;
mod search;
mod shrink;
mod steer;
pub(crate) mod step;
mod trial;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use coverage::Coverage;
use findings::Finding;
use judge::Standing;
use judge::model::Precision;
pub use search::{Budget, Search};
pub use trial::Runner;

/// What a search did and found.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Exploration {
    pub runs: usize,
    pub coverage: Coverage,
    #[serde(default)]
    pub precision: Precision,
    /// By the name of the finding's file.
    pub findings: BTreeMap<String, Finding>,
    /// The first run that could not be played to its end, as a scenario.
    pub unchecked: Option<String>,
    /// The options that `run` needs to replay a finding.
    pub replay_options: Vec<String>,
}

impl Exploration {
    pub fn has_unlisted_finding(&self) -> bool {
        let mut standings = self.findings.values().map(|finding| finding.standing);
        standings.any(|standing| standing != Some(Standing::Known))
    }

    /// Adds another shard's search. Returns the ids of the findings for which the other's scenario is kept.
    pub fn absorb(&mut self, other: Self) -> Vec<String> {
        self.runs += other.runs;
        self.coverage.absorb(other.coverage);
        self.precision.absorb(other.precision);
        self.unchecked = self.unchecked.take().or(other.unchecked);
        self.replay_options = other.replay_options;
        let mut kept = Vec::new();
        for (name, finding) in other.findings {
            kept.extend(
                self.keep_better(&name, finding)
                    .then(|| findings::scenario_id(&name)),
            );
        }
        kept
    }

    /// Keeps the finding that is worse, or else shorter. Returns whether that is `finding`.
    fn keep_better(&mut self, name: &str, mut finding: Finding) -> bool {
        if let Some(earlier) = self.findings.get_mut(name) {
            earlier.times_seen += finding.times_seen;
            finding.times_seen = earlier.times_seen;
            if (earlier.standing, earlier.steps) <= (finding.standing, finding.steps) {
                return false;
            }
        }
        self.findings.insert(name.to_owned(), finding);
        true
    }
}
