//! Nobody stays locked out: judged on the probes that follow the last step.

use super::Breach;
use super::ledger::stored_limits;
use crate::base::text;
use crate::driver::message::Exceeded;
use crate::emulate::{self, Generation};
use crate::scenario::invariants::{Cause, Invariant};
use crate::table::Namespace;
use crate::table::bucket::MILLI;
use crate::table::config::Limit;
use crate::world::action::Acquire;
use crate::world::history::{History, Operation};

pub fn check(history: &History) -> Vec<Breach> {
    let probes: Vec<&Operation> =
        history.operations.iter().filter(|op| op.step.is_none() && op.acquire().is_some()).collect();
    let is_last = |index: usize| {
        !probes[index + 1..]
            .iter()
            .any(|later| later.role == probes[index].role && later.acquire() == probes[index].acquire())
    };
    let finals = (0..probes.len()).filter(|index| history.stopped.is_none() && is_last(*index));
    finals.filter_map(|index| judge(probes[index], history.table.default_namespace())).collect()
}

fn judge(probe: &Operation, namespace: Namespace) -> Option<Breach> {
    let (acquire, raised) = (probe.acquire()?, probe.outcome.raised()?);
    let (entity, resource) = (acquire.entity.as_str(), acquire.resource.as_str());
    let owners = [Some(entity), namespace.entity(entity).parent].into_iter().flatten();
    let is_readable = |generation| {
        owners.clone().all(|owner| emulate::client::resolve(generation, namespace, owner, resource).is_ok())
    };
    let (cause, why) = match probe.outcome.word() {
        "limited" => {
            let reasons = raised.exceeded.iter().map(|exceeded| why_limited(probe, acquire, exceeded, namespace));
            // When its write fails, a client before 0.15 names every limit that it declared. A later one is exact.
            reasons.min_by_key(|(cause, _)| (*cause == Cause::Unexplained) == probe.predates(15))?
        }
        // Corrupt config is meant to fail, and a refusal names its own remedy.
        "unavailable" if is_readable(Generation::NEWEST) => {
            let is_too_old = probe.predates(14) || !is_readable(Generation::of(probe.version()?));
            let cause = if is_too_old { Cause::Unreadable } else { Cause::Unexplained };
            (cause, format!("it finds the limiter unavailable ({})", text::shorten(&raised.message, 120)))
        }
        _ => return None,
    };
    let message =
        format!("{} is still refused for {entity} on {resource} a year after the last step: {why}.", probe.author());
    Some(Breach::new(Invariant::Recovery, cause, 1, probe, message))
}

fn why_limited(probe: &Operation, acquire: &Acquire, exceeded: &Exceeded, namespace: Namespace) -> (Cause, String) {
    let (entity, resource, limit) = (&exceeded.entity, &acquire.resource, &exceeded.limit);
    let balances: Vec<_> = namespace.shards(entity, resource).map(|(_, shard)| shard.balance(limit)).collect();
    let shards = namespace.shard_count(entity, resource);
    let defined = match &acquire.limits {
        Some(overrides) => overrides.get(limit).map(|own| own.as_stored(limit)),
        None => stored_limits(namespace, entity, resource).into_iter().find(|own| own.name == *limit),
    };
    let copied = balances.iter().flatten().map(|balance| balance.terms.capacity as f64 / MILLI as f64);
    let mut capacities = copied.chain(defined.iter().flat_map(Limit::capacities));
    if shards > 1 && capacities.any(|capacity| capacity > 0.0 && capacity < shards as f64) {
        (Cause::ShareTooSmall, format!("`{limit}` is split over {shards} shards, so that none holds a whole token"))
    } else if probe.predates(15) && balances.iter().flatten().any(|balance| balance.terms.window_ms.is_some()) {
        (Cause::StuckWindow, format!("`{limit}` is a spent window, which a client before 0.15 cannot open again"))
    } else if probe.predates(15)
        && balances.iter().any(|balance| balance.is_none_or(|balance| balance.terms.capacity == 0))
    {
        (
            Cause::MissingBalance,
            format!("the bucket has no balance for `{limit}`, which a client before 0.15 takes as empty"),
        )
    } else if defined.is_none() {
        (Cause::RemovedLimit, format!("the bucket keeps a spent balance of `{limit}`, which config no longer holds"))
    } else {
        (Cause::Unexplained, format!("it is limited by `{limit}`"))
    }
}
