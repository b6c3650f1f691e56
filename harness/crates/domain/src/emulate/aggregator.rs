//! How the aggregator sees a quota when it doubles a bucket's shards.

use crate::release::{Capability, Release};
use crate::table::bucket::Bucket;

/// Before 0.15 only a reset schedule marks a quota, so a `reset_after` limit looks like a rate.
pub fn sees_quota(release: Release, shard: Bucket, limit: &str) -> bool {
    let Some(balance) = shard.balance(limit) else {
        return false;
    };
    let [_, resets] = shard.schedules(limit);
    let on_calendar = release.has(Capability::Schedules) && resets.is_some();
    let on_window = release.has(Capability::SessionQuotas) && balance.terms.window_ms.is_some();
    balance.terms.refill_amount == 0 && (on_calendar || on_window)
}

/// The thousandths of a token that one doubling creates from nothing (zae-limiter's #587).
pub fn minted_by_doubling(release: Release, shard: Bucket, limit: &str) -> i64 {
    match shard.balance(limit) {
        Some(balance) if !sees_quota(release, shard, limit) => {
            let new_shards = shard.shard_count();
            balance.terms.capacity / new_shards.saturating_mul(2) * new_shards
        }
        _ => 0,
    }
}
