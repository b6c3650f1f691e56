//! One limit of one bucket, under the terms that it should have and those that it may still have.

use super::allowances::missed_stamp::Stamp;
use super::allowances::shard_draw::Grain;
use super::allowances::{Allowance, Doubts};
use super::balance::Balance;
use super::moment::Moment;
use super::states::States;
use super::terms::{self, Deadline, Milli, UNBOUNDED};
use domain::table::config::Limit;

/// Terms that a bucket need not have given up yet.
#[derive(Debug, Clone)]
struct Former {
    states: States,
    until: Deadline,
    why: Allowance,
}

#[derive(Debug, Clone, Default)]
pub struct Account {
    /// None once the limit is gone from config.
    current: Option<States>,
    former: Vec<Former>,
    /// Whether the terms have changed since the bucket was last made or rewritten.
    has_changed: bool,
    /// Where in the log it last gave up other terms.
    settled_at: Option<usize>,
    /// Whether it may have terms that it should have given up by now.
    is_overdue: bool,
    /// All that may have been taken without asking whether it was there.
    pub debt: Milli,
    /// An admitted request has named it, so the bucket has a balance for it.
    pub is_on_bucket: bool,
    /// After a breach the bucket is not where the model has it, so its refusals teach nothing.
    pub is_broken: bool,
    pub grain: Grain,
    pub stamp: Stamp,
}

/// What a request can find in an account.
#[derive(Debug, Clone)]
pub struct Room {
    pub low: Milli,
    pub high: Milli,
    /// The most by which the bucket can be below full.
    pub spent: Milli,
    /// The least that a full bucket holds.
    pub ceiling: Milli,
    pub has_one_clock: bool,
    pub doubts: Doubts,
}

/// How much of an admission was too much.
#[derive(Debug, Clone, Copy, Default)]
pub struct Excess {
    pub on_any_terms: Milli,
    pub on_current_terms: Milli,
}

impl Room {
    /// Of no limit at all.
    fn unlimited() -> Self {
        Self {
            low: UNBOUNDED,
            high: UNBOUNDED,
            spent: 0,
            ceiling: UNBOUNDED,
            has_one_clock: true,
            doubts: Doubts::new(),
        }
    }

    fn of(states: &States, at: &Moment) -> Self {
        let rooms = states.found(at).into_iter().map(|balance| Self {
            low: balance.low(at),
            high: balance.high(),
            spent: balance.ceiling() - balance.low(at),
            ceiling: balance.ceiling(),
            has_one_clock: balance.has_one_clock(at),
            doubts: balance.doubts,
        });
        rooms.reduce(Self::covering).expect("there is a state")
    }

    fn covering(mut self, other: Self) -> Self {
        self.doubts.extend(other.doubts);
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            spent: self.spent.max(other.spent),
            ceiling: self.ceiling.min(other.ceiling),
            has_one_clock: self.has_one_clock && other.has_one_clock,
            doubts: self.doubts,
        }
    }
}

impl Account {
    pub fn new(states: States) -> Self {
        Self {
            current: Some(states),
            ..Self::default()
        }
    }

    pub fn limit(&self) -> Option<&Limit> {
        self.current.as_ref().map(|states| &states.limit)
    }

    pub fn each(&mut self) -> impl Iterator<Item = &mut States> {
        let former = self.former.iter_mut().map(|former| &mut former.states);
        self.current.iter_mut().chain(former)
    }

    /// Whether it is sure that a bucket holds this limit, on the terms that it should.
    pub fn is_settled(&self) -> bool {
        let is_written = |balance: &Balance| balance.period.passed.is_some();
        let is_made = |states: &States| states.balances.iter().all(is_written);
        self.has_one_definition() && self.current.as_ref().is_some_and(is_made)
    }

    pub fn has_one_definition(&self) -> bool {
        !self.has_changed && self.former.is_empty()
    }

    /// Whether it can have had other terms at any time from this place in the log on.
    pub fn has_changed_since(&self, position: usize) -> bool {
        self.has_changed || self.settled_at >= Some(position)
    }

    /// Applies a write that turns no period.
    pub fn adjust(&mut self, at: &Moment, change: impl Fn(&mut Balance)) {
        self.each().for_each(|states| states.adjust(at, &change));
    }

    /// A slow pass may have happened.
    pub fn maybe_touch(&mut self, at: &Moment) {
        self.each().for_each(|states| states.maybe_touch(at));
    }

    /// This much was taken without asking whether it was there, or may have been if there is a doubt.
    pub fn debit(&mut self, amount: Milli, at: &Moment, doubt: Option<Allowance>) {
        (self.debt, self.grain) = (self.debt + amount, self.grain.with(amount));
        let take = |balance: &mut Balance| {
            balance.touch(at);
            balance.lower(amount, at);
            if doubt.is_none() {
                balance.charge(amount, at);
            }
        };
        self.each().for_each(|states| states.write(at, doubt, take));
    }

    /// Whether a resource's or the system's changed limit has yet to reach the bucket.
    pub fn awaits_expiry(&self) -> bool {
        (self.former.iter()).any(|former| former.why == Allowance::ChangedDefault)
    }

    pub fn room(&self, at: &Moment) -> Room {
        let former = self.former.iter().map(|former| {
            let mut room = Room::of(&former.states, at);
            room.doubts.insert(former.why);
            room
        });
        former.fold(self.room_on_current_terms(at), Room::covering)
    }

