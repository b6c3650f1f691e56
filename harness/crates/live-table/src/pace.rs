//! How fast a live table is read. It is told the time, and never sleeps.

use std::num::NonZero;
use std::time::{Duration, Instant};

/// In read capacity units a second.
const SLOWEST: f64 = 1.0;
/// The share of the ceiling that each second without throttling gives back.
const RECOVERY: f64 = 0.01;
/// A unit reads about 8 items, so the segments' pages together take about a second's units.
const ITEMS_PER_PAGE_AND_UNIT: f64 = 2.0;
const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
/// For how long a table may throttle every request.
pub const PATIENCE: Duration = Duration::from_secs(15 * 60);

pub struct Pace {
    ceiling: f64,
    rate: f64,
    /// When the units that have been consumed are paid off.
    paid_at: Instant,
    paused_until: Instant,
    throttled_since: Option<Instant>,
}

impl Pace {
    pub fn new(units_per_second: NonZero<u32>, now: Instant) -> Self {
        let ceiling = f64::from(units_per_second.get());
        Self {
            ceiling,
            rate: ceiling,
            paid_at: now,
            paused_until: now,
            throttled_since: None,
        }
    }

    /// How long the next request must wait.
    pub fn delay(&self, now: Instant) -> Duration {
        (self.paid_at.max(self.paused_until)).saturating_duration_since(now)
    }

    pub fn items_per_page(&self) -> i32 {
        (self.rate * ITEMS_PER_PAGE_AND_UNIT) as i32
    }

    pub fn consumed(&mut self, units: f64, now: Instant) {
        let seconds = units.max(0.0) / self.rate;
        self.paid_at = self.paid_at.max(now) + Duration::from_secs_f64(seconds);
        self.rate = (self.rate + self.ceiling * RECOVERY * seconds).min(self.ceiling);
        self.throttled_since = None;
    }

    /// The table's own clients need the capacity, so the scan gives way.
    pub fn throttled(&mut self, now: Instant) {
        let since = *self.throttled_since.get_or_insert(now);
        // Requests that were in flight together count once.
        if now >= self.paused_until {
            self.rate = (self.rate / 2.0).max(SLOWEST);
            self.paused_until = now + (now - since).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        }
    }

    pub fn is_hopeless(&self, now: Instant) -> bool {
        (self.throttled_since).is_some_and(|since| now - since >= PATIENCE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at_100() -> (Pace, Instant) {
        let start = Instant::now();
        (Pace::new(NonZero::new(100).unwrap(), start), start)
    }

    #[test]
    fn consumed_units_are_waited_for_and_idle_time_is_not_saved_up() {
        let (mut pace, start) = at_100();
        pace.consumed(50.0, start);
        pace.consumed(150.0, start);
        assert_eq!(pace.delay(start), Duration::from_secs(2));
        let later = start + Duration::from_secs(60);
        pace.consumed(100.0, later);
        assert_eq!(pace.delay(later), Duration::from_secs(1));
    }

    #[test]
    fn throttling_halves_the_rate_once_and_it_recovers_to_the_ceiling() {
        let (mut pace, start) = at_100();
        (0..4).for_each(|_| pace.throttled(start));
        pace.consumed(100.0, start);
        assert_eq!(pace.delay(start), Duration::from_secs(2));
        (0..100).for_each(|_| pace.consumed(100.0, start));
        assert_eq!(pace.items_per_page(), 200);
    }

    #[test]
    fn only_unbroken_throttling_is_hopeless() {
        let (mut pace, start) = at_100();
        let (mut now, mut requests) = (start, 0);
        while !pace.is_hopeless(now) {
            pace.throttled(now);
            now += pace.delay(now);
            requests += 1;
        }
        assert!(now - start >= PATIENCE && requests < 60, "{requests}");
        assert_eq!(pace.items_per_page(), 2);
        pace.consumed(1.0, now);
        pace.throttled(now);
        assert!(!pace.is_hopeless(now));
    }
}
