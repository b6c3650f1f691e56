//! Expectations, invariants and snapshots, as pure functions of a history.

pub mod behaviour;
pub mod breach;
pub mod diagnosis;
pub mod difference;
mod expectation;
pub mod feature;
mod host;
mod invariants;
mod isolation;
pub mod known;
pub mod memory;
pub mod model;
pub mod names;
pub mod needs;
mod novelty;
mod permission;
pub mod runs;
pub mod score;
mod shards;
pub mod sign_test;
pub mod snapshot;
pub mod storage;
pub mod surface;
pub mod triage;
mod version_gate;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use base::source::Mark;
use base::text;
use breach::Breach;
use domain::history::History;
pub use expectation::title;
use scenario::invariants::Signature;
use scenario::{Matcher, Plan, Scenario};

/// One check that did not hold.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    /// Its name in a known-defects file.
    pub check: String,
    pub file: String,
    pub line: usize,
    /// Counted from 1.
    pub step: Option<usize>,
    pub expected: Value,
    pub actual: Value,
    /// What went wrong, in a sentence.
    pub message: String,
    /// An error's text, a traceback or a diff.
    pub detail: Option<String>,
    /// Set for the breach of an invariant.
    pub signature: Option<Signature>,
    /// The accepted risk or known defect that accounts for it.
    #[serde(default)]
    pub known_as: Option<String>,
    /// Set for the breach of an invariant, a flaw of the release, and whatever is undecided.
    #[serde(default)]
    pub standing: Option<Standing>,
    /// It breaks nothing, and a waiver can accept it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_a_change: bool,
    /// The baseline was not asked about it, since the gate had already failed.
    #[serde(skip)]
    pub is_left_open: bool,
    /// `known_as`, and any others that account for a part of it.
    #[serde(skip)]
    pub excuses: Vec<String>,
    #[serde(skip)]
    pub breaches: Vec<Breach>,
}

/// Whose fault a breach is, from the worst to the best.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// The baseline does not have it, or has less of it.
    New,
    /// It could not be told whether the baseline does better.
    Undecided,
    /// The baseline has it too, and nothing lists it.
    Inherited,
    /// A known defect or an accepted risk accounts for it.
    Known,
}

impl Standing {
    pub fn word(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Undecided => "undecided",
            Self::Inherited => "inherited",
            Self::Known => "known",
        }
    }
}

impl Failure {
    /// Such as "new: ", for a breach.
    pub fn label(&self) -> String {
        (self.standing).map_or(String::new(), |standing| format!("{}: ", standing.word()))
    }

    /// The ids of the steps that show it or are to blame. None stands for the probes after the last.
    pub fn steps(&self) -> impl Iterator<Item = Option<usize>> {
        let shown = self
            .breaches
            .iter()
            .flat_map(|breach| breach.shown.keys().copied());
        shown.chain(self.step.map(|number| Some(number - 1)))
    }

    /// Something that should not be so, and that no one step shows.
    pub fn of_the_case(scenario: &Scenario, check: String, message: String) -> Self {
        Self {
            expected: false.into(),
            actual: true.into(),
            ..Self::at(scenario, Mark::default(), check, message)
        }
    }

    pub fn at(scenario: &Scenario, mark: Mark, check: String, message: String) -> Self {
        let (file, line) = (scenario.source.name.clone(), mark.line.max(1));
        Self {
            check,
            file,
            line,
            step: None,
            expected: Value::Null,
            actual: Value::Null,
            message,
            detail: None,
            signature: None,
            known_as: None,
            standing: None,
            is_a_change: false,
            is_left_open: false,
            excuses: Vec::new(),
            breaches: Vec::new(),
        }
    }
}

pub struct Judgement {
    pub failures: Vec<Failure>,
    /// What the breaches that the scenario declares came to, in words.
    pub accepted: Vec<String>,
    pub tallies: Vec<model::Tally>,
    pub precision: model::Precision,
}

pub fn judge(scenario: &Scenario, plan: &Plan, history: &History) -> Judgement {
    let (mut breaches, findings) = invariants::check(history, scenario.header.generated);
    let mut judgement = Judgement {
        failures: expectation::check(scenario, &plan.notes, history),
        accepted: Vec::new(),
        tallies: findings.tallies,
        precision: findings.precision,
    };
    judgement.take_declared(&mut breaches, scenario, plan, history);
    breaches.retain(|breach| !expectation::covers(breach, &plan.notes, history));
    for (signature, group) in by_signature(breaches) {
        let note = group[0].step.and_then(|step| plan.notes.get(step));
        let mark = note.or(plan.notes.last()).map(|note| note.at);
        let (name, message) = (signature.to_string(), group[0].message.clone());
        judgement.failures.push(Failure {
            step: group[0].step.map(|step| step + 1),
            expected: 0.into(),
            actual: total(&group),
            signature: Some(signature),
            standing: Some(Standing::New),
            breaches: group,
            ..Failure::at(scenario, mark.unwrap_or_default(), name, message)
        });
    }
    judgement
}

impl Judgement {
    /// Takes out the breaches that the scenario's `breaks` names, and holds them to its amounts.
    fn take_declared(
        &mut self,
        breaches: &mut Vec<Breach>,
        scenario: &Scenario,
        plan: &Plan,
        history: &History,
    ) {
        for declared in &plan.breaks {
            let fits = |breach: &mut Breach| {
                breach.signature.invariant == declared.invariant
                    && declared
                        .cause
                        .is_none_or(|cause| cause == breach.signature.cause)
            };
            let group: Vec<Breach> = breaches.extract_if(.., fits).collect();
            let actual = total(&group);
            if Matcher(&declared.by).accepts(&actual) {
                let mut messages: Vec<String> =
                    group.into_iter().map(|breach| breach.message).collect();
                messages.dedup();
                self.accepted.extend(messages.into_iter().take(3));
            } else if history.stopped.is_none() {
                let name = text::inline(&serde_json::json!(declared.invariant));
                let message = format!(
                    "`{name}` is declared broken by {}, and was broken by {actual}",
                    text::inline(&declared.by)
                );
                self.failures.push(Failure {
                    expected: declared.by.clone(),
                    actual,
                    detail: group.first().map(|breach| breach.message.clone()),
                    ..Failure::at(scenario, declared.at, name, message)
                });
            }
        }
    }
}

fn by_signature(breaches: Vec<Breach>) -> BTreeMap<Signature, Vec<Breach>> {
    let mut groups: BTreeMap<Signature, Vec<Breach>> = BTreeMap::new();
    for breach in breaches {
        groups.entry(breach.signature).or_default().push(breach);
    }
    groups
}

fn total(breaches: &[Breach]) -> Value {
    let amounts = breaches.iter().map(|breach| breach.amount);
    amounts.fold(0, i64::saturating_add).into()
}
