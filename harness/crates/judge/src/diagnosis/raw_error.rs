//! A client before 0.15 commits a slow pass outside the code that applies `on_unavailable`.

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    scene.acquire?;
    let mut requests = scene.history.exchanges(scene.violation.operation);
    let is_its_own = scene.breaks(&[Invariant::Error])
        && scene.operation.lacks(Capability::GuardedCommit)
        && scene.operation.outcome.raised()?.is("ClientError")
        && requests.any(|sent| sent.injected.is_some() && sent.traits.contains(&"write"));
    let how = "let DynamoDB's error pass, whatever `on_unavailable` says";
    is_its_own.then(|| scene.blame(Cause::RawError, how))
}
