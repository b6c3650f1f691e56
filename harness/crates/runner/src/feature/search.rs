//! Finds the uses of a feature: steps that pass one of its inputs, succeed, and have an effect.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Value, json};

use super::bench::{Bench, Experiment, Run};
use super::forms::{Attempt, Form};
use super::probes;
use super::stage::{self, PEER, SWAPPED};
use crate::explore::step::Step;
use base::error::Result;
use base::text;
use domain::action::Verb;
use domain::build::Build;
use domain::history::{Entry, Intent, Observed};
use domain::table::Table;
use domain::version::Version;
use judge::feature::{Footprint, Trouble, trouble_of};

/// Of a form's attempts: how many may work and do nothing, and how many are tried after another use.
const MAX_IDLE: usize = 14;
const MAX_PAIRED: usize = 3;
/// How many of a form's uses are tried on traffic, to find one that changes what is admitted.
const MAX_TOURED: usize = 5;

#[derive(Debug, Clone)]
pub struct Use {
    pub input: String,
    pub attempt: Attempt,
    pub footprint: Footprint,
    /// The table's minimum after it.
    minimum: Option<Version>,
}

impl Use {
    /// To begin a sentence with.
    pub fn name(&self) -> String {
        match self.footprint.is_unasked {
            true => "What the candidate stores unasked".to_owned(),
            false => format!("`{}`", self.input),
        }
    }
}

/// How a use is kept from one older release.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Gate {
    Absent,
    /// It has only a part of what ADR-141 asks for. The words are followed by the release.
    Flawed(&'static str),
    Whole,
}

/// A use, and the inputs that it stands for.
pub type Played = (Use, BTreeSet<String>);

/// What the attempts of one form came to, from the least to the most.
#[derive(Debug, Clone)]
pub enum Found {
    /// With why the first one failed.
    Nothing(String),
    Inert(Attempt),
    Reader(Attempt),
    Use(Box<Use>),
}

impl Found {
    pub fn rank(&self) -> usize {
        match self {
            Self::Nothing(_) => 0,
            Self::Inert(_) => 1,
            Self::Reader(_) => 2,
            Self::Use(_) => 3,
        }
    }

    pub fn as_use(&self) -> Option<&Use> {
        match self {
            Self::Use(found) => Some(found),
            _ => None,
        }
    }
}

impl Run {
    /// Why one of the steps from `first` on did not go through.
    pub fn trouble_from(&self, first: usize) -> Option<String> {
        let mut calls = self
            .history
            .operations
            .iter()
            .filter(|call| call.step >= Some(first));
        let of_a_lease = || {
            self.answers_from(first)
                .into_iter()
                .find(|answer| answer["lease_errors"].as_u64() > Some(0))
        };
        let trouble = calls.find_map(trouble_of).map(|(_, said)| said);
        trouble.or_else(|| of_a_lease().map(|_| "the lease's method raised".to_owned()))
    }

    fn answers_from(&self, first: usize) -> Vec<Value> {
        let observed = self
            .history
            .observed
            .range(first..)
            .filter(|(step, _)| self.notes[**step].verb != Verb::Stop);
        let answer = |(_, observed): (_, &Observed)| json!(observed.observation);
        observed.map(answer).collect()
    }

    fn has_written_in(&self, step: usize) -> bool {
        let history = &self.history;
        let mut calls =
            (0..history.operations.len()).filter(|id| history.operations[*id].step >= Some(step));
        calls.any(|id| {
            history
                .changes(id)
                .any(|change| !change.key.is_audit_event())
        })
    }

    /// Whether an attribute that no item had came and went.
    fn has_undone_a_write(&self, first: usize) -> bool {
        let (before, mut has_differed) = (self.table_before(first), false);
        self.history.replay(|entry, table| {
        has_differed |= matches!(entry, Entry::Exchange(exchange) if !exchange.changes.is_empty() && self.history.operations[exchange.operation].step >= Some(first))
            && !Footprint::between(&before, table).is_familiar();
    });
        has_differed
    }

    fn table_before(&self, step: usize) -> Table {
        let mut found = None;
        self.history.replay(|entry, table| {
            if matches!(entry, Entry::Began(id) if self.history.operations[*id].step >= Some(step))
            {
                found.get_or_insert_with(|| table.clone());
            }
        });
        found.unwrap_or_else(|| self.history.table.clone())
    }
}

