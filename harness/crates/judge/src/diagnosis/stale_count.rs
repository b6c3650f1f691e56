//! A shard that counts too few shards resets to the share of siblings that reset too.

use super::scene::Write;
use super::{Effect, Lead};
use domain::table::bucket::in_tokens;
use scenario::invariants::Cause;

pub fn find(write: &Write) -> Option<(Lead, Effect)> {
    let (own, [_, count]) = (write.change.key.shard()?, write.shard_counts());
    let is_granted = write.turns_the_period() || matches!(write.balances(), [None, Some(_)]);
    let shards = write
        .namespace
        .shards(&write.account.entity, &write.account.resource);
    // A shard that counts `n` shards takes the share of every shard whose number equals its own modulo `n`.
    let covered = shards.filter(|(key, _)| {
        key.shard()
            .is_some_and(|other| other != own && other % count == own)
    });
    let shares = covered.filter_map(|(_, shard)| {
        Some(shard.balance(&write.limit.name)?.terms.capacity / shard.shard_count())
    });
    let twice: i64 = shares.sum();
    let how = format!(
        "filled a shard at a stale shard count, with {} that other shards are also granted",
        in_tokens(twice)
    );
    (write.limit.is_quota() && is_granted && twice > 0)
        .then(|| (write.lead(Cause::StaleCount, how), Effect::Added(twice)))
}
