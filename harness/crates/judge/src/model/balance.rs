//! What one limit of one bucket can still give out, as an interval.
//!
//! `low` is an ideal token bucket. `high` is the most that zae-limiter's documented arithmetic can
//! come to. With nothing in doubt they are equal, but for rounding.

use std::collections::BTreeSet;

use super::allowance::{Allowance, Doubts};
use super::period::Period;
use super::terms::{InForce, Milli, TOKEN, UNBOUNDED};
use domain::table::config::Limit;

/// When, and in what circumstances, something happens to a bucket.
#[derive(Debug, Clone, Copy)]
pub struct Moment {
    pub began_ms: i64,
    pub now_ms: i64,
    pub skew_ms: i64,
    /// In the history's log.
    pub position: usize,
    pub shards: i64,
    /// No other call overlaps it, it meets no fault, and it takes no time.
    pub is_calm: bool,
    /// The caller has turned the fast path off.
    pub is_slow_path: bool,
}

impl Moment {
    pub fn clock_ms(&self) -> i64 {
        self.now_ms + self.skew_ms
    }

    pub fn first_clock_ms(&self) -> i64 {
        self.began_ms + self.skew_ms
    }

    /// Whether what the caller saw tells of the whole bucket.
    pub fn is_telling(&self) -> bool {
        self.is_calm && self.shards == 1
    }

    pub fn later(self, ms: i64) -> Self {
        let now_ms = self.now_ms.saturating_add(ms);
        Self {
            began_ms: now_ms,
            now_ms,
            ..self
        }
    }
}

#[derive(Debug, Clone)]
pub struct Balance {
    /// As of `low_clock_ms`, the latest clock by which refill may have been credited.
    low: Milli,
    low_clock_ms: i64,
    /// As of `high_ms`, which is true time.
    high: Milli,
    high_ms: i64,
    /// The most that the fast path can spend before refill is credited.
    stored: Milli,
    /// Refill that `high` had no room for. It is still uncredited, so it can absorb a debt.
    overflow: Milli,
    /// The most by which the stored balance can be below zero.
    debt: Milli,
    /// What shards may still hold above their share, since the bucket was split.
    burst: Milli,
    /// What top-ups have added to this period.
    topped_up: Milli,
    /// The offsets of the clocks that have used it since it was last full, and the refill between them.
    skews: BTreeSet<i64>,
    between_clocks: Milli,
    /// The terms in force by those clocks.
    least: InForce,
    most: InForce,
    is_quota: bool,
    /// If so, it starts full on the terms that are in force when it is made.
    may_be_unmade: bool,
    pub period: Period,
    pub doubts: Doubts,
}

impl Balance {
    /// Of a bucket that the next acquire will make.
    pub fn unused(limit: &Limit, at: &Moment) -> Self {
        let terms = InForce::at(limit, at.clock_ms());
        Self {
            low: terms.capacity,
            low_clock_ms: 0,
            high: terms.capacity,
            high_ms: at.now_ms,
            stored: 0,
            overflow: 0,
            debt: 0,
            burst: 0,
            topped_up: 0,
            skews: BTreeSet::new(),
            between_clocks: 0,
            least: terms,
            most: terms,
            is_quota: limit.is_quota(),
            may_be_unmade: true,
            period: Period::default(),
            doubts: Doubts::new(),
        }
    }

    /// Of a bucket in use, which stored between `low` and `high` at `at`.
    pub fn between(limit: &Limit, low: Milli, high: Milli, at: &Moment, why: Allowance) -> Self {
        let unused = Self::unused(limit, at);
        let is_quota = limit.is_quota();
        Self {
            low: low.min(unused.low),
            low_clock_ms: at.clock_ms(),
            high,
            stored: if is_quota { 0 } else { high.max(0) },
            debt: -low.min(0),
            topped_up: if is_quota { high - unused.high } else { 0 }.max(0),
            may_be_unmade: false,
            doubts: [why].into(),
            ..unused
        }
    }

