//! What one case of a new feature comes to.

use std::collections::BTreeSet;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::{Bench, Experiment};
use super::forms::Attempt;
use super::probes::{self, Probe};
use super::search::{Found, Gate, Use};
use super::{Feature, Features, PREFIX, SURFACE, UNASKED, stage};
use crate::explore::step::Step;
use crate::run::result::{CaseResult, Problem, Status};
use base::error::Result;
use base::text;
use domain::build::Build;
use domain::history::Part;
use domain::surface::{Callers, Entry, EntryKind};
use domain::table::{Level, Place};
use judge::difference::{Change, ChangeKind, Topic};
use judge::feature::{self, Footprint, GATE, Harm};
use judge::triage::{Contrast, Finding, Triage};
use judge::{Failure, surface};
use scenario::{Case, uses};
use simulator::Simulator;

/// One row of the table of what is new.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Examined {
    /// The entries of the surface that it stands for.
    pub inputs: Vec<String>,
    pub reach: Reach,
    /// The steps that passed it, as a scenario has them.
    pub steps: Vec<String>,
    pub stores: String,
    /// Whether it is refused with the older build's Lambdas, and raises the minimum above that build.
    pub is_gated: bool,
    /// What the older build does otherwise than the candidate, a sentence for each role.
    pub deeds: Vec<String>,
    /// A shrunk scenario that shows the case's first failure.
    pub scenario: Option<String>,
}

/// How far the gate got with an input.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// No step that passes it was found to work.
    #[default]
    Unexamined,
    /// It works, stores nothing and changes no answer.
    Inert,
    /// It only reads.
    Reads,
    Played,
}

/// A harm that fails the case, unless something lists it.
struct Hazard<'a> {
    used: &'a Use,
    probe: Probe,
    harm: Harm,
    row: usize,
}

impl Features {
    pub(crate) fn judge(&self, simulator: &Simulator, triage: &Triage) -> Result<CaseResult> {
        let case = triage.case;
        let word = self.word_of(case).expect("it is one of these cases");
        let mut result = CaseResult::new(case, Status::Pass);
        let sort = |findings| {
            triage.sort(findings, &|_, _, _| {
                Contrast::Unmatched("The baseline lacks the feature.".to_owned())
            })
        };
        if word == SURFACE {
            let changes = surface::changes(self.baseline.surface()?, self.candidate.surface()?);
            let triaged = sort(vec![Finding::Changes(Topic::Surface, changes)]);
            (result.failures, result.differences) = (triaged.failures, triaged.differences);
            return Ok(result);
        }
        let (bench, feature, older) = (
            self.bench(simulator),
            self.all.get(word).unwrap_or(&self.unasked),
            &case.cast[1].1.build,
        );
        let found = feature
            .forms
            .iter()
            .filter_map(|(form, found)| Some((form, found.as_use()?)));
        let uses = feature.uses.get_or_init(|| match word {
            UNASKED => bench.unasked(),
            _ => bench.distinct(&found.collect_vec()),
        });
        let mut hazards = Vec::new();
        for (used, inputs) in uses.as_ref().map_err(Clone::clone)? {
            hazards.extend(self.play(bench, used, inputs, case, &mut result)?);
        }
        result.examined.extend(feature.other_rows());
        hazards.sort_by_key(|hazard| hazard.harm.kind.min(feature::HarmKind::Ignores));
        let failures = hazards
            .iter()
            .map(|hazard| failure(case, hazard, older, &result.examined[hazard.row]));
        let failures = failures
            .chain(result.failures.clone())
            .unique_by(|failure| failure.check.clone());
        result.failures = sort(failures.map(Finding::from).collect()).failures;
        let kept_name = result.kept_name();
        let lead = result
            .failures
            .iter_mut()
            .find(|failure| failure.is_fatal());
        if let Some(lead) = lead
            && let Some(Hazard {
                used,
                probe,
                harm,
                row,
            }) = hazards.iter().find(|hazard| check_of(hazard) == lead.check)
        {
            let of = Experiment {
                probe,
                attempt: &used.attempt,
                footprint: &used.footprint,
                older,
            };
            let about = format!("{} is new in {}.", used.name(), self.candidate.version);
            result.examined[*row].scenario = Some(bench.scenario(of, harm, &lead.message, &about));
            let kept = format!("\nA scenario to keep: {kept_name}.yaml in the report's folder");
            lead.detail.get_or_insert_default().push_str(&kept);
        }
        let unexamined = feature
            .unexamined(word)
            .into_iter()
            .map(|(name, example)| Change::new(ChangeKind::Unexamined, name, example));
        let triaged = sort(vec![Finding::Changes(Topic::Surface, unexamined.collect())]);
        result.differences = triaged.differences;
        result.problem = triaged.failures.first().map(|failure| Problem {
            line: None,
            message: format!("{}\n{}", failure.message, text::join(&failure.detail, "")),
        });
        Ok(result)
    }

