//! `acquire` and `drain`: taking leases, a number of times or until every shard refuses.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::config::doubt_on_limits;
use super::lease::LeaseCall;
use super::observation::CallError;
use super::{Doubt, Mistake, StepKind};
use crate::limits::Limits;
use crate::time::Span;
use base::error::Result;

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Acquire {
    pub entity: String,
    pub resource: String,
    /// The limits that the caller declares, and how much of each it takes.
    pub consume: BTreeMap<String, u32>,
    /// How many acquires to make: 1 by default. For a drain, the most to admit: 200 by default.
    pub times: Option<u32>,
    /// For a drain, the most refusals in a row to wait for. By default enough to have drawn every shard.
    pub refusals: Option<u32>,
    /// An override of the stored config.
    pub limits: Option<Limits>,
    pub on_unavailable: Option<Mode>,
    #[serde(default)]
    pub path: Path,
    /// How long the lease stays open, before `adjust` and `rollback`. Other lanes run meanwhile.
    pub held_for: Option<Span>,
    /// Added to the consumption inside the lease.
    #[serde(default)]
    pub adjust: BTreeMap<String, i32>,
    /// Raise inside the lease, so that it is rolled back: what a call `within` it raised, if one did.
    #[serde(default)]
    pub rollback: bool,
    /// Further resources to take in the same acquire, all or none, each with its amounts.
    #[serde(default)]
    pub also: BTreeMap<String, BTreeMap<String, u32>>,
    /// Calls of the lease's methods, after `adjust`. What one raises is caught.
    #[serde(default)]
    pub within: Vec<LeaseCall>,
    /// Set when the step expects `lease` or `raised`.
    #[serde(skip)]
    pub is_described: bool,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Drain(pub Acquire);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Block,
    Allow,
}

/// `speculative_writes` on or off.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Path {
    #[default]
    Fast,
    Slow,
}

/// How a step's acquires ended. `Limited` is a count, or for a drain whether it ran dry.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Tally<Limited> {
    pub admitted: usize,
    pub limited: Limited,
    #[schemars(extend("success" = 0))]
    pub degraded: usize,
    #[schemars(extend("success" = 0))]
    pub unavailable: usize,
    #[schemars(extend("success" = 0))]
    pub refused: usize,
    #[schemars(extend("success" = 0))]
    pub unsupported: usize,
    #[schemars(extend("success" = 0))]
    pub killed: usize,
    /// Each limit that refused, as `name` or `parent/name`.
    pub limited_by: BTreeSet<String>,
    /// Of the last refusal, in seconds.
    #[schemars(extend("incidental" = true))]
    pub retry_after: Option<f64>,
    /// The most tokens of one limit that the step took from other entities' buckets.
    pub parent_debited: i64,
    /// What the last lease said of itself before it ended, and how each call `within` it and `afterwards` did.
    #[schemars(extend("incidental" = true))]
    pub lease: Option<Value>,
    /// The public attributes of the last exception, a refusal included.
    #[schemars(extend("incidental" = true))]
    pub raised: Option<Value>,
    /// How many calls `within` a lease raised.
    #[schemars(extend("success" = 0))]
    pub lease_errors: usize,
    /// Of the last acquire that failed.
    #[serde(flatten)]
    pub error: CallError,
}

impl StepKind for Acquire {
    type Observation = Tally<usize>;

    fn validate(&self) -> Result<(), Mistake> {
        Mistake::new("time cannot run backwards", "give `held_for` no sign")
            .when(self.held_for.is_some_and(|span| span.ms < 0))
    }

    fn calls(&self) -> u32 {
        self.times.unwrap_or(1)
    }

    fn doubts(&self) -> Vec<Option<Doubt>> {
        let mut doubts = self.doubts_as_either_kind();
        doubts.push(Some(Doubt::idle(
            "refusals",
            "only a `drain` waits for refusals",
        )));
        doubts
    }
}

impl StepKind for Drain {
    type Observation = Tally<bool>;

    fn validate(&self) -> Result<(), Mistake> {
        self.0.validate()
    }

    fn calls(&self) -> u32 {
        self.0.calls()
    }

    fn doubts(&self) -> Vec<Option<Doubt>> {
        let mut doubts = self.0.doubts_as_either_kind();
        let reason = "at 0 the drain makes no request";
        doubts.push(Doubt::idle("refusals", reason).when(self.0.refusals == Some(0)));
        doubts
    }
}

impl Acquire {
    fn doubts_as_either_kind(&self) -> Vec<Option<Doubt>> {
        let overrides_nothing = self.limits.as_ref().is_some_and(Limits::is_empty);
        vec![
            Doubt::idle("times", "at 0 the step makes no request").when(self.times == Some(0)),
            Doubt::idle("consume", "it names no limit").when(self.consume.is_empty()),
            Doubt::idle("limits", "it names no limit").when(overrides_nothing),
            Doubt::idle("also", "it names no resource").when(self.also.is_empty()),
            Doubt::idle("within", "it makes no call").when(self.within.is_empty()),
            self.limits.as_ref().and_then(doubt_on_limits),
        ]
    }
}
