//! What one write did to one item.

use std::sync::Arc;

use super::bucket::{Balance, Bucket};
use super::{Item, Key, Place};

/// An aggregator that doubles a bucket with every batch would otherwise keep a case running for hours.
pub const MAX_PLAYED_SHARDS: i64 = 256;

#[derive(Debug, Clone)]
pub struct Change {
    pub key: Key,
    pub before: Option<Arc<Item>>,
    pub after: Option<Arc<Item>>,
}

impl Change {
    /// The entity and resource, if this is a change to a bucket.
    pub fn bucket(&self) -> Option<(&str, &str)> {
        match self.key.place() {
            Place::Bucket {
                entity, resource, ..
            } => Some((entity, resource)),
            _ => None,
        }
    }

    pub fn passes_the_shard_limit(&self) -> bool {
        self.after
            .as_ref()
            .is_some_and(|item| Bucket(item).shard_count() > MAX_PLAYED_SHARDS)
    }

    /// A limit's balance before and after.
    pub fn balances(&self, limit: &str) -> [Option<Balance>; 2] {
        [&self.before, &self.after].map(|item| Bucket(item.as_ref()?).balance(limit))
    }

    /// Up to when the shard's refill was credited, before and after.
    pub fn refill_times_ms(&self) -> [Option<i64>; 2] {
        [&self.before, &self.after].map(|item| Bucket(item.as_ref()?).refilled_at_ms())
    }

    /// The thousandths of a token that it took, or gave back if negative.
    pub fn debit(&self, limit: &str) -> i64 {
        let [before, after] = self.balances(limit);
        after.map_or(0, |after| {
            after
                .consumed
                .saturating_sub(before.map_or(0, |before| before.consumed))
        })
    }
}
