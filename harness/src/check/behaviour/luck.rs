//! Finds where two plays of a script part by chance. From there on, a difference shows nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::{Call, Pair};
use crate::table::bucket::Bucket;
use crate::table::{Key, Place};
use crate::world::history::{Change, History};
use crate::world::script::{Group, Injection, Pick};

/// A bucket's entity and resource.
type Owner<'a> = (&'a str, &'a str);
type Shard<'a> = (Owner<'a>, u32);

/// Keeps the pairs whose calls ended before the first that had other luck began. False if none had.
pub fn cut_where_it_differs(pairs: &mut Vec<Pair>, baseline: &History, groups: &[Group]) -> bool {
    let split = split_buckets(baseline);
    let whole = pairs.iter().filter_map(|[due, got]| due.zip(*got));
    let parted = whole.filter(|(due, got)| !have_the_same_luck([*due, *got], groups, &split));
    let starts = parted.map(|(due, got)| [due, got].map(|own| own.operation().span.start));
    let Some(starts) = starts.min() else {
        return false;
    };
    let has_ended = |(call, start): (&Option<Call>, usize)| {
        call.is_none_or(|own| own.operation().span.end <= start)
    };
    pairs.retain(|pair| pair.iter().zip(starts).all(has_ended));
    true
}

fn have_the_same_luck(calls: [Call; 2], groups: &[Group], split: &BTreeSet<Owner>) -> bool {
    fn alike<'a, T: PartialEq>(calls: [Call<'a>; 2], fact: impl Fn(Call<'a>) -> T) -> bool {
        fact(calls[0]) == fact(calls[1])
    }
    alike(calls, first_fault)
        && alike(calls, |own| interleaving(own, groups))
        && have_drawn_alike(calls, split)
}

/// The kind of request that first met a fault, and its buckets. In a build that sends others, a fault strikes elsewhere.
fn first_fault<'a>(call: Call<'a>) -> Option<(&'a str, &'a [&'static str], Vec<Shard<'a>>)> {
    // Whether a read can be stale is the build's own choice.
    let is_luck = |fault: Injection| fault.is_trouble() && fault != Injection::StaleRead;
    let mut exchanges = call.history.exchanges(call.id);
    let struck = exchanges.find(|own| own.injected.is_some_and(is_luck))?;
    let shards = struck.shards.iter().filter_map(shard_at);
    Some((&struck.name, &struck.traits, shards.collect()))
}

/// None unless it raced in an order that depends on how many requests each lane sends.
fn interleaving<'a>(call: Call<'a>, groups: &[Group]) -> Option<&'a Vec<usize>> {
    let step = call.operation().step?;
    let holds_it = |group: &Group| group.lanes.iter().flatten().any(|own| own.id == step);
    let index = groups.iter().position(holds_it)?;
    let Group { lanes, order, pick } = &groups[index];
    let is_open = lanes.len() > 1 && (*pick != Pick::InOrder || !order.is_empty());
    call.history.orders.get(index).filter(|_| is_open)
}

/// Whether both came to each split bucket's shards in the same order, though one may go further.
fn have_drawn_alike(calls: [Call; 2], split: &BTreeSet<Owner>) -> bool {
    if calls[0].operation().acquire().is_none() {
        return true;
    }
    let [due, got] = calls.map(shards_met);
    due.keys().chain(got.keys()).all(|bucket| {
        match (due.get(bucket), got.get(bucket)) {
            (Some(due), Some(got)) => due.iter().zip(got).all(|(a, b)| a == b),
            // A client that remembers a shard's refusal sends nothing when it draws that shard.
            _ => !split.contains(bucket),
        }
    })
}

/// Those that it has with more than one shard.
fn split_buckets(history: &History) -> BTreeSet<Owner<'_>> {
    let is_split = |own: &&Change| {
        own.after
            .as_ref()
            .is_some_and(|item| Bucket(item).shard_count() > 1)
    };
    history
        .all_changes()
        .filter(is_split)
        .filter_map(Change::bucket)
        .collect()
}

/// A refund's shard is never drawn, so one that is refunded without having paid does not count as met.
fn shards_met(call: Call<'_>) -> BTreeMap<Owner<'_>, Vec<u32>> {
    let mut met: BTreeMap<_, Vec<u32>> = BTreeMap::new();
    let mut paid = BTreeSet::new();
    for exchange in call.history.exchanges(call.id) {
        for (owner, shard) in exchange.shards.iter().filter_map(shard_at) {
            let order = met.entry(owner).or_default();
            order.extend((!order.contains(&shard)).then_some(shard));
        }
        for change in &exchange.changes {
            if !is_a_refund(change) {
                paid.insert(&change.key);
            } else if let Some((owner, shard)) = shard_at(&change.key)
                && !paid.contains(&change.key)
            {
                met.entry(owner).or_default().retain(|own| *own != shard);
            }
        }
    }
    met
}

fn is_a_refund(change: &Change) -> bool {
    let mut limits = change.after.iter().flat_map(|item| Bucket(item).limits());
    limits.any(|limit| change.debit(limit) < 0)
}

fn shard_at(key: &Key) -> Option<Shard<'_>> {
    match key.place() {
        Place::Bucket {
            entity,
            resource,
            shard,
            ..
        } => Some(((entity, resource), shard)),
        _ => None,
    }
}
