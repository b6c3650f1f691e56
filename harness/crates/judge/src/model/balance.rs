//! What one limit of one bucket can still give out, as an interval.
//!
//! `low` is an ideal token bucket. `high` is the most that zae-limiter's documented arithmetic can
//! come to. Only the allowances move them apart, but for rounding.

use std::mem::take;

use super::allowances::lazy_refill::FastPath;
use super::allowances::skew::Clocks;
use super::allowances::{Allowance, Doubts, new_rate, new_shards, shard_draw, slow_call};
use super::moment::Moment;
use super::period::Period;
use super::terms::{InForce, Milli, TOKEN, UNBOUNDED};
use domain::table::config::Limit;

#[derive(Debug, Clone, Default)]
pub struct Balance {
    low: Milli,
    high: Milli,
    as_of: AsOf,
    terms: Terms,
    /// The most by which the stored balance can be below zero.
    debt: Milli,
    /// What new shards may still hold above their share.
    burst: Milli,
    fast_path: FastPath,
    clocks: Clocks,
    pub period: Period,
    pub doubts: Doubts,
}

/// Up to when each end of the interval includes its refill.
#[derive(Debug, Clone, Copy, Default)]
struct AsOf {
    /// The latest clock by which refill may have been credited.
    low_clock_ms: i64,
    /// In true time.
    high_ms: i64,
}

#[derive(Debug, Clone, Copy, Default)]
struct Terms {
    /// Of those in force by the clocks that use the bucket.
    least: InForce,
    most: InForce,
    /// What top-ups have added to this period.
    topped_up: Milli,
    is_quota: bool,
    /// If not, it starts full on the terms that are in force when it is made.
    is_made: bool,
}

impl Balance {
    /// Of a bucket that the next acquire will make.
    pub fn unused(limit: &Limit, at: &Moment) -> Self {
        let (mut new, terms) = (Self::default(), InForce::at(limit, at.clock_ms()));
        (new.terms.least, new.terms.most) = (terms, terms);
        (new.low, new.high) = (terms.capacity, terms.capacity);
        (new.as_of.high_ms, new.terms.is_quota) = (at.now_ms, limit.is_quota());
        new
    }

    /// Of a bucket in use, which stored between `low` and `high` at `at`.
    pub fn between(limit: &Limit, [low, high]: [Milli; 2], at: &Moment, why: Allowance) -> Self {
        let mut new = Self::unused(limit, at);
        match limit.is_quota() {
            true => new.terms.topped_up = (high - new.high).max(0),
            false => new.fast_path.stored = high.max(0),
        }
        (new.low, new.high, new.debt) = (low.min(new.low), high, -low.min(0));
        (new.as_of.low_clock_ms, new.terms.is_made) = (at.clock_ms(), true);
        new.doubts.insert(why);
        new
    }

    pub fn is_quota(&self) -> bool {
        self.terms.is_quota
    }

    /// The least that the bucket holds, by the caller's clock.
    pub fn low(&self, at: &Moment) -> Milli {
        let rate = self.terms.least.rate;
        let low = match at.clock_ms() - self.as_of.low_clock_ms {
            ms @ ..0 => self.low - rate.at_most(-ms),
            ms if at.shards == 1 || self.is_quota() => self.low + rate.at_least(ms),
            ms => shard_draw::sure_refill(rate.at_least(ms), self.debt, at.shards).max(self.low),
        };
        low.min(self.ceiling())
    }

    /// The most that one request can be given.
    pub fn high(&self) -> Milli {
        self.high.min(self.highest_ceiling() + self.burst)
    }

    /// The least that a full bucket holds.
    pub fn ceiling(&self) -> Milli {
        self.terms.least.capacity + self.terms.topped_up
    }

    fn highest_ceiling(&self) -> Milli {
        self.terms.most.capacity + self.terms.topped_up
    }

    /// The most that any number of requests can ever be given at once.
    fn bound(&self) -> Milli {
        self.highest_ceiling() + self.fast_path.headroom() + self.burst + self.clocks.headroom
    }

    /// Whether only the caller's clock has had a say in it lately.
    pub fn has_one_clock(&self, at: &Moment) -> bool {
        self.clocks.offsets_ms.len() == 1 && at.clock_ms() >= self.as_of.low_clock_ms
    }