    /// The least that the bucket holds, by the caller's clock.
    pub fn low(&self, at: &Moment) -> Milli {
        let (elapsed_ms, rate) = (at.clock_ms() - self.low_clock_ms, self.least.rate);
        let low = if elapsed_ms < 0 {
            self.low - rate.at_most(-elapsed_ms)
        } else if at.shards == 1 || self.is_quota {
            self.low + rate.at_least(elapsed_ms)
        } else {
            // A full shard wastes its refill, so only what fills the emptiest one is sure.
            let refill = rate.at_least(elapsed_ms);
            let rounding = refill / TOKEN * Milli::from(at.shards) + Milli::from(at.shards);
            (self.low).max(refill - rounding - Milli::from(at.shards) * self.debt)
        };
        low.min(self.ceiling())
    }

    /// The most that one request can be given.
    pub fn high(&self) -> Milli {
        (self.high).min(self.most.capacity + self.topped_up + self.burst)
    }

    /// The most that any number of requests can be given at once.
    pub fn total(&self) -> Milli {
        self.high
    }

    /// What a full bucket holds.
    pub fn ceiling(&self) -> Milli {
        self.least.capacity + self.topped_up
    }

    /// Whether only the caller's clock has had a say in it lately.
    pub fn has_one_clock(&self, at: &Moment) -> bool {
        self.skews.len() == 1 && at.clock_ms() >= self.low_clock_ms
    }

    /// Brings it to `at`, under terms that may have changed.
    pub fn advance(&mut self, limit: &Limit, at: &Moment) {
        let own = InForce::at(limit, at.clock_ms());
        let clocks = self.skews.iter().map(|skew_ms| at.now_ms + skew_ms);
        let others = clocks.chain([at.first_clock_ms()]);
        let (least, most) = others
            .filter(|clock_ms| *clock_ms != at.clock_ms())
            .map(|clock_ms| InForce::at(limit, clock_ms))
            .fold((own, own), |(least, most), terms| {
                (least.lesser(terms), most.greater(terms))
            });
        self.is_quota = limit.is_quota();
        if (least, most) != (self.least, self.most) {
            self.change_terms(least, most, at);
        }
        let elapsed_ms = (at.now_ms - self.high_ms).max(0);
        self.high += self.most.rate.at_most(elapsed_ms);
        self.high_ms += elapsed_ms;
        if !self.is_quota && elapsed_ms > 0 && self.high >= self.bound() {
            self.skews.clear();
            self.between_clocks = 0;
        }
        self.meet_clock(at.skew_ms);
        self.cut_to_bound();
    }

    fn change_terms(&mut self, least: InForce, most: InForce, at: &Moment) {
        let rescale = |amount: Milli, ratio: f64| (amount + self.debt).max(0) as f64 * ratio;
        let slower = least.rate.per_ms() / self.least.rate.per_ms();
        if slower < 1.0 {
            let uncredited_ms = self
                .period
                .uncredited_ms(self.low_clock_ms.max(at.clock_ms()));
            let lost = |ms| self.least.rate.at_most(ms) - least.rate.at_least(ms);
            let by_time = self.low - uncredited_ms.map_or(UNBOUNDED, lost);
            self.low = (self.low.min(rescale(self.low, slower) as Milli - self.debt)).max(by_time);
            self.doubts.insert(Allowance::NewRate);
        }
        self.high += std::mem::take(&mut self.overflow);
        let faster = most.rate.per_ms() / self.most.rate.per_ms();
        if faster.is_infinite() {
            self.high = UNBOUNDED;
        } else if faster > 1.0 {
            let rescaled = rescale(self.high, faster).ceil().min(UNBOUNDED as f64);
            self.high = self.high.max(rescaled as Milli - self.debt);
        }
        if faster > 1.0 {
            self.doubts.insert(Allowance::NewRate);
        }
        if at.shards > 1 {
            // Each shard is cut to its own share, and one that is made later gets the new share.
            let kept = (least.capacity as f64 / self.least.capacity as f64).min(1.0);
            self.low = self.low.min((self.low as f64 * kept) as Milli);
            self.high += (most.capacity - self.most.capacity).max(0);
            self.doubts.insert(Allowance::ShardDraw);
        }
        if self.may_be_unmade {
            self.high = self.high.max(most.capacity);
        }
        if least == most || self.is_quota {
            // The change sends the next acquire to the slow path, which cuts its shard to its share.
            (self.stored, self.burst) = (0, 0);
        }
        if !self.is_quota {
            self.topped_up = 0;
        }
        (self.least, self.most) = (least, most);
    }

