//! Shards that disagree on how many they are each refill by their own count.

use super::scene::Write;
use super::{Effect, Lead};
use domain::table::bucket::in_tokens;
use scenario::invariants::Cause;

pub fn find(write: &Write) -> Option<(Lead, Effect)> {
    let counts = write.shard_counts();
    let own = if write.change.before.is_some() {
        counts[0]
    } else {
        counts[1]
    };
    let highest = write
        .namespace
        .shard_count(&write.account.entity, &write.account.resource);
    let excess = write.minted() - write.minted() * own / highest;
    let how = format!(
        "refilled a shard as one of {own}, where there are {highest}, by {} too much",
        in_tokens(excess)
    );
    (!write.limit.is_quota() && excess > 0)
        .then(|| (write.lead(Cause::StaleCount, how), Effect::Added(excess)))
}
