//! `retry_after` walks a schedule's boundaries, but refill is credited at the rate in force when it is claimed.

use super::Lead;
use super::scene::Scene;
use crate::model::InForce;
use scenario::invariants::{Cause, Invariant};

pub fn find(scene: &Scene) -> Option<Lead> {
    let limit = scene.violation.limit.as_ref()?;
    let wait_ms =
        (scene.operation.outcome.raised()?.retry_after_seconds? * 1000.0).min(1e15) as i64;
    let clock_ms = scene.operation.ended_ms + scene.operation.skew_ms;
    let [now, halfway, then] =
        [0, wait_ms / 2, wait_ms].map(|ms| InForce::at(limit, clock_ms + ms));
    let how = "must wait past a boundary of the schedule, after which all that time is refilled at the new rate";
    (scene.violation.invariant == Invariant::RetryAfter && (now != then || now != halfway))
        .then(|| scene.lead(Cause::ScheduledWait, how))
}
