//! Which period of a quota a balance belongs to, and when the bucket was last written.

use super::balance::Moment;
use super::terms::{self, Milli};
use domain::table::config::Limit;

/// Something that is known only to lie between two values.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Between<T> {
    pub earliest: T,
    pub latest: T,
}

impl<T: Copy + Ord> Between<T> {
    pub fn exactly(value: T) -> Self {
        Self {
            earliest: value,
            latest: value,
        }
    }

    fn covering(self, other: Self) -> Self {
        Self {
            earliest: self.earliest.min(other.earliest),
            latest: self.latest.max(other.latest),
        }
    }
}

/// What was left of the period before.
#[derive(Debug, Clone, Copy)]
struct Leftover {
    end_ms: i64,
    amount: Milli,
}

/// Its times are by the clocks of the callers who wrote them.
#[derive(Debug, Clone, Default)]
pub struct Period {
    /// When the session's window opened.
    pub window: Option<Between<i64>>,
    /// When refill was last credited. A calendar quota resets at the first edge after that.
    pub passed: Option<Between<i64>>,
    /// Where in the log this period began.
    pub began: Between<usize>,
    /// The earliest instant from which the bucket's TTL can count.
    renewed_ms: Option<i64>,
    previous: Option<Leftover>,
}

impl Period {
    /// None if none has begun.
    pub fn end(&self, limit: &Limit) -> Option<Between<i64>> {
        let window_ms = limit.terms().window_ms;
        let end_after = |ms: i64| match window_ms {
            Some(window_ms) => ms.saturating_add(window_ms),
            None => limit.reset_schedule.next_edge_ms(ms).unwrap_or(i64::MAX),
        };
        let start = window_ms.map_or(self.passed, |_| self.window)?;
        Some(Between {
            earliest: end_after(start.earliest),
            latest: end_after(start.latest),
        })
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

    /// Begins the next one, and remembers what was `left`.
    pub fn turn(&mut self, limit: &Limit, left: Milli, at: &Moment) {
        let end = self.end(limit);
        let first_ms = at.first_clock_ms();
        let start = Between {
            earliest: end.map_or(first_ms, |end| end.earliest.max(first_ms)),
            latest: at.clock_ms(),
        };
        *self = Self {
            window: limit.reset_after.map(|_| start),
            passed: Some(start),
            began: Between::exactly(at.position),
            renewed_ms: Some(start.earliest),
            previous: end.map(|end| Leftover {
                end_ms: end.latest,
                amount: left,
            }),
        };
    }

    /// A call that began before the turn, or drew a shard that has not turned, spends the old period.
    pub fn take_from_previous(&mut self, amount: Milli, at: &Moment) -> bool {
        let fits =
            |left: &&mut Leftover| at.first_clock_ms() < left.end_ms && amount <= left.amount;
        let left = self.previous.as_mut().filter(fits);
        left.map(|left| left.amount -= amount).is_some()
    }

    pub fn may_serve_previous(&self, at: &Moment) -> bool {
        (self.previous).is_some_and(|left| at.first_clock_ms() < left.end_ms)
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
        (self.renewed_ms).is_none_or(|ms| age_ms(ms) >= terms::ttl_ms(limit, ms))
    }

    pub fn cover(&mut self, other: Self) {
        let both = |one: Option<Between<i64>>, other: Option<Between<i64>>| {
            one.into_iter().chain(other).reduce(Between::covering)
        };
        self.window = both(self.window, other.window);
        self.passed = both(self.passed, other.passed);
        self.began = self.began.covering(other.began);
        self.renewed_ms = self.renewed_ms.min(other.renewed_ms);
        let leftovers = self.previous.into_iter().chain(other.previous);
        self.previous = leftovers.reduce(|one, other| Leftover {
            end_ms: one.end_ms.max(other.end_ms),
            amount: one.amount.max(other.amount),
        });
    }
}
