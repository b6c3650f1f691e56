//! What a limit's definition comes to at one instant.

use domain::table::bucket;
use domain::table::config::Limit;
use domain::table::schedule::Entry;

/// Thousandths of a token, as zae-limiter counts.
pub type Milli = i128;

pub const TOKEN: Milli = bucket::MILLI as Milli;
/// Far above any balance, and low enough to add to.
pub const UNBOUNDED: Milli = 1 << 90;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rate {
    amount: Milli,
    period_ms: i128,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct InForce {
    pub capacity: Milli,
    pub rate: Rate,
}

/// When a bucket must have given up terms that it may still have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Deadline {
    At(i64),
    /// DynamoDB deletes an expired item when it gets to it.
    FirstSweepFrom(i64),
}

impl Rate {
    pub fn at_least(self, ms: i64) -> Milli {
        (self.amount * i128::from(ms) / self.period_ms).min(UNBOUNDED)
    }

    pub fn at_most(self, ms: i64) -> Milli {
        ((self.amount * i128::from(ms) + self.period_ms - 1) / self.period_ms).min(UNBOUNDED)
    }

    pub fn per_ms(self) -> f64 {
        self.amount as f64 / self.period_ms as f64
    }
}

impl InForce {
    /// The first entry of the schedule that matches decides.
    pub fn at(limit: &Limit, clock_ms: i64) -> Self {
        let mut entries = limit.schedule.entries.iter();
        Self::of_entry(limit, entries.find(|entry| entry.when.matches_at(clock_ms)))
    }

    pub fn of_entry(limit: &Limit, entry: Option<&Entry>) -> Self {
        let scale = entry.and_then(|entry| entry.scale_milli).unwrap_or(TOKEN);
        let capacity = entry.and_then(|entry| entry.capacity);
        let amount = entry.and_then(|entry| entry.refill_amount);
        let period = entry.and_then(|entry| entry.refill_period);
        Self {
            capacity: capacity.unwrap_or(limit.capacity) * scale,
            rate: Rate {
                amount: amount.unwrap_or(limit.refill_amount) * scale,
                period_ms: period.unwrap_or(limit.refill_period).max(1) * 1000,
            },
        }
    }

    pub fn lesser(self, other: Self) -> Self {
        let is_slower = self.rate.per_ms() <= other.rate.per_ms();
        Self {
            capacity: self.capacity.min(other.capacity),
            rate: if is_slower { self.rate } else { other.rate },
        }
    }

    pub fn greater(self, other: Self) -> Self {
        let is_faster = self.rate.per_ms() >= other.rate.per_ms();
        Self {
            capacity: self.capacity.max(other.capacity),
            rate: if is_faster { self.rate } else { other.rate },
        }
    }
}

/// A quota's longest period, or the slowest that a rate limit fills.
pub fn recovery_ms(limit: &Limit, now_ms: i64) -> i64 {
    if let Some(window_ms) = limit.terms().window_ms {
        return window_ms;
    }
    if limit.is_quota() {
        let next = |ms: &i64| limit.reset_schedule.next_edge_ms(*ms);
        let edges: Vec<i64> = std::iter::successors(next(&now_ms), next).take(8).collect();
        let periods = edges.array_windows().map(|[from, to]| to - from);
        return periods.max().unwrap_or(i64::MAX);
    }
    let entries = limit.schedule.entries.iter().map(Some).chain([None]);
    let fill_ms = |terms: InForce| (terms.capacity as f64 / terms.rate.per_ms()).round() as i64;
    let times = entries.map(|entry| fill_ms(InForce::of_entry(limit, entry)));
    times.max().unwrap_or_default()
}

/// Whether two definitions differ in nothing that moves a balance.
pub fn are_alike(one: &Limit, other: &Limit) -> bool {
    one.terms() == other.terms() && have_one_shape(one, other)
}

/// Whether they have the same schedules and window. A slow pass takes those from config, not from the bucket.
pub fn have_one_shape(one: &Limit, other: &Limit) -> bool {
    one.reset_after == other.reset_after
        && one.schedule == other.schedule
        && one.reset_schedule == other.reset_schedule
}

pub fn named<'l>(limits: &'l [Limit], name: &str) -> Option<&'l Limit> {
    limits.iter().find(|limit| limit.name == name)
}

/// Rounded up.
pub fn in_tokens(amount: Milli) -> i64 {
    i64::try_from((amount + TOKEN - 1).div_euclid(TOKEN)).unwrap_or(i64::MAX)
}
