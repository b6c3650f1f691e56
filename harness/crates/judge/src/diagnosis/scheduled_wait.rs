//! `retry_after` walks a schedule's boundaries, but refill is credited at the rate in force when it is claimed.

use super::prelude::*;
use crate::model::InForce;

pub fn find(scene: &Scene) -> Option<Blame> {
    let (limit, seconds) = (
        scene.limit?,
        scene.operation.outcome.raised()?.retry_after_seconds?,
    );
    let wait_ms = (seconds * 1000.0).min(1e15) as i64;
    let clock_ms = scene.operation.ended_ms + scene.operation.skew_ms;
    let [now, halfway, then] =
        [0, wait_ms / 2, wait_ms].map(|ms| InForce::at(limit, clock_ms + ms));
    let how = "must wait past a boundary of the schedule, after which all that time is refilled at the new rate";
    (scene.breaks(&[Invariant::RetryAfter]) && (now != then || now != halfway))
        .then(|| scene.blame(Cause::ScheduledWait, how))
}
