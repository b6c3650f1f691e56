//! A client before 0.17 takes any error of DynamoDB for an outage.

use super::prelude::*;
use domain::history::OutcomeKind::{Degraded, Unavailable};
use domain::script::Injection::{Conflict, Deny, Forbidden};

pub fn find(scene: &Scene) -> Option<Blame> {
    let is_its_own = scene.breaks(&[Invariant::Error])
        && scene.acquire.is_some()
        && scene.operation.lacks(Capability::TrueOutages)
        && [Degraded, Unavailable].contains(&scene.operation.outcome.kind());
    let requests = scene.history.exchanges(scene.violation.operation);
    let mut faults = requests.filter_map(|request| request.injected.filter(|_| is_its_own));
    faults.find_map(|fault| match fault {
        Conflict => Some(scene.blame(Cause::ConflictAsOutage, "took a conflict for an outage")),
        Deny | Forbidden => Some(scene.blame(Cause::DenialAsOutage, "took a denial for an outage")),
        _ => None,
    })
}
