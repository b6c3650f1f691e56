//! The states in which a bucket can be under one definition of a limit.
//!
//! There is more than one only while it is unsure when a quota's period began.

use super::allowances::{Allowance, loaded, reused_name, slow_call};
use super::balance::Balance;
use super::moment::{Between, Moment};
use super::terms::Milli;
use domain::table::bucket::Bucket as Shard;
use domain::table::config::Limit;

/// Beyond this many, states are merged into wider ones.
const MAX_STATES: usize = 8;

#[derive(Debug, Clone)]
pub struct States {
    pub limit: Limit,
    pub balances: Vec<Balance>,
}

impl States {
    fn new(limit: &Limit, balances: Vec<Balance>) -> Self {
        let limit = limit.clone();
        Self { limit, balances }
    }

    pub fn unused(limit: &Limit, at: &Moment) -> Self {
        Self::new(limit, vec![Balance::unused(limit, at)])
    }

    /// Anything from `debt` to full, at any point of a period.
    pub fn unknown(limit: &Limit, debt: Milli, at: &Moment, why: Allowance) -> Self {
        let mut in_use = Balance::between(limit, reused_name::balance(limit, debt, at), at, why);
        in_use.period.passed = Some(Between::exactly(at.clock_ms()));
        in_use.period.window = reused_name::window(limit, at);
        let mut states = Self::unused(limit, at);
        states.absorb(vec![in_use]);
        states
    }

    /// As a bucket's items have it.
    pub fn stored(name: &str, limit: Option<&Limit>, items: &[Shard], at: Moment) -> Option<Self> {
        let stored = Vec::from_iter(items.iter().filter_map(|shard| shard.balance(name)));
        let limit = loaded::limit(name, limit, stored.first()?.terms)?;
        let passed = span(items.iter().filter_map(|shard| shard.refilled_at_ms()));
        let passed = passed.unwrap_or(Between::exactly(at.now_ms));
        let (held, then) = (loaded::balance(&limit, &stored, &at), passed.earliest);
        let mut balance = Balance::between(&limit, held, &at.moved_to(then), Allowance::Loaded);
        balance.period.passed = Some(passed);
        balance.period.window = span(stored.iter().filter_map(|shard| shard.window_start_ms));
        Some(Self::new(&limit, vec![balance]))
    }

    /// The same bucket, once it has been given other terms.
    pub fn under(&self, limit: &Limit, debt: Milli, at: &Moment) -> Self {
        if reused_name::applies(&self.limit, limit) {
            return Self::unknown(limit, debt, at, Allowance::ReusedName);
        }
        let mut states = Self::new(limit, self.balances.clone());
        for balance in &mut states.balances {
            balance.advance(&self.limit, at);
            // Fixes `low` under the old terms.
            balance.lower(0, at);
            balance.advance(limit, at);
        }
        states
    }

    /// What a call at `at` can find, with any period that has ended turned.
    pub fn found(&self, at: &Moment) -> Vec<Balance> {
        let mut found = Vec::new();
        for balance in &self.balances {
            let mut balance = balance.clone();
            balance.advance(&self.limit, at);
            if !self.limit.is_quota() {
                found.push(balance);
                continue;
            }
            let end = balance.period.end(&self.limit);
            let may_have_ended = end.is_none_or(|end| slow_call::may_fall_after(end, at));
            let may_last = end.is_some_and(|end| slow_call::may_fall_before(end, at));
            if may_have_ended {
                let mut next = balance.clone();
                next.turn(&self.limit, at);
                found.push(next);
            }
            if may_last && end.is_some_and(|end| at.first_clock_ms() >= end.earliest) {
                balance.period.outlast(&self.limit, at);
            }
            if may_last && may_have_ended {
                balance.doubts.insert(Allowance::SlowCall);
            }
            found.extend(may_last.then_some(balance));
        }
        found
    }

    /// Applies a write that turns an ended period first. With a doubt, it may not have happened.
    pub fn write(&mut self, at: &Moment, doubt: Option<Allowance>, change: impl Fn(&mut Balance)) {
        let mut found = self.found(at);
        found.iter_mut().for_each(change);
        let Some(why) = doubt else {
            return self.replace(found);
        };
        // Refill is due whether or not it happened, so both ways are brought to one time.
        self.adjust(at, |balance| balance.fall_due(at));
        let were = self.balances.len();
        self.absorb(found);
        if self.balances.len() > were || why != Allowance::WindowOpening {
            for balance in &mut self.balances {
                balance.doubts.insert(why);
            }
        }
    }

