//! A bucket goes on with the numbers that it was made with.

use super::prelude::*;
use domain::table::Level;
use domain::table::bucket::Terms;

pub fn find(scene: &Scene) -> Option<Blame> {
    let limit = scene.limit.filter(|_| !scene.violation.is_within_ttl)?;
    let numbers = |terms: Terms| (terms.capacity, terms.refill_amount, terms.refill_period_ms);
    let mut all = scene.balances().map(|held| held.terms);
    let stale =
        all.find(|terms| terms.capacity > 0 && numbers(*terms) != numbers(limit.terms()))?;
    let (capacity, refill) = (stale.capacity / MILLI, stale.refill_amount / MILLI);
    let kept = format!("a capacity of {capacity} and a refill of {refill}");
    if let Some((level @ Level::Entity { .. }, configured)) = scene.configured()
        && configured == *limit
        && let Some(setter) = scene.trail.setter(&level)
        && scene.provenances().all(|shard| shard.maker < Some(setter))
        && scene.was_alone(setter)
    {
        let how = format!("set the entity's limits, and left its bucket with {kept}");
        return Some(Blame::new(Cause::UnsyncedLimits, setter, how));
    }
    let has_new_window = limit.reset_after.is_some()
        && stale.window_ms == limit.terms().window_ms
        && (scene.trail.terms(scene.account?)).any(|terms| terms.window_ms != stale.window_ms);
    let (cause, which) = match stale.refill_amount == 0 {
        true if has_new_window => (Cause::MixedTerms, format!("with the new window and {kept}")),
        is_quota if is_quota == limit.is_quota() => {
            (Cause::StaleTerms, format!("that has kept {kept}"))
        }
        _ => (
            Cause::MixedTerms,
            format!("with {kept}, from another kind of limit"),
        ),
    };
    Some(scene.blame(cause, format!("met a bucket {which}")))
}
