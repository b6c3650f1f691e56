//! `acquire` and `drain`: taking leases, a number of times or until every shard refuses.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::config::doubt_on_limits;
use super::lease::LeaseCall;
use super::observation::CallError;
use super::{Doubt, Mistake, StepKind, StepRun, without_nulls};
use crate::base::error::Result;
use crate::table::bucket::MILLI;
use crate::world::history::{self, Intent, Outcome, OutcomeKind};
use crate::world::limits::{self, Limits};
use crate::world::time::Span;

const DEFAULT_DRAIN_LIMIT: u32 = 200;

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
    admitted: usize,
    limited: Limited,
    #[schemars(extend("success" = 0))]
    degraded: usize,
    #[schemars(extend("success" = 0))]
    unavailable: usize,
    #[schemars(extend("success" = 0))]
    refused: usize,
    #[schemars(extend("success" = 0))]
    unsupported: usize,
    #[schemars(extend("success" = 0))]
    killed: usize,
    /// Each limit that refused, as `name` or `parent/name`.
    limited_by: BTreeSet<String>,
    /// Of the last refusal, in seconds.
    #[schemars(extend("incidental" = true))]
    retry_after: Option<f64>,
    /// The most tokens of one limit that the step took from other entities' buckets.
    parent_debited: i64,
    /// What the last lease said of itself before it ended, and how each call `within` it and `afterwards` did.
    #[schemars(extend("incidental" = true))]
    lease: Option<Value>,
    /// The public attributes of the last exception, a refusal included.
    #[schemars(extend("incidental" = true))]
    raised: Option<Value>,
    /// How many calls `within` a lease raised.
    #[schemars(extend("success" = 0))]
    lease_errors: usize,
    /// Of the last acquire that failed.
    #[serde(flatten)]
    error: CallError,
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

    async fn run(&self, run: &StepRun<'_>) -> Result<Tally<usize>> {
        let acquire = Arc::new(self.clone());
        let mut outcomes = Vec::new();
        for _ in 0..self.calls() {
            outcomes.push(run.acquire_once(run.role(), &acquire).await?);
        }
        let limited = count(&outcomes, OutcomeKind::Limited);
        Ok(self.tally(run, &outcomes, limited))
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

    async fn run(&self, run: &StepRun<'_>) -> Result<Tally<bool>> {
        let acquire = Arc::new(self.0.clone());
        let most_admitted = acquire.times.unwrap_or(DEFAULT_DRAIN_LIMIT);
        let most_refusals = acquire.refusals.map_or(i64::MAX, i64::from);
        let mut outcomes = Vec::new();
        let (mut admitted, mut refusals) = (0, 0);
        while admitted < most_admitted
            && refusals < self.refusals_that_show_empty(run).min(most_refusals)
        {
            let outcome = run.acquire_once(run.role(), &acquire).await?;
            let kind = outcome.kind();
            outcomes.push(outcome);
            match kind {
                OutcomeKind::Admitted => (admitted, refusals) = (admitted + 1, 0),
                OutcomeKind::Limited => refusals += 1,
                OutcomeKind::Ok
                | OutcomeKind::Degraded
                | OutcomeKind::Unavailable
                | OutcomeKind::Refused
                | OutcomeKind::Unsupported
                | OutcomeKind::Killed => break,
            }
        }
        // How often it was refused depends on the shards drawn.
        Ok(acquire.tally(run, &outcomes, refusals > 0))
    }
}

impl Drain {
    fn refusals_that_show_empty(&self, run: &StepRun) -> i64 {
        let Acquire {
            entity, resource, ..
        } = &self.0;
        let name = run.namespace_name();
        let state = run.state();
        let namespace = state.database.table.namespace_named(&name);
        let owners = [Some(entity.as_str()), namespace.entity(entity).parent];
        let shard_count = |owner| namespace.shard_count(owner, resource);
        let shards = owners.into_iter().flatten().map(shard_count).max();
        history::refusals_that_show_empty(shards.unwrap_or(1))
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

    fn tally<L>(&self, run: &StepRun, outcomes: &[Outcome], limited: L) -> Tally<L> {
        let failure = outcomes
            .iter()
            .rfind(|outcome| outcome.value().is_none() && outcome.kind() != OutcomeKind::Limited);
        let raised = || outcomes.iter().filter_map(Outcome::raised);
        let limited_by =
            raised()
                .flat_map(|raised| &raised.exceeded)
                .map(|exceeded| match &exceeded.entity {
                    own if *own == self.entity => exceeded.limit.clone(),
                    parent => format!("{parent}/{}", exceeded.limit),
                });
        let leases = || outcomes.iter().filter_map(Outcome::value);
        let calls = leases().filter_map(|lease| lease["calls"].as_array());
        Tally {
            lease: leases().next_back().filter(|_| self.is_described).cloned(),
            raised: raised().next_back().and_then(|own| own.details.clone()),
            lease_errors: calls.flatten().filter(|ending| *ending != "ok").count(),
            admitted: count(outcomes, OutcomeKind::Admitted),
            limited,
            degraded: count(outcomes, OutcomeKind::Degraded),
            unavailable: count(outcomes, OutcomeKind::Unavailable),
            refused: count(outcomes, OutcomeKind::Refused),
            unsupported: count(outcomes, OutcomeKind::Unsupported),
            killed: count(outcomes, OutcomeKind::Killed),
            limited_by: limited_by.collect(),
            retry_after: raised().rev().find_map(|raised| raised.retry_after_seconds),
            parent_debited: self.parent_debits(run),
            error: failure.map(CallError::of).unwrap_or_default(),
        }
    }

    fn parent_debits(&self, run: &StepRun) -> i64 {
        let (state, operations) = (run.state(), run.operations.borrow());
        let of_others: Vec<_> = operations
            .iter()
            .flat_map(|operation| state.history.changes(*operation))
            .filter(|change| matches!(change.bucket(), Some((owner, _)) if owner != self.entity))
            .collect();
        let debit = |limit: &String| of_others.iter().map(|change| change.debit(limit)).sum();
        self.consume.keys().map(debit).max().unwrap_or(0) / MILLI
    }
}

fn count(outcomes: &[Outcome], kind: OutcomeKind) -> usize {
    outcomes.iter().filter(|one| one.kind() == kind).count()
}

impl StepRun<'_> {
    pub(in crate::world) async fn acquire_once(
        &self,
        role: &str,
        acquire: &Arc<Acquire>,
    ) -> Result<Outcome> {
        let arguments = without_nulls(json!({
            "entity_id": acquire.entity,
            "resource": acquire.resource,
            "consume": acquire.consume,
            "limits": acquire.limits.as_ref().map(limits::arguments),
            "on_unavailable": acquire.on_unavailable,
            "also": (!acquire.also.is_empty()).then_some(&acquire.also),
        }));
        let lease = without_nulls(json!({
            "fast_path": acquire.path == Path::Fast,
            "held_for_ms": acquire.held_for.map(|span| span.ms),
            "adjust": acquire.adjust,
            "rollback": acquire.rollback,
            "within": (!acquire.within.is_empty()).then_some(&acquire.within),
            "describe": (acquire.is_described || self.world.script.rules.is_compared).then_some(true),
            "namespace": self.scope(role),
            "arguments": arguments,
        }));
        let intent = Intent::Acquire(acquire.clone());
        self.with_client(role, intent, &json!({"acquire": lease}))
            .await
    }
}
