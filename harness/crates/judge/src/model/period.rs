//! Which period of a quota a balance belongs to, and when the bucket was last written.

use super::allowances::skew::Leftover;
use super::allowances::{changed_default, window_opening};
use super::moment::{Between, Moment};
use super::terms::Milli;
use domain::table::config::Limit;

/// Its times are by the clocks of the callers who wrote them.
#[derive(Debug, Clone, Default)]
pub struct Period {
    /// When the session's window opened.
    pub window: Option<Between<i64>>,
    /// When refill was last credited. A calendar quota resets at the first edge after that.
    pub passed: Option<Between<i64>>,
    /// Where in the log this period began.
    pub began: Between<usize>,
    pub leftover: Option<Leftover>,
    /// The earliest instant from which the bucket's TTL can count.
    renewed_ms: Option<i64>,
}

impl Period {
    /// None if none has begun.
    pub fn end(&self, limit: &Limit) -> Option<Between<i64>> {
        let window_ms = limit.terms().window_ms;
        let end_after = |ms: i64| match window_ms {
            Some(window_ms) => ms.saturating_add(window_ms),
            None => limit.reset_schedule.next_edge_ms(ms).unwrap_or(i64::MAX),
        };
        let Between { earliest, latest } = window_ms.map_or(self.passed, |_| self.window)?;
        Some(Between::new(end_after(earliest), end_after(latest)))
    }

    /// Rules out the starts by which it would have ended before `at`.
    pub fn outlast(&mut self, limit: &Limit, at: &Moment) {
        match (limit.terms().window_ms, &mut self.window, &mut self.passed) {
            (Some(window_ms), Some(window), _) => {
                window.earliest = window.earliest.max(at.first_clock_ms() - window_ms + 1);
            }
            (None, _, Some(passed)) => passed.earliest = passed.latest,
            _ => {}
        }
    }

    /// Begins the next one, and remembers the `amount` that was left.
    pub fn turn(&mut self, limit: &Limit, amount: Milli, at: &Moment) {
        let end = self.end(limit);
        let (start, end_ms) = (window_opening::start(end, at), end.map(|end| end.latest));
        *self = Self {
            window: limit.reset_after.map(|_| start),
            passed: Some(start),
            began: Between::exactly(at.position),
            leftover: end_ms.map(|end_ms| Leftover { end_ms, amount }),
            renewed_ms: Some(start.earliest),
        };
    }

    /// Whether a debit made at `at` surely came out of this period.
    pub fn has_served(&self, at: &Moment) -> bool {
        let may_be_leftover = self.leftover.is_some_and(|left| left.is_open(at));
        self.began.latest <= at.position && (at.is_telling() || !may_be_leftover)
    }

    /// A write that may have credited refill.
    pub fn note_write(&mut self, at: &Moment) {
        let clock_ms = at.first_clock_ms();
        let passed = self.passed.get_or_insert(Between::exactly(clock_ms));
        passed.latest = passed.latest.max(clock_ms);
        self.renewed_ms = Some(self.renewed_ms.map_or(clock_ms, |ms| ms.min(clock_ms)));
    }

    /// A write that did, and so renewed the bucket's TTL.
    pub fn note_slow_pass(&mut self, at: &Moment) {
        self.renewed_ms = Some(at.clock_ms());
    }

    /// The longest time for which refill can be uncredited, if that is known.
    pub fn uncredited_ms(&self, clock_ms: i64) -> Option<i64> {
        match self.passed {
            None => Some(0),
            Some(_) => self.renewed_ms.map(|ms| (clock_ms - ms).max(0)),
        }
    }

    pub fn may_have_expired(&self, limit: &Limit, now_ms: i64) -> bool {
        // A TTL is stored in whole seconds.
        let age_ms = |renewed_ms: i64| now_ms - renewed_ms + 1000;
        (self.renewed_ms).is_none_or(|ms| age_ms(ms) >= changed_default::ttl_ms(limit, ms))
    }

    pub fn cover(&mut self, other: Self) {
        self.window = either(self.window, other.window, Between::covering);
        self.passed = either(self.passed, other.passed, Between::covering);
        self.leftover = either(self.leftover, other.leftover, Leftover::covering);
        self.began = self.began.covering(other.began);
        self.renewed_ms = self.renewed_ms.min(other.renewed_ms);
    }
}

fn either<T>(one: Option<T>, other: Option<T>, both: fn(T, T) -> T) -> Option<T> {
    one.into_iter().chain(other).reduce(both)
}