    /// The refill between two clocks can be credited once, and a bucket holds only so much of it.
    fn meet_clock(&mut self, skew_ms: i64) {
        let gaps = self.skews.iter().map(|known| (known - skew_ms).abs());
        if let Some(gap_ms @ 1..) = gaps.min() {
            let refill = self.most.rate.at_most(gap_ms).min(self.most.capacity);
            self.between_clocks += refill;
            self.high += refill;
            self.doubts.insert(Allowance::Skew);
        }
        self.skews.insert(skew_ms);
    }

    fn bound(&self) -> Milli {
        self.most.capacity + self.topped_up + self.stored.max(0) + self.burst + self.between_clocks
    }

    fn cut_to_bound(&mut self) {
        let cut = (self.high - self.bound()).max(0);
        self.high -= cut;
        self.overflow = (self.overflow + cut).min(UNBOUNDED);
        if self.high > self.most.capacity + self.topped_up && self.stored > 0 {
            self.doubts.insert(Allowance::LazyRefill);
        }
    }

    fn credit_low(&mut self, at: &Moment) {
        if at.clock_ms() >= self.low_clock_ms {
            (self.low, self.low_clock_ms) = (self.low(at), at.clock_ms());
        }
        self.low = self.low.min(self.ceiling());
    }

    /// Refill may be credited now.
    pub fn touch(&mut self, at: &Moment) {
        if at.shards == 1 || self.low > self.ceiling() {
            self.credit_low(at);
        }
        if !self.is_quota {
            let credited = if at.shards == 1 { self.high } else { UNBOUNDED };
            self.stored = self.stored.max(credited.min(self.most.capacity));
        }
        self.may_be_unmade = false;
        self.period.note_write(at);
    }

    /// Takes what a hard limit admitted. Returns how much of it the limit did not have.
    pub fn admit(&mut self, amount: Milli, at: &Moment) -> Milli {
        self.credit_low(at);
        let took_ms = at.now_ms - at.began_ms;
        if !at.is_telling() && self.period.take_from_previous(amount, at) {
            self.low -= amount;
            self.doubts.insert(Allowance::Skew);
            return 0;
        }
        let has_one_clock = self.skews.len() == 1;
        let is_slow_pass = at.is_slow_path || self.stored < amount;
        if at.is_telling() && (self.is_quota || is_slow_pass && has_one_clock) {
            (self.high, self.stored, self.overflow) = (self.high(), 0, 0);
        }
        if at.is_telling() && !self.is_quota && is_slow_pass {
            self.period.note_slow_pass(at);
        }
        let room = self.high();
        let excess = match amount - room {
            ..=0 => 0,
            short => short.min(amount.max(TOKEN)),
        };
        self.touch(at);
        if at.is_telling() && excess == 0 && at.clock_ms() >= self.low_clock_ms {
            (self.low, self.debt) = (self.low.max(amount), 0);
        }
        self.low -= amount;
        self.high -= amount.min(room.max(0));
        if at.shards == 1 {
            self.stored -= amount;
        }
        if took_ms > 0 && !self.is_quota {
            self.low -= self.least.rate.at_most(took_ms).min(self.low.max(0));
            self.high += self.most.rate.at_most(took_ms).min(amount);
            self.doubts.insert(Allowance::SlowCall);
        }
        self.burst = self.burst.min(self.high.max(0));
        self.forget_what_is_settled();
        excess
    }

    /// A request for `amount` was refused, and nothing else can account for that.
    pub fn note_shortage(&mut self, amount: Milli, at: &Moment) {
        if amount <= self.ceiling() && (self.is_quota || self.has_one_clock(at)) {
            self.high = self.high.min(amount - 1);
            self.forget_what_is_settled();
        }
    }

    fn forget_what_is_settled(&mut self) {
        if self.high < self.least.capacity {
            self.overflow = 0;
            self.stored = self.stored.min(self.high);
        }
        if self.high - self.low < TOKEN / 10 {
            self.doubts.clear();
        }
    }