    /// From the beginning of a call to its end.
    pub fn room_throughout(&self, at: &Moment) -> Room {
        match at.took_ms() {
            0 => self.room(at),
            _ => self.room(at).covering(self.room(&at.moved_to(at.began_ms))),
        }
    }

    pub fn room_on_current_terms(&self, at: &Moment) -> Room {
        (self.current.as_ref()).map_or_else(Room::unlimited, |states| Room::of(states, at))
    }

    pub fn admit(&mut self, amount: Milli, at: &Moment) -> Excess {
        let current = self.current.as_mut();
        let on_current_terms = current.map_or(0, |states| states.admit(amount, at));
        let former = self.former.iter_mut().map(|f| f.states.admit(amount, at));
        Excess {
            on_any_terms: former.fold(on_current_terms, Milli::min),
            on_current_terms,
        }
    }

    /// Whether a call from this place in the log to `at` can have met two periods of a quota.
    pub fn may_turn_between(&self, position: usize, at: &Moment) -> bool {
        let mut found = self.current.iter().flat_map(|states| states.found(at));
        found.any(|b| b.period.leftover.is_some() && b.period.began.latest >= position)
    }

    pub fn write_off_current(&mut self, amount: Milli, at: &Moment) {
        (self.current.iter_mut()).for_each(|states| states.write_off(amount, at));
    }

    /// The earliest place in the log at which its period can have begun.
    pub fn period_began(&self) -> usize {
        let balances = self.current.iter().flat_map(|states| &states.balances);
        let began = balances.map(|balance| balance.period.began.earliest);
        began.min().unwrap_or(0)
    }

    /// The bucket should now have these terms, and may keep its old ones for a time.
    pub fn change(&mut self, limit: Option<&Limit>, until: Deadline, why: Allowance, at: &Moment) {
        match (self.limit(), limit) {
            (None, None) => return,
            (Some(old), Some(new)) if terms::are_alike(old, new) => return,
            _ => {}
        }
        let next = limit.map(|limit| {
            let mut states = self.carried_over(limit, at);
            let is_back = |former: &mut Former| terms::are_alike(&former.states.limit, limit);
            if let Some(former) = self.former.extract_if(.., is_back).next() {
                states = former.states;
            }
            if self.current.is_none() {
                // A manifest that drops a limit also takes it off the bucket.
                states.reset(Some(Allowance::ReusedName), at);
            }
            states
        });
        self.is_on_bucket &= next.is_some();
        let old = std::mem::replace(&mut self.current, next);
        self.former
            .extend(old.map(|states| Former { states, until, why }));
        self.has_changed = true;
        self.grain = Grain::ANY;
    }

    /// A caller with old config may write these terms.
    pub fn allow(&mut self, limit: &Limit, until: Deadline, at: &Moment) {
        let is_alike = |known: &mut States| terms::are_alike(&known.limit, limit);
        if !self.each().any(is_alike) {
            let (states, why) = (self.carried_over(limit, at), Allowance::ConfigCache);
            self.former.push(Former { states, until, why });
            self.has_changed = true;
            self.grain = Grain::ANY;
        }
    }

    fn carried_over(&self, limit: &Limit, at: &Moment) -> States {
        let former = self.former.last().map(|former| &former.states);
        match self.current.as_ref().or(former) {
            Some(states) => states.under(limit, self.debt, at),
            None => States::unknown(limit, self.debt, at, Allowance::ReusedName),
        }
    }

    /// The current terms have been written to every shard.
    pub fn settle(&mut self, at: &Moment) {
        let was_overdue = std::mem::take(&mut self.is_overdue);
        let former = std::mem::take(&mut self.former);
        if std::mem::take(&mut self.has_changed) {
            self.settled_at = Some(at.position);
        }
        let Some(current) = &mut self.current else {
            return;
        };
        for Former { states, .. } in former {
            // As `under` does, so that both count their refill up to one time.
            current.adjust(at, |balance| balance.lower(0, at));
            current.absorb(states.under(&current.limit, self.debt, at).balances);
        }
        if was_overdue {
            let why = Allowance::ChangedDefault;
            current.absorb(States::unknown(&current.limit, self.debt, at, why).balances);
        }
    }

    pub fn drop_expired_terms(&mut self, now_ms: i64, is_sweep: bool) {
        let count = self.former.len();
        self.former.retain(|former| match former.until {
            Deadline::At(ms) => now_ms <= ms,
            Deadline::FirstSweepFrom(ms) => !is_sweep || now_ms < ms,
        });
        self.is_overdue |= self.former.len() < count;
    }

    /// A sweep removed the bucket, or some of its shards. One that came too early changes nothing.
    pub fn note_sweep(&mut self, is_whole: bool, at: &Moment) {
        let has_changed = self.has_changed;
        self.is_on_bucket = false;
        if is_whole {
            self.former.clear();
            (self.has_changed, self.is_overdue) = (false, false);
        }
        let debt = self.debt;
        for states in self.each() {
            let limit = states.limit.clone();
            let has_expired =
                |balance: &Balance| balance.period.may_have_expired(&limit, at.now_ms);
            if has_changed && !is_whole {
                let why = Allowance::ChangedDefault;
                states.absorb(States::unknown(&limit, debt, at, why).balances);
            } else if is_whole && (has_changed || states.balances.iter().any(has_expired)) {
                *states = States::unused(&limit, at);
            }
        }
    }
}
