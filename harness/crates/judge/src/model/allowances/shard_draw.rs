//! A request, a debt and a refund each go to one shard.
//!
//! Source: ADR-133, ADR-134; `performance.md`, sharding. A split only moves a quota's shares (ADR-145).
//! Bound: less than a request on each shard, after 12N−4 refusals on N shards. A request that has tried a shard with
//! enough for it is not excused at all.

use crate::model::terms::{Milli, TOKEN};
use domain::action::Acquire;
use domain::history::{History, refusals_that_show_empty};
use domain::table::bucket::{Bucket as Shard, MILLI, WRITE_CAPACITY};
use domain::table::config::Limit;

/// Whether a request fits whichever shard it draws, where the bucket is at most `spent` below `capacity`.
pub fn fits_any_shard(amount: Milli, spent: Milli, capacity: Milli, shards: i64) -> bool {
    shards == 1 || spent <= capacity / Milli::from(shards) - amount
}

/// Whether a shard is enabled, and stores all that a request takes and a write.
pub fn stores_enough(shard: Shard, acquire: &Acquire) -> bool {
    let asked = acquire
        .consume
        .iter()
        .map(|(name, tokens)| (&**name, *tokens));
    !shard.is_disabled()
        && asked.chain([(WRITE_CAPACITY, 1)]).all(|(name, tokens)| {
            (shard.balance(name)).is_some_and(|held| held.tokens >= i64::from(tokens) * MILLI)
        })
}

/// A full shard wastes its refill, so only what fills the emptiest one is sure.
pub fn sure_refill(refill: Milli, debt: Milli, shards: i64) -> Milli {
    let rounding = refill / TOKEN + 1;
    refill - Milli::from(shards) * (rounding + debt)
}

/// A credit goes to one shard, up to its share.
pub fn sure_credit(amount: Milli, debt: Milli, capacity: Milli, shards: i64) -> Milli {
    amount.min(capacity / Milli::from(shards)) - debt
}

/// Each shard is cut to its own share, so a cut can shrink the balance in proportion.
pub fn low_after_change(low: Milli, old_capacity: Milli, capacity: Milli) -> Milli {
    let kept = (capacity as f64 / old_capacity as f64).min(1.0);
    low.min((low as f64 * kept) as Milli)
}

/// A shard that is made after a raise gets the new share.
pub fn high_after_change(high: Milli, old_capacity: Milli, capacity: Milli) -> Milli {
    high + (capacity - old_capacity).max(0)
}

/// Every amount that an account's shards have given or been given is a multiple of this.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Grain(Milli);

impl Grain {
    /// A shard may hold any fraction of a token.
    pub const ANY: Self = Self(1);

    pub fn with(self, amount: Milli) -> Self {
        match amount.abs() {
            0 => self,
            amount => Self(amount).with(self.0 % amount),
        }
    }

    /// The least balance that puts `amount` on one of the shards. A quota's shard that is short is so by a whole grain.
    pub fn enough_for_some_shard(self, limit: Option<&Limit>, amount: Milli, shards: i64) -> Milli {
        let (amount, shards) = (amount.max(TOKEN), Milli::from(shards));
        let steady = limit.filter(|limit| limit.is_quota() && limit.schedule.is_empty());
        match steady.map(|limit| limit.capacity * TOKEN) {
            Some(capacity) if capacity % shards == 0 && self != Self::ANY => {
                let Self(grain) = self.with(amount).with(capacity / shards);
                shards * (amount - grain) + grain
            }
            _ => shards * amount,
        }
    }
}

/// The same request, refused again and again with nothing in between.
#[derive(Debug, Default)]
pub struct Streak {
    last: usize,
    length: i64,
}

impl Streak {
    pub fn extend(&mut self, history: &History, id: usize) {
        let calls = [self.last, id].map(|id| &history.operations[id]);
        let [last, next] = calls.map(|call| (&call.role, &call.intent, call.began_ms));
        let is_repeat = id == self.last + 1 && last == next;
        (self.last, self.length) = (id, if is_repeat { self.length + 1 } else { 1 });
    }

    pub fn has_drawn_all(&self, shards: i64) -> bool {
        shards > 1 && self.length >= refusals_that_show_empty(shards)
    }
}

#[cfg(test)]
mod tests {
    use crate::model::tests::story::*;
    use domain::table::Key;

    fn refused(story: Story, tokens: i64, times: i64) -> Story {
        (0..times).fold(story, |story, _| story.refuse(tokens))
    }

    test_bound!(TooFew, |past| {
        let story = Story::of(entity(), session(10)).admit(1);
        refused(story.split(true).admit(4), 1, 19 + past)
    });

    #[test]
    fn a_split_quota_strands_only_what_its_shares_and_requests_leave_over() {
        let drained = |capacity, tokens, times| {
            let story = Story::of(entity(), session(capacity));
            let story = story.acquire(tokens, admitted()).split(true);
            let story = (1..times).fold(story, |story, _| story.acquire(tokens, admitted()));
            refused(story, tokens, 20).breaches()
        };
        // Each of the two shards can be left with nothing, with half a token, and with 2 tokens.
        for (capacity, tokens, times) in [(16, 4, 4), (15, 1, 14), (20, 4, 4)] {
            assert_eq!(drained(capacity, tokens, times), []);
            let short = drained(capacity, tokens, times - 1);
            assert!(matches!(short[..], [(TooFew, _)]));
        }
    }

    #[test]
    fn a_request_that_has_tried_a_shard_with_enough_is_not_excused() {
        let refused_at = |tokens: i64| {
            let stored = shard(json!({"shard_count": 2, "b_x_tk": tokens, "b_wcu_tk": 1000}));
            let story = Story::of(entity(), rate(12)).admit(7).split(true);
            let mut story = story.act(Intent::Aggregate, stored, returned(json!({})));
            let id = story.begin_acquire(1);
            story.send(id, None, Vec::new());
            let failed = story.last_request();
            (failed.traits, failed.shards) = (
                vec!["write", "bucket"],
                vec![Key::bucket("", "alice", "chat", 0)],
            );
            story.end(id, limited(0)).breaches()
        };
        assert_eq!([999, 1000].map(refused_at), [vec![], vec![(TooFew, 1)]]);
    }

    #[test]
    fn a_credit_to_one_shard_is_sure_only_up_to_its_share() {
        let credited = |spent| {
            let story = Story::of(entity(), rate(12)).admit(12).split(true);
            let story = story.with(json!({"adjust": {"x": -20}}));
            let story = story.acquire(0, admitted()).with(json!({}));
            refused(story.admit(spent), 1, 20).breaches()
        };
        assert_eq!([credited(5), credited(4)], [vec![], vec![(TooFew, 1)]]);
    }
}