    /// This much may be gone, even if that leaves a debt.
    pub fn lower(&mut self, amount: Milli, at: &Moment) {
        self.credit_low(at);
        self.low -= amount;
        self.debt += amount;
    }

    /// This much is gone, even if that leaves a debt.
    pub fn charge(&mut self, amount: Milli, at: &Moment) {
        if at.shards > 1 {
            self.doubts.insert(Allowance::ShardDraw);
            return;
        }
        let before = self.high;
        self.high += std::mem::take(&mut self.overflow) - amount;
        self.stored -= amount;
        self.cut_to_bound();
        self.high = self.high.min(before);
    }

    /// This much may have come back.
    pub fn raise(&mut self, amount: Milli) {
        if !self.is_quota {
            self.stored = (self.stored + amount).min(self.most.capacity);
        }
        self.high = (self.high + amount).min(self.bound());
    }

    /// A lease that has just `taken` some gives this much back. Only its own shard gets it, up to its share.
    pub fn refund(&mut self, amount: Milli, taken: Milli, at: &Moment) {
        if at.shards == 1 || amount <= taken {
            return self.restore(amount, at);
        }
        self.restore(taken, at);
        let share = self.least.capacity / Milli::from(at.shards);
        self.low = self.low.max(amount.min(share) - self.debt);
        self.doubts.insert(Allowance::ShardDraw);
    }

    /// This much has come back, as far as there was room.
    fn restore(&mut self, amount: Milli, at: &Moment) {
        self.credit_low(at);
        self.low = (self.low + amount).min(self.ceiling());
    }

    /// The shards were doubled. `at` has the count from before.
    pub fn double(&mut self, at: &Moment) {
        self.credit_low(at);
        self.high = self.high.max(0);
        self.doubts.insert(Allowance::ShardDraw);
        if !self.is_quota {
            self.stored = self.most.capacity;
            self.burst += self.most.capacity / 2;
            self.high += self.most.capacity / 2;
            self.doubts.insert(Allowance::NewShards);
        }
    }

    /// A quota's new period begins.
    pub fn fill(&mut self, at: &Moment) {
        self.skews = [at.skew_ms].into();
        (self.low, self.high) = (self.least.capacity, self.most.capacity);
        (self.overflow, self.debt, self.topped_up) = (0, 0, 0);
        self.doubts.clear();
    }

    /// A reset or a top-up moves the time of refill on by a millisecond, as its lock.
    pub fn lose_an_instant(&mut self, at: &Moment) {
        if !self.is_quota {
            self.credit_low(at);
            self.low_clock_ms += 1;
        }
    }

    /// A quota gains it all. A rate limit gains what it has room for.
    pub fn top_up(&mut self, amount: Milli, at: &Moment) {
        let may_be_unmade = self.may_be_unmade;
        self.touch(at);
        if self.is_quota {
            self.topped_up += amount;
        } else {
            self.may_be_unmade = may_be_unmade;
        }
        self.raise(amount);
        // A rate limit's shards are each given whole tokens.
        let unfilled = if self.is_quota {
            0
        } else {
            (TOKEN - 1) * Milli::from(at.shards)
        };
        let room = self.ceiling() - unfilled - self.low(at);
        self.restore(amount.min(room).max(0), at);
    }

    /// Widens it to cover `other` too.
    pub fn cover(&mut self, other: Self) {
        self.low = self.low.min(other.low);
        self.low_clock_ms = self.low_clock_ms.max(other.low_clock_ms);
        self.high = self.high.max(other.high);
        self.high_ms = self.high_ms.min(other.high_ms);
        self.stored = self.stored.max(other.stored);
        self.overflow = self.overflow.max(other.overflow);
        self.debt = self.debt.max(other.debt);
        self.burst = self.burst.max(other.burst);
        self.topped_up = self.topped_up.max(other.topped_up);
        self.between_clocks = self.between_clocks.max(other.between_clocks);
        self.least = self.least.greater(other.least);
        self.most = self.most.lesser(other.most);
        self.may_be_unmade |= other.may_be_unmade;
        self.skews.extend(other.skews);
        self.doubts.extend(other.doubts);
        self.period.cover(other.period);
    }
}
