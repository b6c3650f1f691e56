//! A bucket goes on with the numbers that it was made with.

use super::Lead;
use super::scene::Scene;
use domain::table::Level;
use domain::table::bucket::{MILLI, Terms};
use scenario::invariants::Cause;

pub fn find(scene: &Scene) -> Option<Lead> {
    let limit = scene
        .violation
        .limit
        .as_ref()
        .filter(|_| !scene.violation.is_within_ttl)?;
    let numbers = |terms: Terms| (terms.capacity, terms.refill_amount, terms.refill_period_ms);
    let mut all = scene.balances().map(|own| own.terms);
    let stale = all.find(|own| own.capacity > 0 && numbers(*own) != numbers(limit.terms()))?;
    let kept = format!(
        "a capacity of {} and a refill of {}",
        stale.capacity / MILLI,
        stale.refill_amount / MILLI
    );
    if let Some((level @ Level::Entity { .. }, configured)) = scene.configured()
        && configured == *limit
        && let Some(setter) = scene.trail.setter(&level)
        && scene.provenances().all(|own| own.maker < Some(setter))
        && scene.was_alone(setter)
    {
        return Some(Lead::new(
            Cause::UnsyncedLimits,
            setter,
            format!("set the entity's limits, and left its bucket with {kept}"),
        ));
    }
    Some(match (limit.reset_after, stale.refill_amount) {
        (Some(_), 0)
            if stale.window_ms == limit.terms().window_ms
                && scene
                    .trail
                    .has_had_other_window(scene.violation.account.as_ref()?) =>
        {
            scene.lead(
                Cause::MixedTerms,
                format!("met a bucket with the new window and {kept}"),
            )
        }
        _ if limit.is_quota() != (stale.refill_amount == 0) => scene.lead(
            Cause::MixedTerms,
            format!("met a bucket with {kept}, from another kind of limit"),
        ),
        _ => scene.lead(
            Cause::StaleTerms,
            format!("met a bucket that has kept {kept}"),
        ),
    })
}