    /// Adds the use's row and its accepted risks to the result.
    fn play<'u>(
        &self,
        bench: Bench,
        used: &'u Use,
        inputs: &BTreeSet<String>,
        case: &Case,
        result: &mut CaseResult,
    ) -> Result<Vec<Hazard<'u>>> {
        let older = &case.cast[1].1.build;
        let gate = bench.gate(used, older)?;
        if let Gate::Flawed(how) = gate {
            let message = format!("`{}` {how} {}.", used.input, older.label);
            result.failures.push(Failure {
                detail: Some(format!("ADR-141: {GATE}")),
                ..Failure::of_the_case(&case.scenario, "gate/flawed".to_owned(), message)
            });
        }
        let mut row = Examined {
            inputs: inputs.iter().cloned().collect(),
            reach: Reach::Played,
            steps: spelt(&used.attempt),
            stores: used.footprint.describe(),
            is_gated: gate == Gate::Whole,
            ..Examined::default()
        };
        let mut hazards = Vec::new();
        for probe in probes::all(&levels_of(&used.footprint), &self.getters) {
            let of = Experiment {
                probe: &probe,
                attempt: &used.attempt,
                footprint: &used.footprint,
                older,
            };
            row.deeds.extend(self.own_provisioners_deed(bench, of)?);
            result
                .parts
                .entry(older.label.clone())
                .or_default()
                .insert(probe.part);
            let Some(harm) = bench.harm(of)? else {
                continue;
            };
            let sentence = sentence(older, &probe, &harm);
            // What the baseline stores alike, and treats alike, is a matter between two releases.
            let is_inherited = || {
                let is_possible =
                    used.footprint.is_familiar() && older.sha256 != self.baseline.sha256;
                Ok(is_possible
                    && bench
                        .harm(Experiment {
                            older: &self.baseline,
                            ..of
                        })?
                        .is_none())
            };
            // Two callers that give one bucket other limits disagree on any one release too.
            let is_kept_away =
                row.is_gated || used.attempt.is_an_override() && probe.part != Part::Aggregator;
            if is_kept_away && harm.kind.is_accepted_if_gated(probe.part) || is_inherited()? {
                result.accepted.push(format!("{}: {sentence}", used.name()));
            } else {
                hazards.push(Hazard {
                    used,
                    probe,
                    harm,
                    row: result.examined.len(),
                });
            }
            row.deeds.push(sentence);
        }
        row.deeds = row.deeds.into_iter().unique().collect();
        result.examined.push(row);
        Ok(hazards)
    }

    /// A manifest owns its levels, so this is no failure. But it may have no key for what it erases.
    fn own_provisioners_deed(&self, bench: Bench, of: Experiment) -> Result<Option<String>> {
        let is_of_a_limit = [stage::RATE, stage::QUOTA]
            .iter()
            .any(|limit| of.footprint.is_of_the_limit(limit));
        let is_owned = of.attempt.is_declarative() || is_of_a_limit || of.footprint.is_unasked;
        if of.probe.word != probes::CHANGE || is_owned {
            return Ok(None);
        }
        let view = bench.view(of, &self.candidate, true)?;
        let erased = view.0[0]
            .table
            .as_ref()
            .and_then(|table| of.footprint.missing_from(table));
        Ok(erased.map(|what| {
            format!(
                "Any provisioner, the candidate's too, erases {what} when it applies a manifest that names the level."
            )
        }))
    }
}

impl Feature {
    /// The most that the forms of each input came to. One that no step can pass goes with the others.
    fn best(&self) -> Vec<(&String, Option<&(super::Form, Found)>)> {
        // A keyword that the repository passes to a method of its own is reached through the calls that users make.
        let has_worked = |input: &Entry| {
            self.forms
                .iter()
                .any(|(form, found)| form.input == input.name && found.rank() > 0)
        };
        let inputs = self.inputs.iter().filter(|input| {
            input.callers == Callers::Users
                || input.kind != EntryKind::Parameter
                || has_worked(input)
        });
        let best = inputs.map(|input| {
            let forms = self
                .forms
                .iter()
                .rev()
                .filter(|(form, _)| form.input == input.name);
            (&input.name, forms.max_by_key(|(_, found)| found.rank()))
        });
        let is_taken_care_of = self.example.is_some() && self.forms[0].1.rank() > 0;
        best.filter(|(_, best)| match best {
            None => self.forms.is_empty(),
            Some((_, found)) => found.rank() > 0 || !is_taken_care_of,
        })
        .collect()
    }

