//! The log records and tracebacks of a case that did not pass.
//!
//! Gathering them would slow every case, so one that needs them is played once more, watched.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Engine;
use super::result::{CaseResult, Status};
use base::text;
use domain::history::History;
use domain::transcript::Remark;
use domain::transcript::Scrutiny;
use host::interrupt;
use judge::Failure;
use scenario::Plan;

const MAX_RECORDS: usize = 40;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    /// In order.
    pub records: Vec<Record>,
    /// Records that are left out for their number.
    pub omitted: usize,
    /// Whether they are from a second play that sent other requests than the first.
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

    /// `history` is the play that was judged.
    pub(super) fn gather(
        engine: &Engine,
        plan: &Plan,
        history: &History,
        result: &CaseResult,
    ) -> Self {
        if !matches!(result.status, Status::Fail | Status::Error) {
            return Self::default();
        }
        if engine.debugging.is_on() {
            return Self::of(history, result);
        }
        // A build that hangs would be waited for all over again.
        if interrupt::requested() || history.stopped.is_some() && engine.has_met_a_hang() {
            return Self::default();
        }
        let replayed = engine.play_watched(&plan.script, Scrutiny::Transcript);
        replayed.map_or_else(
            |_| Self::default(),
            |replayed| Self {
                has_diverged: replayed.trace_hash != history.trace_hash,
                ..Self::of(&replayed, result)
            },
        )
    }

    fn of(history: &History, result: &CaseResult) -> Self {
        let stopped_in = history.stopped.as_ref().map(|(step, _)| *step);
        let mut records: Vec<Record> = Vec::new();
        for heard in &history.transcript.remarks {
            let operation = &history.operations[heard.operation];
            let step = operation.step.map(|id| id + 1);
            // Only a breach can lie after the last step. A snapshot's failure has no step either.
            let is_here =
                |own: &Failure| own.step == step && (step.is_some() || own.signature.is_some());
            let is_in_a_failed_step =
                stopped_in == Some(operation.step) || result.failures.iter().any(is_here);
            if heard.remark.is_refusal() && !is_in_a_failed_step {
                continue;
            }
            let is_repeated = |own: &&mut Record| {
                own.remark == heard.remark || own.remark.is_refusal() && heard.remark.is_refusal()
            };
            let mut of_this_step = records.iter_mut().rev().take_while(|own| own.step == step);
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
        let mut ranked: Vec<_> = records.into_iter().enumerate().collect();
        ranked.sort_by_key(|(_, own)| (own.remark.is_routine(), !own.is_in_a_failed_step));
        ranked.truncate(MAX_RECORDS);
        ranked.sort_by_key(|(index, _)| *index);
        Self {
            records: ranked.into_iter().map(|(_, record)| record).collect(),
            omitted,
            has_diverged: false,
        }
    }

    /// What a reader must know of how whole and how sure it is.
    pub fn caveats(&self) -> Vec<String> {
        let diverged = "These are from a second play, which sent other requests than the first.";
        let omitted = format!(
            "{} left out; --trace prints all.",
            text::count(self.omitted, "record")
        );
        let caveats = [
            (self.has_diverged, diverged.to_owned()),
            (self.omitted > 0, omitted),
        ];
        let given = caveats.into_iter().filter(|(applies, _)| *applies);
        given.map(|(_, words)| words).collect()
    }

    /// All of it, as plain text.
    pub fn describe(&self) -> String {
        let records = self
            .records
            .iter()
            .map(|own| own.with_text(&own.remark.text));
        text::join(records.chain(self.caveats()), "\n")
    }
}

impl Record {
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
