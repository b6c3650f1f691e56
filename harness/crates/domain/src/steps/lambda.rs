//! `aggregate` and `provision`: invoking the two Lambdas.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::command::Manifest;
use super::observation::{CallEnd, CallError};
use super::{Doubt, Mistake, Performer, StepKind};
use crate::history::{Outcome, OutcomeKind};
use crate::time::Span;
use base::error::Result;

/// The first invocation that raised, or else the errors that the handlers returned.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Invocations {
    #[serde(flatten)]
    pub end: CallEnd,
    #[schemars(extend("success" = 0))]
    pub errors: Option<usize>,
}

impl Invocations {
    pub fn of(outcomes: &[Outcome]) -> Self {
        if let Some(failed) = outcomes.iter().find(|outcome| outcome.value().is_none()) {
            return Self {
                end: CallEnd::of(failed),
                errors: None,
            };
        }
        let errors: Vec<&Value> = outcomes.iter().flat_map(Outcome::handler_errors).collect();
        let first = errors.first().and_then(|error| error.as_str());
        Self {
            end: CallEnd {
                outcome: OutcomeKind::Ok,
                error: CallError::explained(first.map(str::to_owned)),
            },
            errors: Some(errors.len()),
        }
    }

    pub fn not_deployed(kind: &str) -> Self {
        Self {
            end: CallEnd {
                outcome: OutcomeKind::Unsupported,
                error: CallError::explained(Some(format!("the stack has no {kind}"))),
            },
            errors: None,
        }
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Provision {
    /// A zae-limiter manifest. Its `namespace` defaults to `default`.
    pub manifest: Manifest,
}

impl StepKind for Provision {
    type Observation = Invocations;

    const PERFORMER: Performer = Performer::ActorOrDeployed;

    fn manifest(&self) -> Option<&Manifest> {
        Some(&self.manifest)
    }
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Aggregate {
    /// The most batches to deliver, retries among them: 1 by default. It stops early when the stream is quiet.
    pub batches: Option<u32>,
    /// Time that passes before each batch.
    pub pause: Option<Span>,
    /// Deliver the previous batch again, as Lambda may.
    pub redeliver: bool,
    /// Deliver every record, as if the mapping had no filter.
    pub unfiltered: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Deliveries {
    #[serde(flatten)]
    pub invocations: Invocations,
    #[serde(flatten)]
    pub tally: Tally,
}

/// All absent if the stack has no aggregator.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Tally {
    /// Invocations, retries among them.
    #[schemars(extend("incidental" = true))]
    pub batches: Option<usize>,
    #[schemars(extend("incidental" = true))]
    pub records: Option<usize>,
    /// Records that the mapping gave up on, and reported to its failure destination.
    #[schemars(extend("incidental" = true))]
    pub dead_lettered: Option<usize>,
    /// Records that it gave up on, and reported to nothing.
    #[schemars(extend("incidental" = true))]
    pub lost: Option<usize>,
    /// The lines that the aggregator put in S3.
    #[schemars(extend("incidental" = true))]
    pub archived: Option<Vec<Value>>,
    /// The key of each object in S3, with `*` for its name.
    #[schemars(extend("incidental" = true))]
    pub archive_keys: Option<Vec<String>>,
    /// Whether the stream has nothing more to deliver.
    #[schemars(extend("incidental" = true))]
    pub quiet: Option<bool>,
}

impl StepKind for Aggregate {
    type Observation = Deliveries;

    const PERFORMER: Performer = Performer::ActorOrDeployed;

    fn validate(&self) -> Result<(), Mistake> {
        Mistake::new("time cannot run backwards", "give `pause` no sign")
            .when(self.pause.is_some_and(|span| span.ms < 0))
    }

    fn calls(&self) -> u32 {
        self.batches.unwrap_or(1)
    }

    fn doubts(&self) -> Vec<Option<Doubt>> {
        vec![
            Doubt::idle("batches", "at 0 nothing is delivered").when(self.batches == Some(0)),
            Doubt::idle("unfiltered", "`redeliver` takes no new record")
                .when(self.unfiltered && self.redeliver),
        ]
    }
}
