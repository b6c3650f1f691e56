//! Each client refills and resets by its own clock.
//!
//! Source: `guide/session-quotas.md`; `operations/rate-limits.md`.
//! Bound: the refill between two clocks, until the bucket is full. Beyond a capacity it only absorbs a debt, for a clock that is ahead.
//! At a reset, what was left before it.

use std::collections::BTreeSet;

use crate::model::moment::Moment;
use crate::model::terms::{InForce, Milli};
use domain::table::config::Limit;

/// Those that have used a bucket since it was last full.
#[derive(Debug, Clone, Default)]
pub struct Clocks {
    pub offsets_ms: BTreeSet<i64>,
    /// The refill between them, which can lift the balance above its capacity.
    pub headroom: Milli,
}

impl Clocks {
    /// The least and the most that is in force by any of them, or during the call.
    pub fn terms(&self, limit: &Limit, at: &Moment) -> [InForce; 2] {
        let now = InForce::at(limit, at.clock_ms());
        let others = self
            .offsets_ms
            .iter()
            .map(|offset_ms| at.now_ms + offset_ms);
        let others = others.chain([at.first_clock_ms()]);
        (others.filter(|clock_ms| *clock_ms != at.clock_ms()))
            .map(|clock_ms| InForce::at(limit, clock_ms))
            .fold([now; 2], |[least, most], terms| {
                [least.lesser(terms), most.greater(terms)]
            })
    }

    /// For a clock that is new among others, the refill that it can credit once more. If it is ahead, also the rest, which there is no room for.
    pub fn meet(&mut self, offset_ms: i64, terms: InForce) -> Option<(Milli, Milli)> {
        let gaps = self.offsets_ms.iter().map(|met| (met - offset_ms).abs());
        let gap_ms = gaps.min().filter(|gap_ms| *gap_ms > 0);
        let is_ahead = self.offsets_ms.last() < Some(&offset_ms);
        self.offsets_ms.insert(offset_ms);
        let due = terms.rate.at_most(gap_ms?);
        let refill = due.min(terms.capacity);
        self.headroom += refill;
        Some((refill, if is_ahead { due - refill } else { 0 }))
    }

    pub fn cover(&mut self, other: Self) {
        self.headroom = self.headroom.max(other.headroom);
        self.offsets_ms.extend(other.offsets_ms);
    }
}

/// What was left of a quota's last period.
#[derive(Debug, Clone, Copy)]
pub struct Leftover {
    pub end_ms: i64,
    pub amount: Milli,
}

impl Leftover {
    pub fn is_open(self, at: &Moment) -> bool {
        at.first_clock_ms() < self.end_ms
    }

    /// A call that began before the reset, or drew a shard that has not reset, spends it.
    pub fn take(&mut self, amount: Milli, at: &Moment) -> bool {
        let fits = self.is_open(at) && amount <= self.amount;
        self.amount -= if fits { amount } else { 0 };
        fits
    }

    pub fn covering(self, other: Self) -> Self {
        Self {
            end_ms: self.end_ms.max(other.end_ms),
            amount: self.amount.max(other.amount),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::model::tests::story::*;

    fn ahead() -> Story {
        ten().admit(10).by("ahead", "0.17.0", HOUR)
    }

    test_bound!(Rate, |past| ahead().admit(10 + past));

    mod with_a_debt {
        use super::*;

        // The fast path leaves a debt of 8, and the other clock is 65 tokens ahead.
        test_bound!(Rate, |past| {
            let story = Story::of(entity(), rate(60)).admit(50);
            let story = story.by("ahead", "0.17.0", 65 * SECOND);
            let story = story.with(json!({"adjust": {"x": 17}})).admit(1);
            story.with(json!({})).admit(57 + past)
        });
    }

    mod with_an_earlier_debt {
        use super::*;

        test_bound!(Rate, |past| {
            let story = ten().with(json!({"adjust": {"x": 13}})).admit(1);
            let story = story.with(json!({})).by("ahead", "0.17.0", HOUR);
            story.admit(10 + past)
        });
    }

    #[test]
    fn a_clock_that_is_behind_absorbs_no_debt() {
        let story = ten().admit(1).by("behind", "0.17.0", -HOUR);
        let story = story.with(json!({"adjust": {"x": 100}})).admit(1);
        assert_eq!(story.with(json!({})).admit(1).breaches(), [(Rate, 1)]);
    }

    #[test]
    fn it_ends_once_the_bucket_is_full() {
        let story = ahead().admit(10).by("app", "0.17.0", 0);
        assert_eq!(story.wait(2 * HOUR).admit(11).breaches(), [(Rate, 1)]);
    }
}
