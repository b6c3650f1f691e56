//! A bucket that a fixture, a `seed` step or an unknown call wrote holds what its items say.
//!
//! Source: none is needed, since it is the case's own input.
//! Bound: the items, and a capacity more if a shard can be missing or has yet to reset.

use crate::model::moment::Moment;
use crate::model::terms::{InForce, Milli, TOKEN};
use domain::table::bucket::{Balance, Terms};
use domain::table::config::Limit;

/// The least and the most that the shards come to.
pub fn balance(limit: &Limit, shards: &[Balance], at: &Moment) -> [Milli; 2] {
    let tokens = || shards.iter().map(|shard| Milli::from(shard.tokens));
    let lags = |shard: &Balance| shard.window_start_ms != shard.applied_window_ms;
    if at.shards == 1 && !shards.iter().any(lags) {
        return [tokens().sum(); 2];
    }
    let held: Milli = tokens().map(|tokens| tokens.max(0)).sum();
    let owed = tokens().map(|tokens| tokens.min(0)).sum();
    [owed, held + InForce::at(limit, at.now_ms).capacity]
}

/// The configured limit with the numbers that the item has.
pub fn limit(name: &str, configured: Option<&Limit>, terms: Terms) -> Option<Limit> {
    if terms.capacity <= 0 || terms.refill_period_ms <= 0 || terms.refill_amount < 0 {
        return configured.cloned();
    }
    let unconfigured = || Limit {
        name: name.to_owned(),
        reset_after: terms.window_ms.map(|ms| i128::from(ms / 1000)),
        ..Limit::default()
    };
    Some(Limit {
        capacity: Milli::from(terms.capacity) / TOKEN,
        refill_amount: Milli::from(terms.refill_amount) / TOKEN,
        refill_period: i128::from(terms.refill_period_ms / 1000),
        ..configured.cloned().unwrap_or_else(unconfigured)
    })
}

#[cfg(test)]
mod tests {
    use crate::model::tests::story::*;

    test_bound!(Rate, |past| {
        let item = json!({"b_x_tk": 3000, "b_x_cp": 10_000, "b_x_ra": 10_000, "b_x_rp": 60_000});
        let story = ten().act(Intent::Seed, shard(item), returned(json!(null)));
        story.admit(3 + past)
    });
}
