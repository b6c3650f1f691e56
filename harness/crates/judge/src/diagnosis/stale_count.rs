//! A shard that counts too few shards resets to the share of siblings that reset too.

use super::prelude::*;

pub fn find(write: &Write) -> Option<Blame> {
    let (number, [_, count]) = (write.change.key.shard()?, write.shard_counts());
    let is_granted = write.turns_the_period() || write.before.is_none() && write.after.is_some();
    let shards = (write.namespace).shards(&write.account.entity, &write.account.resource);
    // A shard that counts `n` shards takes the share of every shard whose number equals its own modulo `n`.
    let shares = shards.filter_map(|(key, shard)| {
        key.shard()
            .filter(|n| *n != number && n % count == number)?;
        Some(shard.balance(&write.limit.name)?.terms.capacity / shard.shard_count())
    });
    let twice: i64 = shares.sum();
    let how = format!(
        "filled a shard at a stale shard count, with {} that other shards are also granted",
        in_tokens(twice)
    );
    (write.limit.is_quota() && is_granted && twice > 0)
        .then(|| write.blame(Cause::StaleCount, how).adding(twice))
}
