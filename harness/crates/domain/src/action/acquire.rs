//! `acquire` and `drain`: taking leases, a number of times or until every shard refuses.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::CallError;
use crate::limits::Limits;
use crate::outcome::Outcome;
use crate::time::Span;

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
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
    /// Further keywords, which are passed on as they are.
    #[serde(default)]
    pub with: Map<String, Value>,
    /// Set when the step expects `lease` or `raised`.
    #[serde(skip)]
    pub is_described: bool,
}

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

/// One call of a lease's method.
#[derive(Debug, Clone, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LeaseCall {
    pub method: LeaseMethod,
    #[serde(default)]
    pub amounts: BTreeMap<String, i32>,
    /// Further keywords, which are passed on as they are.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub with: Map<String, Value>,
    /// Make the call on `lease.resource(NAME)`.
    pub resource: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LeaseMethod {
    Consume,
    Adjust,
    Release,
    /// One that a later build has.
    #[serde(untagged)]
    Other(String),
}

impl LeaseMethod {
    pub fn word(&self) -> &str {
        match self {
            Self::Consume => "consume",
            Self::Adjust => "adjust",
            Self::Release => "release",
            Self::Other(word) => word,
        }
    }
}

impl Acquire {
    pub fn is_compound(&self) -> bool {
        !self.also.is_empty() || !self.within.is_empty()
    }

    /// A plain acquire for each of its resources, whose `adjust` is what the calls that returned came to.
    pub fn parts(&self, outcome: &Outcome) -> Vec<Self> {
        let has_returned = |index: &usize| {
            let calls = outcome.value().map(|lease| &lease["calls"]);
            calls.is_none_or(|calls| calls[*index] == "ok")
        };
        let part = |(resource, consume): (&String, &BTreeMap<String, u32>)| {
            let mut adjust = self.adjust.clone();
            adjust.retain(|_, _| *resource == self.resource);
            let calls = (0..self.within.len()).filter(has_returned);
            let is_on_it =
                |call: &&LeaseCall| call.resource.as_ref().unwrap_or(&self.resource) == resource;
            for call in calls.map(|index| &self.within[index]).filter(is_on_it) {
                for (limit, amount) in &call.amounts {
                    let total = adjust.entry(limit.clone()).or_default();
                    *total = match call.method {
                        LeaseMethod::Consume => total.saturating_add(*amount.max(&0)),
                        LeaseMethod::Adjust => total.saturating_add(*amount),
                        LeaseMethod::Release => total.saturating_sub(*amount),
                        LeaseMethod::Other(_) => *total,
                    };
                }
            }
            Self {
                resource: resource.clone(),
                consume: consume.clone(),
                adjust,
                also: BTreeMap::new(),
                within: Vec::new(),
                ..self.clone()
            }
        };
        let first = [(&self.resource, &self.consume)];
        first.into_iter().chain(&self.also).map(part).collect()
    }
}