    /// Brings it to `at`, under terms that may have changed.
    pub fn advance(&mut self, limit: &Limit, at: &Moment) {
        let [least, most] = self.clocks.terms(limit, at);
        self.terms.is_quota = limit.is_quota();
        if (least, most) != (self.terms.least, self.terms.most) {
            self.change_terms(least, most, at);
        }
        let elapsed_ms = (at.now_ms - self.as_of.high_ms).max(0);
        self.high += most.rate.at_most(elapsed_ms);
        self.as_of.high_ms += elapsed_ms;
        if !self.is_quota() && elapsed_ms > 0 && self.high >= self.bound() {
            self.clocks = Clocks::default();
        }
        if let Some((refill, overflow)) = self.clocks.meet(at.skew_ms, most) {
            let repaid = overflow.min(-self.high).max(0);
            self.high += refill + repaid;
            self.fast_path.spill(overflow - repaid);
            self.doubts.insert(Allowance::Skew);
        }
        self.cut_to_bound();
    }

    fn change_terms(&mut self, least: InForce, most: InForce, at: &Moment) {
        let (old, debt) = (self.terms, self.debt);
        let lag_ms = (self.period).uncredited_ms(self.as_of.low_clock_ms.max(at.clock_ms()));
        self.high += take(&mut self.fast_path.overflow);
        let low = new_rate::lowest(self.low, debt, [old.least.rate, least.rate], lag_ms);
        let high = new_rate::highest(self.high, debt, [old.most.rate, most.rate]);
        (self.low, self.high) = (low.unwrap_or(self.low), high.unwrap_or(self.high));
        self.doubts.extend(low.or(high).map(|_| Allowance::NewRate));
        if at.shards > 1 {
            self.low = shard_draw::low_after_change(self.low, old.least.capacity, least.capacity);
            self.high = shard_draw::high_after_change(self.high, old.most.capacity, most.capacity);
            self.doubts.insert(Allowance::ShardDraw);
        }
        if !old.is_made {
            self.high = self.high.max(most.capacity);
        }
        if least == most || self.is_quota() {
            // The change sends the next acquire to the slow path, which cuts its shard to its share.
            (self.fast_path.stored, self.burst) = (0, 0);
        }
        if !self.is_quota() {
            self.terms.topped_up = 0;
        }
        (self.terms.least, self.terms.most) = (least, most);
    }

    fn cut_to_bound(&mut self) {
        let cut = (self.high - self.bound()).max(0);
        self.high -= cut;
        self.fast_path.spill(cut);
        if self.high > self.highest_ceiling() && self.fast_path.stored > 0 {
            self.doubts.insert(Allowance::LazyRefill);
        }
    }

    fn credit_low(&mut self, at: &Moment) {
        if at.clock_ms() >= self.as_of.low_clock_ms {
            (self.low, self.as_of.low_clock_ms) = (self.low(at), at.clock_ms());
        }
        self.low = self.low.min(self.ceiling());
    }

    /// Counts the refill that an unsplit rate limit is owed, though nothing may have credited it.
    pub fn fall_due(&mut self, at: &Moment) {
        if at.knows_the_limit && at.shards == 1 && !self.is_quota() {
            self.credit_low(at);
        }
    }

    /// Refill may be credited now.
    pub fn touch(&mut self, at: &Moment) {
        if at.shards == 1 || self.low > self.ceiling() {
            self.credit_low(at);
        }
        if !self.is_quota() {
            let credited = if at.shards == 1 { self.high } else { UNBOUNDED };
            self.fast_path.credit(credited, self.terms.most.capacity);
        }
        self.terms.is_made = true;
        self.period.note_write(at);
    }

    /// Takes what a hard limit admitted. Returns how much of it the limit did not have.
    pub fn admit(&mut self, amount: Milli, at: &Moment) -> Milli {
        self.credit_low(at);
        let leftover = self.period.leftover.as_mut();
        if !at.is_telling() && leftover.is_some_and(|left| left.take(amount, at)) {
            self.low -= amount;
            self.doubts.insert(Allowance::Skew);
            return 0;
        }
        let has_one_clock = self.clocks.offsets_ms.len() == 1;
        let is_slow_pass = at.is_slow_path || self.fast_path.stored < amount;
        if at.is_telling() && (self.is_quota() || is_slow_pass && has_one_clock) {
            (self.high, self.fast_path) = (self.high(), FastPath::default());
        }
        if at.is_telling() && !self.is_quota() && is_slow_pass {
            self.period.note_slow_pass(at);
        }
        let room = self.high();
        let excess = (amount - room).clamp(0, amount.max(TOKEN));
        self.touch(at);
        if at.is_telling() && excess == 0 && at.clock_ms() >= self.as_of.low_clock_ms {
            (self.low, self.debt) = (self.low.max(amount), 0);
        }
        self.low -= amount;
        self.high -= amount.min(room.max(0));
        if at.shards == 1 {
            self.fast_path.stored -= amount;
        }
        if at.took_ms() > 0 && !self.is_quota() {
            self.low -= slow_call::drift(self.terms.least.rate, self.low.max(0), at);
            self.high += slow_call::drift(self.terms.most.rate, amount, at);
            self.doubts.insert(Allowance::SlowCall);
        }
        self.burst = self.burst.min(self.high.max(0));
        self.forget_what_is_settled();
        excess
    }

