//! Where a call guards less against other writers than the baseline's did, or loads a bucket more.
//!
//! A lost guard shows in answers only under one exact race, which no set of scenarios is sure to hold.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::values::{Comparer, Mismatch};
use super::{Call, edits};
use crate::names::Names;
use domain::guard::Guard;

#[derive(Default)]
struct Care {
    /// How often each item was read, with each consistency.
    reads: BTreeMap<(String, Guard), usize>,
    changed: BTreeSet<String>,
    /// Of each write that landed: an item that it changed, an item that it tested, and the attribute.
    conditions: BTreeSet<(String, String, String)>,
    bucket_writes: usize,
}

/// Each with what the call does, such as "reads X without consistency".
pub fn lapses(calls: [Call; 2], comparer: &Comparer) -> Vec<(String, Mismatch)> {
    let [due, got] = [0, 1].map(|side| Care::of(calls[side], &comparer.drawn[side]));
    let mut found = Vec::new();
    let mut note = |what: String, [due, got]: [usize; 2]| {
        let (path, due, got) = (String::new(), json!(due), json!(got));
        found.push((what, Mismatch { path, due, got }));
    };
    let general = |name: &str| comparer.chosen.generalise(name);
    for (item, _) in due.reads.keys() {
        let [consistent, eventual] = [Guard::ConsistentRead, Guard::EventualRead].map(|guard| {
            let read = (item.clone(), guard);
            [&due, &got].map(|own| own.reads.get(&read).copied().unwrap_or(0))
        });
        if consistent[1] < consistent[0] && eventual[1] > eventual[0] {
            let item = general(item);
            note(format!("reads {item} without consistency"), consistent);
        }
    }
    for (changed, tested, attribute) in due.conditions.difference(&got.conditions) {
        if got.changed.contains(changed) {
            let (attribute, tested) = (general(attribute), general(tested));
            note(
                format!("writes without a condition on {attribute} of {tested}"),
                [1, 0],
            );
        }
    }
    if got.bucket_writes > due.bucket_writes {
        let counts = [due.bucket_writes, got.bucket_writes];
        note("sends more writes to buckets".to_owned(), counts);
    }
    found
}

impl Care {
    fn of(call: Call, drawn: &Names) -> Self {
        let mut care = Self::default();
        for exchange in call.history.exchanges(call.id) {
            let changed = exchange
                .changes
                .iter()
                .map(|own| edits::name(&own.key, drawn));
            let changed = Vec::from_iter(changed);
            for (key, guard) in &exchange.guards {
                let item = || edits::name(key, drawn);
                if let Guard::Condition(attribute) = guard {
                    let condition = |own: &String| (own.clone(), item(), attribute.clone());
                    care.conditions.extend(changed.iter().map(condition));
                } else {
                    *care.reads.entry((item(), guard.clone())).or_default() += 1;
                }
            }
            care.changed.extend(changed);
            // How often it retries after a fault is the build's own affair.
            if exchange.traits.contains(&"write") && exchange.injected.is_none() {
                care.bucket_writes += exchange.shards.len();
            }
        }
        care
    }
}
