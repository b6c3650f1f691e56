//! A build before 0.15 does not move a quota's tokens when it splits a bucket (zae-limiter #587, #637).

use super::prelude::*;

pub fn find(write: &Write) -> Option<Blame> {
    let is_split = write.after.is_some() && write.limit.is_quota() && write.shard_counts()[1] > 1;
    let (minted, tokens) = (write.minted(), in_tokens(write.minted().abs()));
    match minted {
        _ if !is_split || !write.author.lacks(Capability::QuotaGrants) => None,
        _ if write.turns_the_period() => None,
        1.. if write.before.is_none() && write.author.intent == Intent::Aggregate => {
            let how = format!(
                "doubled the bucket's shards, and its write of the new shard minted {tokens} instead of moving them from the old one"
            );
            Some(write.blame(Cause::OldAggregatorClone, how).adding(minted))
        }
        ..=-1 => {
            let how =
                format!("cut a shard by {tokens} to its new share, which no other shard need get");
            Some(write.blame(Cause::SplitLoss, how).removing(-minted))
        }
        _ => None,
    }
}