    /// A request for `amount` was refused, and nothing else can account for that.
    pub fn note_shortage(&mut self, amount: Milli, at: &Moment) {
        if amount <= self.ceiling() && (self.is_quota() || self.has_one_clock(at)) {
            self.high = self.high.min(amount - 1);
            self.forget_what_is_settled();
        }
    }

    fn forget_what_is_settled(&mut self) {
        if self.high < self.terms.least.capacity {
            self.fast_path.narrow_to(self.high);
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
        self.high += take(&mut self.fast_path.overflow) - amount;
        self.fast_path.stored -= amount;
        self.cut_to_bound();
        self.high = self.high.min(before);
    }

    /// This much may have come back.
    pub fn raise(&mut self, amount: Milli) {
        if !self.is_quota() {
            self.fast_path.refund(amount, self.terms.most.capacity);
        }
        self.high = (self.high + amount).min(self.bound());
    }

    /// A lease that has just `taken` some gives this much back.
    pub fn refund(&mut self, amount: Milli, taken: Milli, at: &Moment) {
        if at.shards == 1 || amount <= taken {
            return self.restore(amount, at);
        }
        self.restore(taken, at);
        let sure = shard_draw::sure_credit(amount, self.debt, self.terms.least.capacity, at.shards);
        self.low = self.low.max(sure);
        self.doubts.insert(Allowance::ShardDraw);
    }

    /// This much has come back, as far as there was room.
    fn restore(&mut self, amount: Milli, at: &Moment) {
        self.credit_low(at);
        self.low = (self.low + amount).min(self.ceiling());
    }

    /// The shards were doubled. `at` has the count from before.
    pub fn double(&mut self, is_by_a_refused_request: bool, at: &Moment) {
        self.credit_low(at);
        self.high = self.high.max(0);
        self.doubts.insert(Allowance::ShardDraw);
        if !self.is_quota() {
            let burst = new_shards::burst(self.terms.most.capacity, is_by_a_refused_request);
            (self.burst, self.high) = (self.burst + burst, self.high + burst);
            self.fast_path.stored = self.terms.most.capacity;
            self.doubts.insert(Allowance::NewShards);
        }
    }

    /// A quota's new period begins.
    pub fn turn(&mut self, limit: &Limit, at: &Moment) {
        self.period.turn(limit, self.high, at);
        self.clocks.offsets_ms = [at.skew_ms].into();
        (self.low, self.high) = (self.terms.least.capacity, self.terms.most.capacity);
        (self.fast_path.overflow, self.debt, self.terms.topped_up) = (0, 0, 0);
        self.doubts.clear();
    }

    /// A reset or a top-up moves the time of refill on by a millisecond, as its lock.
    pub fn lose_an_instant(&mut self, at: &Moment) {
        if !self.is_quota() {
            self.credit_low(at);
            self.as_of.low_clock_ms += 1;
        }
    }

    /// A quota gains it all. A rate limit gains what it has room for, in whole tokens on each shard.
    pub fn top_up(&mut self, amount: Milli, at: &Moment) {
        let (was_made, mut unfilled) = (self.terms.is_made, 0);
        self.touch(at);
        if self.is_quota() {
            self.terms.topped_up += amount;
        } else {
            (self.terms.is_made, unfilled) = (was_made, (TOKEN - 1) * Milli::from(at.shards));
        }
        self.raise(amount);
        let room = self.ceiling() - unfilled - self.low(at);
        self.restore(amount.min(room).max(0), at);
    }

    /// Widens it to cover `other` too.
    pub fn cover(&mut self, other: Self) {
        (self.low, self.high) = (self.low.min(other.low), self.high.max(other.high));
        self.as_of.low_clock_ms = self.as_of.low_clock_ms.max(other.as_of.low_clock_ms);
        self.as_of.high_ms = self.as_of.high_ms.min(other.as_of.high_ms);
        self.terms.least = self.terms.least.greater(other.terms.least);
        self.terms.most = self.terms.most.lesser(other.terms.most);
        self.terms.topped_up = self.terms.topped_up.max(other.terms.topped_up);
        self.terms.is_made &= other.terms.is_made;
        (self.debt, self.burst) = (self.debt.max(other.debt), self.burst.max(other.burst));
        self.fast_path.cover(other.fast_path);
        self.clocks.cover(other.clocks);
        self.period.cover(other.period);
        self.doubts.extend(other.doubts);
    }
}
