//! Refill that is not yet credited is credited at the rate then in force.
//!
//! Source: `guide/token-bucket.md`, lazy refill.
//! Bound: the balance above its deepest debt, times the ratio of the rates.

use crate::model::terms::{Milli, Rate, UNBOUNDED};

/// The least that `low` comes to, if the rate falls. It loses no more than the refill of `lag_ms`, if that is known.
pub fn lowest(low: Milli, debt: Milli, rates: [Rate; 2], lag_ms: Option<i64>) -> Option<Milli> {
    let [old, new] = rates;
    let ratio = new.per_ms() / old.per_ms();
    (ratio < 1.0).then(|| {
        let by_ratio = ((low + debt).max(0) as f64 * ratio) as Milli - debt;
        let lost = lag_ms.map_or(UNBOUNDED, |ms| old.at_most(ms) - new.at_least(ms));
        low.min(by_ratio).max(low - lost)
    })
}

/// The most that `high` comes to, if the rate rises.
pub fn highest(high: Milli, debt: Milli, [old, new]: [Rate; 2]) -> Option<Milli> {
    let ratio = new.per_ms() / old.per_ms();
    if ratio.is_infinite() {
        return Some(UNBOUNDED);
    }
    let by_ratio = ((high + debt).max(0) as f64 * ratio).ceil();
    (ratio > 1.0).then(|| high.max(by_ratio.min(UNBOUNDED as f64) as Milli - debt))
}

#[cfg(test)]
mod tests {
    use crate::model::tests::story::*;

    test_bound!(Rate, |past| {
        let story = ten().admit(10).wait(30 * SECOND).set(entity(), rate(20));
        story.by("fresh", "0.17.0", 0).admit(10 + past)
    });
}