    fn other_rows(&self) -> Vec<Examined> {
        let rows = self.best().into_iter().filter_map(|(input, best)| {
            let (reach, attempt) = match best.map(|(_, found)| found) {
                Some(Found::Use(_)) => return None,
                Some(Found::Reader(attempt)) => (Reach::Reads, Some(attempt)),
                Some(Found::Inert(attempt)) => (Reach::Inert, Some(attempt)),
                _ => (Reach::Unexamined, None),
            };
            let steps = attempt.map(spelt).unwrap_or_default();
            Some(Examined {
                inputs: vec![input.clone()],
                reach,
                steps,
                ..Examined::default()
            })
        });
        rows.collect()
    }

    /// The name of each gap, and how to fill it.
    fn unexamined(&self, word: &str) -> Vec<(String, String)> {
        let failed_example = self
            .forms
            .first()
            .filter(|_| self.example.is_some())
            .map(|first| (&first.0.input, Some(first)));
        let gaps = failed_example.into_iter().chain(self.best()).filter_map(|(input, best)| {
            let (why, steps) = match best {
                Some((form, Found::Nothing(why))) => (&**why, spelt(&form.attempts[0])),
                None => ("no value could be made for it", vec!["call: {method: ..., with: {...}}".to_owned()]),
                Some(_) => return None,
            };
            let steps = text::join(steps.iter().map(|step| format!("    - {step}")), "\n");
            let advice = format!(
                "The first try ended with: {why}\nMake this step work, and keep it in {} at the top of the candidate's source, or in a file for --uses:\nuses:\n  {word}:\n{steps}",
                uses::FILE
            );
            Some((format!("found no use of {input}"), advice))
        });
        gaps.collect()
    }
}

impl CaseResult {
    /// Of the file that its shrunk scenario is written to, without the ending.
    pub(crate) fn kept_name(&self) -> String {
        let word = self.scenario.trim_start_matches(PREFIX);
        let name = format!(
            "{word}-with-{}",
            text::join(self.builds.get(stage::SWAPPED), "")
        );
        format!(
            "{PREFIX}{}",
            name.replace(|sign: char| !sign.is_ascii_alphanumeric(), "-")
        )
    }
}

/// The stage's levels, and any other that the use wrote.
fn levels_of(footprint: &Footprint) -> Vec<Level> {
    let written = footprint.items().filter_map(|key| match key.place() {
        Place::Config { level, .. } => Some(level),
        _ => None,
    });
    stage::levels()
        .into_iter()
        .chain(written)
        .unique()
        .collect()
}

fn spelt(attempt: &Attempt) -> Vec<String> {
    attempt.steps.iter().map(Step::on_one_line).collect()
}

fn sentence(older: &Build, probe: &Probe, harm: &Harm) -> String {
    format!(
        "A {} {} {}.",
        older.label,
        probe.who,
        harm.deed.trim_end_matches('.')
    )
}

fn check_of(hazard: &Hazard) -> String {
    format!("{}/{}", hazard.probe.word, hazard.harm.kind.word())
}

fn failure(case: &Case, hazard: &Hazard, older: &Build, row: &Examined) -> Failure {
    let (record, remedy) = hazard
        .harm
        .kind
        .remedy(hazard.probe.part, &hazard.used.footprint);
    let api = if hazard.used.attempt.is_sync {
        ", through the sync API"
    } else {
        ""
    };
    let steps = text::shorten(&row.steps.join("; "), 400);
    let mut detail = Vec::from_iter((!steps.is_empty()).then(|| format!("The use{api}: {steps}")));
    detail.extend((!row.stores.is_empty()).then(|| format!("It stores {}.", row.stores)));
    detail.push(format!("{record}: {remedy}"));
    let message = format!(
        "{}: {}",
        hazard.used.name(),
        sentence(older, &hazard.probe, &hazard.harm)
    );
    Failure {
        detail: Some(detail.join("\n")),
        ..Failure::of_the_case(&case.scenario, check_of(hazard), message)
    }
}
