//! The log records and tracebacks of a case that did not pass.
//!
//! Gathering them would slow every case, so one that needs them is played once more, watched.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use base::text;
use domain::history::History;
use domain::transcript::Remark;
use judge::Failure;

const MAX_RECORDS: usize = 40;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    /// In order.
    pub records: Vec<Record>,
    /// Records that are left out for their number.
    pub omitted: usize,
    /// Whether they are from a second run that sent other requests than the first.
    pub has_diverged: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Record {
    /// Counted from 1. None after the last step.
    pub step: Option<usize>,
    pub actor: String,
    #[serde(flatten)]
    pub remark: Remark,
    /// How often the step gave it.
    pub times: usize,
    pub is_in_a_failed_step: bool,
}

impl Evidence {
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    pub(super) fn of(history: &History, failures: &[Failure]) -> Self {
        let stopped_in = history.stopped.as_ref().map(|(step, _)| *step);
        let mut records: Vec<Record> = Vec::new();
        for heard in &history.transcript.remarks {
            let operation = &history.operations[heard.operation];
            let step = operation.step.map(|id| id + 1);
            // Only a breach can lie after the last step. A snapshot's failure has no step either.
            let is_here = |failure: &Failure| {
                failure.step == step && (step.is_some() || failure.signature.is_some())
            };
            let is_in_a_failed_step =
                stopped_in == Some(operation.step) || failures.iter().any(is_here);
            if heard.remark.is_refusal() && !is_in_a_failed_step {
                continue;
            }
            let is_repeated = |record: &&mut Record| {
                record.remark == heard.remark
                    || record.remark.is_refusal() && heard.remark.is_refusal()
            };
            let mut of_this_step = records
                .iter_mut()
                .rev()
                .take_while(|record| record.step == step);
            match of_this_step.find(is_repeated) {
                Some(record) => record.times += 1,
                None => records.push(Record {
                    step,
                    actor: operation.author(),
                    remark: heard.remark.clone(),
                    times: 1,
                    is_in_a_failed_step,
                }),
            }
        }
        let omitted = records.len().saturating_sub(MAX_RECORDS);
        let rank = |record: &Record| (record.remark.is_routine(), !record.is_in_a_failed_step);
        let records = records.into_iter().enumerate();
        let kept = records.k_smallest_by_key(MAX_RECORDS, |(index, record)| (rank(record), *index));
        let kept = kept.sorted_by_key(|(index, _)| *index);
        Self {
            records: kept.map(|(_, record)| record).collect(),
            omitted,
            has_diverged: false,
        }
    }

    /// What a reader must know of how whole and how sure it is.
    pub fn caveats(&self) -> Vec<String> {
        let diverged = "These are from a second run, which sent other requests than the first.";
        let omitted = text::count(self.omitted, "record") + " left out; --trace prints all.";
        let diverged = self.has_diverged.then(|| diverged.to_owned());
        diverged
            .into_iter()
            .chain((self.omitted > 0).then_some(omitted))
            .collect()
    }

    /// All of it, as plain text.
    pub fn describe(&self) -> String {
        let records = (self.records.iter()).map(|record| record.with_text(&record.remark.text));
        text::join(records.chain(self.caveats()), "\n")
    }
}

impl Record {
    /// Whether it is likely to say what went wrong.
    pub fn is_telling(&self) -> bool {
        self.is_in_a_failed_step && !self.remark.is_routine()
    }

    /// Such as "In step 4, old (0.14.0) raised ValueError, 3 times".
    pub fn title(&self) -> String {
        let when = (self.step).map_or("After the last step".to_owned(), |step| {
            format!("In step {step}")
        });
        let times = match self.times {
            1 => String::new(),
            times => format!(", {times} times"),
        };
        format!("{when}, {} {}{times}", self.actor, self.remark.title())
    }

    /// Its title, above all or part of its text.
    pub fn with_text(&self, text: &str) -> String {
        format!("{}:\n  | {}", self.title(), text.replace('\n', "\n  | "))
    }
}
