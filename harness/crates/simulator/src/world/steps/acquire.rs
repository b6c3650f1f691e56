//! `acquire` and `drain`: taking leases, a number of times or until every shard refuses.

use std::sync::Arc;

use serde_json::json;

use crate::world::json::without_nulls;
use crate::world::run::StepRun;
use base::error::Result;
use domain::action::{Acquire, CallError, Path, Tally};
use domain::history::{self, Intent, Outcome, OutcomeKind};
use domain::limits;
use domain::table::bucket::MILLI;

const DEFAULT_DRAIN_LIMIT: u32 = 200;

impl StepRun<'_> {
    pub(super) async fn acquire(&self, keys: &Acquire) -> Result<Tally<usize>> {
        let acquire = Arc::new(keys.clone());
        let mut outcomes = Vec::new();
        for _ in 0..keys.times.unwrap_or(1) {
            outcomes.push(self.acquire_once(self.role(), &acquire).await?);
        }
        let limited = count(&outcomes, OutcomeKind::Limited);
        Ok(tally(keys, self, &outcomes, limited))
    }

    pub(super) async fn drain(&self, keys: &Acquire) -> Result<Tally<bool>> {
        let acquire = Arc::new(keys.clone());
        let most_admitted = acquire.times.unwrap_or(DEFAULT_DRAIN_LIMIT);
        let most_refusals = acquire.refusals.map_or(i64::MAX, i64::from);
        let mut outcomes = Vec::new();
        let (mut admitted, mut refusals) = (0, 0);
        while admitted < most_admitted
            && refusals < refusals_that_show_empty(keys, self).min(most_refusals)
        {
            let outcome = self.acquire_once(self.role(), &acquire).await?;
            let kind = outcome.kind();
            outcomes.push(outcome);
            match kind {
                OutcomeKind::Admitted => (admitted, refusals) = (admitted + 1, 0),
                OutcomeKind::Limited => refusals += 1,
                _ => break,
            }
        }
        // How often it was refused depends on the shards drawn.
        Ok(tally(&acquire, self, &outcomes, refusals > 0))
    }

    pub async fn acquire_once(&self, role: &str, acquire: &Arc<Acquire>) -> Result<Outcome> {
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
            "arguments": limits::with(arguments, &acquire.with),
        }));
        let intent = Intent::Acquire(acquire.clone());
        let call = match self.world.script.applications.get(role) {
            None => json!({"acquire": lease}),
            Some(application) => json!({"request": {
                "application": application,
                "only_loads": application.only_loads,
                "asked": [acquire.entity, acquire.resource, acquire.consume],
                "namespace": self.scope(role),
            }}),
        };
        self.with_client(role, intent, &call).await
    }
}

fn refusals_that_show_empty(drain: &Acquire, run: &StepRun) -> i64 {
    let (entity, resource) = (&drain.entity, &drain.resource);
    let name = run.namespace_name();
    let state = run.state();
    let namespace = state.database.table.namespace_named(&name);
    let owners = [Some(entity.as_str()), namespace.entity(entity).parent];
    let shard_count = |owner| namespace.shard_count(owner, resource);
    let shards = owners.into_iter().flatten().map(shard_count).max();
    history::refusals_that_show_empty(shards.unwrap_or(1))
}

fn tally<L>(acquire: &Acquire, run: &StepRun, outcomes: &[Outcome], limited: L) -> Tally<L> {
    let failure = outcomes
        .iter()
        .rfind(|outcome| outcome.value().is_none() && outcome.kind() != OutcomeKind::Limited);
    let raised = || outcomes.iter().filter_map(Outcome::raised);
    let limited_by = raised()
        .flat_map(|raised| &raised.exceeded)
        .map(|exceeded| match &exceeded.entity {
            entity if *entity == acquire.entity => exceeded.limit.clone(),
            parent => format!("{parent}/{}", exceeded.limit),
        });
    let leases = || outcomes.iter().filter_map(Outcome::value);
    let calls = leases().filter_map(|lease| lease["calls"].as_array());
    Tally {
        lease: leases().rfind(|_| acquire.is_described).cloned(),
        raised: raised().next_back().and_then(|last| last.details.clone()),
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
        parent_debited: parent_debits(acquire, run),
        error: failure.map(CallError::of).unwrap_or_default(),
    }
}

fn parent_debits(acquire: &Acquire, run: &StepRun) -> i64 {
    let (state, operations) = (run.state(), run.operations.borrow());
    let of_others: Vec<_> = operations
        .iter()
        .flat_map(|operation| state.history.changes(*operation))
        .filter(|change| matches!(change.bucket(), Some((owner, _)) if owner != acquire.entity))
        .collect();
    let debit = |limit: &String| of_others.iter().map(|change| change.debit(limit)).sum();
    acquire.consume.keys().map(debit).max().unwrap_or(0) / MILLI
}

fn count(outcomes: &[Outcome], kind: OutcomeKind) -> usize {
    outcomes
        .iter()
        .filter(|outcome| outcome.kind() == kind)
        .count()
}
