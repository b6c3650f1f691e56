//! The shard count stays within its cap.

use std::collections::BTreeMap;

use crate::breach::Breach;
use domain::history::{History, Intent};
use domain::release::Capability;
use domain::table::bucket::{Bucket, MAX_SHARDS};
use scenario::invariants::{Cause, Invariant};

pub fn check(history: &History) -> Vec<Breach> {
    // For each bucket past the cap: who took it there, and its highest count.
    let mut past = BTreeMap::new();
    for (id, operation) in history.operations.iter().enumerate() {
        for change in history.changes(id) {
            let count = change
                .after
                .as_ref()
                .map_or(0, |item| Bucket(item).shard_count());
            if let Some(bucket) = change.bucket().filter(|_| count > MAX_SHARDS) {
                let (_, highest) = past.entry(bucket).or_insert((operation, count));
                *highest = count.max(*highest);
            }
        }
    }
    let real = past
        .into_iter()
        .filter(|(_, (operation, _))| operation.player.is_some());
    let breaches = real.map(|((entity, resource), (operation, count))| {
        let is_runaway = matches!(operation.intent, Intent::Aggregate)
            && operation.lacks(Capability::CappedDoubling);
        let cause = if is_runaway {
            Cause::RunawayAggregator
        } else {
            Cause::Unexplained
        };
        let message = format!(
            "{} took {entity}'s {resource} bucket past {MAX_SHARDS} shards; it reached {count}.",
            operation.in_step()
        );
        Breach::new(
            Invariant::Shards,
            cause,
            count - MAX_SHARDS,
            operation,
            message,
        )
    });
    breaches.collect()
}