    /// A slow pass may have happened.
    pub fn maybe_touch(&mut self, at: &Moment) {
        self.write(at, Some(Allowance::WindowOpening), |b| b.touch(at));
    }

    pub fn maybe_lower(&mut self, amount: Milli, at: &Moment) {
        self.write(at, Some(Allowance::WindowOpening), |b| b.lower(amount, at));
    }

    /// Applies a write that turns no period.
    pub fn adjust(&mut self, at: &Moment, change: impl Fn(&mut Balance)) {
        for balance in &mut self.balances {
            balance.advance(&self.limit, at);
            change(balance);
        }
    }

    /// Keeps the states that account best for an admission, and returns the excess in those.
    pub fn admit(&mut self, amount: Milli, at: &Moment) -> Milli {
        let mut found = self.found(at);
        let excesses: Vec<Milli> = found.iter_mut().map(|b| b.admit(amount, at)).collect();
        let least = excesses.iter().copied().min().unwrap_or(0);
        let best = found.into_iter().zip(excesses).filter(|(_, e)| *e == least);
        self.replace(best.map(|(balance, _)| balance).collect());
        if least > 0 {
            self.doubt_the_window(at);
        }
        least
    }

    /// Takes off tokens that a refusal has shown to be missing.
    pub fn write_off(&mut self, amount: Milli, at: &Moment) {
        self.maybe_lower(amount, at);
        self.doubt_the_window(at);
    }

    /// Whatever caused a breach may have opened a window of its own.
    fn doubt_the_window(&mut self, at: &Moment) {
        for window in self.balances.iter_mut().flat_map(|b| &mut b.period.window) {
            window.latest = window.latest.max(at.clock_ms());
        }
    }

    /// Keeps the states in which a request for `amount` can be refused.
    pub fn note_shortage(&mut self, amount: Milli, at: &Moment) {
        let is_current = |balance: &Balance| balance.period.began.earliest < at.position;
        let (current, turned): (Vec<_>, Vec<_>) = self.found(at).into_iter().partition(is_current);
        // A refusal writes nothing, so it turns no period.
        if turned.iter().any(|balance| balance.low(at) < amount) {
            return;
        }
        let mut short: Vec<_> = current.into_iter().filter(|b| b.low(at) < amount).collect();
        for balance in &mut short {
            balance.note_shortage(amount, at);
        }
        if !short.is_empty() {
            self.replace(short);
        }
    }

    /// Back to full. A session's window ends, and the calendar runs on.
    pub fn reset(&mut self, doubt: Option<Allowance>, at: &Moment) {
        let mut full = Balance::unused(&self.limit, at);
        full.period.began = Between::exactly(at.position);
        full.doubts.extend(doubt);
        if doubt.is_none() {
            self.balances.clear();
        }
        self.adjust(at, |_| {});
        self.absorb(vec![full]);
    }

    fn replace(&mut self, balances: Vec<Balance>) {
        self.balances.clear();
        self.absorb(balances);
    }

    /// Adds states. Those whose periods end together become one.
    pub fn absorb(&mut self, balances: Vec<Balance>) {
        let end = |balance: &Balance| {
            let is_quota = self.limit.is_quota();
            is_quota.then(|| balance.period.end(&self.limit)).flatten()
        };
        for balance in balances {
            let is_crowded = self.balances.len() >= MAX_STATES;
            let new_end = end(&balance);
            let is_alike = |known: &&mut Balance| {
                end(known) == new_end || is_crowded && end(known).is_some() == new_end.is_some()
            };
            match self.balances.iter_mut().rfind(is_alike) {
                Some(known) => known.cover(balance),
                None => self.balances.push(balance),
            }
        }
    }
}

fn span(times: impl Iterator<Item = i64>) -> Option<Between<i64>> {
    // Beyond this a time is not one that zae-limiter wrote, and sums with it would overflow.
    let times = times.map(|ms| Between::exactly(ms.clamp(0, 1 << 48)));
    times.reduce(Between::covering)
}