impl Bench<'_> {
    /// The first attempt with an effect, or else the most that any came to.
    pub fn search(&self, form: &Form) -> Found {
        let (mut best, mut idle) = (None::<Found>, 0);
        for attempt in &form.attempts {
            let found = self.try_out(&form.input, attempt, &[]);
            idle += usize::from(found.rank() > 0);
            best = best
                .filter(|best| best.rank() >= found.rank())
                .or(Some(found));
            if idle == MAX_IDLE || best.iter().any(|best| best.rank() > 1) {
                break;
            }
        }
        best.unwrap_or(Found::Nothing(String::new()))
    }

    /// What the candidate stores in calls that its baseline has too, if any of that is new. It is a use of no steps.
    pub fn unasked(&self) -> Result<Vec<Played>> {
        let table = |bench: Bench| {
            let run = bench.run(probes::everyday(), bench.candidate, false);
            run.map(|run| run.history.table)
        };
        let footprint = Footprint::unasked(&table(self.before())?, &table(*self)?);
        let used = Use {
            input: "calls that are not new".to_owned(),
            attempt: Attempt::default(),
            footprint,
            minimum: None,
        };
        let inputs = BTreeSet::from([used.input.clone()]);
        Ok(Vec::from_iter(
            (!used.footprint.is_empty()).then_some((used, inputs)),
        ))
    }

    /// An input may undo another, or need it.
    pub fn search_after(&self, form: &Form, earlier: &[&Use]) -> Option<Found> {
        let pairs = earlier
            .iter()
            .cartesian_product(form.attempts.iter().take(MAX_PAIRED));
        let found = pairs
            .map(|(earlier, attempt)| self.try_out(&form.input, attempt, &earlier.attempt.steps));
        let mut found = found
            .take_while_inclusive(|found| found.as_use().is_none())
            .collect_vec();
        found.reverse();
        found.into_iter().max_by_key(Found::rank)
    }

    /// `earlier` are steps that it follows, and that become a part of the use.
    fn try_out(&self, input: &str, attempt: &Attempt, earlier: &[Step]) -> Found {
        let trial = |steps: &[Step], is_shared| {
            self.trial(&[earlier, steps].concat(), attempt.is_sync, is_shared)
        };
        let first = stage::opening(Some(PEER)).len() + earlier.len();
        let with = match trial(&attempt.steps, false) {
            Ok(with) => with,
            Err(error) => return Found::Nothing(text::first_lines(&error.message, 1)),
        };
        if let Some(trouble) = with.trouble_from(first) {
            return Found::Nothing(trouble);
        }
        let mut attempt = attempt.clone();
        // A call may be invalid without the input. Then it is compared with no call at all.
        let control = trial(&attempt.control, true).ok();
        let control = control.filter(|control| control.trouble_from(first).is_none());
        let control = control.or_else(|| {
            attempt.control.clear();
            trial(&[], true).ok()
        });
        let Some(without) = control else {
            return Found::Nothing("the stage could not be set".to_owned());
        };
        let mut footprint = Footprint::between(&without.history.table, &with.history.table);
        let (answers, has_written) = (with.answers_from(first), with.has_written_in(first));
        let says_something = answers
            .iter()
            .any(|answer| !answer["value"].is_null() || answer["output"].is_string());
        let answers_otherwise = answers != without.answers_from(first);
        let is_an_acquire = answers.iter().any(|answer| answer["admitted"].is_u64());
        if footprint.is_empty() && !(has_written && answers_otherwise && is_an_acquire) {
            return match (has_written, attempt.control.is_empty()) {
                (true, true) if with.has_undone_a_write(first) => {
                    Found::Nothing("it stores something only while it runs".to_owned())
                }
                (false, _) if says_something && answers_otherwise => Found::Reader(attempt),
                _ => Found::Inert(attempt),
            };
        }
        if !earlier.is_empty() {
            (attempt.steps, attempt.control) = ([earlier, &attempt.steps].concat(), Vec::new());
            footprint = Footprint::between(
                &with.table_before(first - earlier.len()),
                &with.history.table,
            )
            .or(footprint);
        }
        let minimum = with
            .history
            .table
            .version_record()
            .and_then(|record| record.minimum?.parse().ok());
        Found::Use(Box::new(Use {
            input: input.to_owned(),
            attempt,
            footprint,
            minimum,
        }))
    }

    /// One use for each thing that these forms store, and each way that it is gated.
    pub fn distinct(&self, found: &[(&Form, &Use)]) -> Result<Vec<Played>> {
        let mut kinds: Vec<(_, &Form, &Use, BTreeSet<String>)> = Vec::new();
        for (form, used) in found {
            let kind = (
                used.footprint.shape(),
                used.attempt.is_declarative(),
                // Only a key in the manifest itself can be handed to an older provisioner.
                used.attempt.has("manifest") && used.attempt.has("arguments"),
                used.attempt.has("consume"),
                self.gate(used, self.baseline)?,
            );
            let place = kinds
                .iter()
                .position(|(other, ..)| *other == kind)
                .unwrap_or(kinds.len());
            if place == kinds.len() {
                kinds.push((kind, form, used, BTreeSet::new()));
            }
            kinds[place].3.insert(used.input.clone());
        }
        let strongest = |(_, form, used, inputs)| Ok((self.strongest(form, used)?, inputs));
        kinds.into_iter().map(strongest).collect()
    }

    /// A value that changes what is admitted shows more than one that is only stored.
    fn strongest(&self, form: &Form, first: &Use) -> Result<Use> {
        let later = form
            .attempts
            .iter()
            .skip_while(|attempt| attempt.steps != first.attempt.steps)
            .skip(1);
        let later =
            later.filter_map(|attempt| self.try_out(&form.input, attempt, &[]).as_use().cloned());
        let probe = probes::running_client(&[]);
        for used in [first.clone()].into_iter().chain(later).take(MAX_TOURED) {
            let (attempt, footprint) = (&used.attempt, &used.footprint);
            let of = Experiment {
                probe: &probe,
                attempt,
                footprint,
                older: self.candidate,
            };
            if self
                .view(of, self.candidate, true)?
                .admits_otherwise_than(&*self.view(of, self.candidate, false)?)
            {
                return Ok(used);
            }
        }
        Ok(first.clone())
    }

    /// Tries it while an older release's Lambdas run.
    pub fn gate(&self, used: &Use, older: &Arc<Build>) -> Result<Gate> {
        let mut steps = stage::opening(Some(PEER));
        steps.push(Step::by(SWAPPED, Verb::Deploy, json!({})));
        let first = steps.len();
        steps.extend(used.attempt.steps.clone());
        let run = self.run(steps, older, used.attempt.is_sync)?;
        let (before, after) = (run.table_before(first), &run.history.table);
        // A command may bring the Lambdas up to date first.
        let stamp = after.version_record().and_then(|record| record.stamp);
        let is_held_back = stamp.is_some_and(|stamp| stamp == self.candidate.own_version)
            || !used.footprint.shows_between(&before, after);
        // No open gets past older Lambdas, so that tells nothing.
        let mut calls = run
            .history
            .operations
            .iter()
            .filter(|call| call.step >= Some(first));
        let refused = calls.find(|call| matches!(trouble_of(call), Some((Trouble::Barred, _))));
        let raises_the_minimum = used
            .minimum
            .as_ref()
            .is_some_and(|least| *least > older.version);
        Ok(
            match (raises_the_minimum, refused.map(|call| &call.intent)) {
                (true, _) if is_held_back => Gate::Whole,
                (true, _) => {
                    Gate::Flawed("raises the minimum, but is stored while the Lambdas are")
                }
                // ADR-141 has only a write of config raise the minimum.
                (false, Some(Intent::Acquire(_))) => Gate::Whole,
                (false, Some(Intent::Call(..))) => Gate::Flawed(
                    "does not raise the minimum, though it is refused while the Lambdas are",
                ),
                (false, _)
                    if used.footprint.moves_the_minimum() && !used.footprint.is_familiar() =>
                {
                    Gate::Flawed("stores something new behind a minimum that still admits")
                }
                (false, _) => Gate::Absent,
            },
        )
    }
}
