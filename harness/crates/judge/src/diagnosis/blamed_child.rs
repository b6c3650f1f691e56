//! When a parent refuses on the fast path, the child's wait is worked out before its debit is given back.

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    let (child, raised) = (&scene.acquire?.entity, scene.operation.outcome.raised()?);
    let named = || raised.exceeded.iter().map(|exceeded| &exceeded.entity);
    let names_both = named().any(|name| name == child) && named().any(|name| name != child);
    let mut changes = scene.history.changes(scene.violation.operation);
    let was_debited =
        changes.any(|change| change.bucket().is_some_and(|(owner, _)| owner == child));
    let how = "was refused by the parent, and the wait counts the child's own debit, which was given back";
    (scene.breaks(&[Invariant::RetryAfter]) && names_both && was_debited)
        .then(|| scene.blame(Cause::BlamedChild, how))
}
