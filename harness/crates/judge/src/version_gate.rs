//! The invariants of the version gate: refusals, the minimum and the stamp.

use std::collections::{BTreeMap, BTreeSet};

use crate::breach::Breach;
use base::text;
use domain::emulate::gate::Stamp;
use domain::history::{Change, Entry, History, Intent};
use domain::release::Capability;
use domain::table::Key;
use domain::table::version_record::VersionRecord;
use scenario::invariants::{Cause, Invariant};

pub fn refused_writes(history: &History) -> Vec<Breach> {
    let breach = |id: usize| {
        let operation = &history.operations[id];
        let raised = operation
            .outcome
            .raised()
            .filter(|raised| raised.is("VersionMismatchError") || raised.is("ValidationError"))?;
        // An acquire may take tokens and give them back before it finds that it cannot go on.
        let is_write = matches!(operation.intent, Intent::Call(..) | Intent::Provision(_))
            || raised.is("VersionMismatchError") && operation.acquire().is_some();
        let changed: Vec<&Key> = history
            .changes(id)
            .map(|change| &change.key)
            .filter(|_| is_write)
            .collect();
        let raised_minimum = |change: &Change| {
            records(change).is_some_and(|[before, after]| before.stamp == after.stamp)
        };
        let cause = if history.changes(id).all(raised_minimum) {
            Cause::EarlyRatchet
        } else {
            Cause::Unexplained
        };
        let message = format!(
            "{} was refused with {}, yet changed the {}.",
            operation.in_step(),
            raised.class(),
            changed.first()?
        );
        Some(Breach::new(
            Invariant::RefusedWrite,
            cause,
            changed.len() as i64,
            operation,
            message,
        ))
    };
    (0..history.operations.len()).filter_map(breach).collect()
}

/// The version record before and after, if this is a change to it.
fn records(change: &Change) -> Option<[VersionRecord; 2]> {
    let read = |item: &Option<_>| item.as_deref().map(VersionRecord::read).unwrap_or_default();
    (change.key == Key::version_record()).then(|| [read(&change.before), read(&change.after)])
}

pub fn minimum(history: &History) -> Vec<Breach> {
    let mut breaches = Vec::new();
    for (id, operation) in history.operations.iter().enumerate() {
        let is_asked_for = matches!(&operation.intent, Intent::Call(_, arguments) if arguments["client_min_version"].is_string())
            || operation.intent.deletes_the_table();
        if operation.player.is_none() || operation.lacks(Capability::VersionGate) || is_asked_for {
            continue;
        }
        for [before, after] in history.changes(id).filter_map(records) {
            let [from, to] = [&before, &after].map(|record| record.minimum.as_deref());
            if Stamp::of_minimum(to) < Stamp::of_minimum(from) {
                let [from, to] = [from, to].map(|minimum| minimum.unwrap_or("none"));
                let message = format!(
                    "{} lowered the minimum client version from {from} to {to}.",
                    operation.in_step()
                );
                breaches.push(Breach::new(
                    Invariant::Minimum,
                    Cause::Unexplained,
                    1,
                    operation,
                    message,
                ));
            }
        }
    }
    breaches
}

/// Judged when an operation that stamped or uploaded has ended, since both take several requests.
pub fn stamp(history: &History) -> Vec<Breach> {
    let mut breaches = Vec::new();
    let mut live = BTreeMap::new();
    // The running operations that have uploaded code or stamped, and whether they stamped.
    let mut involved: BTreeMap<usize, bool> = BTreeMap::new();
    let mut uploaders = BTreeSet::new();
    let mut is_seeded = false;
    history.replay(|entry, table| match entry {
        Entry::Code {
            operation,
            function,
            player,
        } => {
            live.insert(
                *function,
                player.as_ref().map(|player| player.own_version()),
            );
            involved.entry(*operation).or_default();
            uploaders.insert(*operation);
        }
        Entry::Exchange(exchange)
            if exchange
                .changes
                .iter()
                .filter_map(records)
                .any(|[before, after]| before.stamp != after.stamp) =>
        {
            is_seeded = history.operations[exchange.operation].player.is_none();
            involved.insert(exchange.operation, true);
        }
        Entry::Ended(id)
            if let Some(has_stamped) = involved.remove(id)
                && involved.is_empty()
                && !is_seeded =>
        {
            let Some(stamp) = table.version_record().and_then(|record| record.stamp) else {
                return;
            };
            let release = |version: &str| Stamp::parse(version).map(|parsed| parsed.release);
            let behind = live
                .iter()
                .filter_map(|(function, code)| Some((function, code.as_ref()?)));
            let behind = behind
                .filter(|(_, code)| release(code).is_some() && release(code) < release(&stamp));
            let behind = text::join(
                behind.map(|(function, code)| format!("the {function} runs {code}")),
                " and ",
            );
            let operation = &history.operations[*id];
            let cause = match has_stamped {
                _ if history.is_disturbed(*id) && !has_stamped => Cause::Interrupted,
                _ if history
                    .overlapping(*id)
                    .any(|other| uploaders.contains(&other)) =>
                {
                    Cause::RacingDeploys
                }
                false => Cause::PartialDowngrade,
                true => Cause::Unexplained,
            };
            if !behind.is_empty() {
                let message = format!(
                    "{} left lambda_version at {stamp}, while {behind}.",
                    operation.in_step()
                );
                breaches.push(Breach::new(Invariant::Stamp, cause, 1, operation, message));
            }
        }
        _ => {}
    });
    breaches
}
