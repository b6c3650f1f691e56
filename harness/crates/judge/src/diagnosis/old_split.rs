//! A build before 0.15 does not move a quota's tokens when it splits a bucket (zae-limiter #587, #637).

use super::scene::Write;
use super::{Effect, Lead};
use domain::history::Intent;
use domain::release::Capability;
use domain::table::bucket::in_tokens;
use scenario::invariants::Cause;

pub fn find(write: &Write) -> Option<(Lead, Effect)> {
    let ([before, Some(_)], [_, shards]) = (write.balances(), write.shard_counts()) else {
        return None;
    };
    let is_old_split =
        write.limit.is_quota() && shards > 1 && write.author().lacks(Capability::QuotaGrants);
    match write.minted() {
        _ if !is_old_split || write.turns_the_period() => None,
        minted @ 1.. if before.is_none() && write.author().intent == Intent::Aggregate => {
            let how = format!(
                "doubled the bucket's shards, and its write of the new shard minted {} instead of moving them from the old one",
                in_tokens(minted)
            );
            Some((
                write.lead(Cause::OldAggregatorClone, how),
                Effect::Added(minted),
            ))
        }
        cut @ ..=-1 => {
            let how = format!(
                "cut a shard by {} to its new share, which no other shard need get",
                in_tokens(-cut)
            );
            Some((write.lead(Cause::SplitLoss, how), Effect::Removed(-cut)))
        }
        _ => None,
    }
}
