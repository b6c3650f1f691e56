//! Shards that disagree on how many they are each refill by their own count.

use super::prelude::*;

pub fn find(write: &Write) -> Option<Blame> {
    let [before, after] = write.shards();
    let count = before.or(after).map_or(1, Bucket::shard_count);
    let highest = (write.namespace).shard_count(&write.account.entity, &write.account.resource);
    let excess = write.minted() - write.minted() * count / highest;
    let how = format!(
        "refilled a shard as one of {count}, where there are {highest}, by {} too much",
        in_tokens(excess)
    );
    (!write.limit.is_quota() && excess > 0)
        .then(|| write.blame(Cause::StaleCount, how).adding(excess))
}
