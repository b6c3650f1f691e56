//! A client before 0.15 commits a slow pass outside the code that applies `on_unavailable`.

use super::Lead;
use super::scene::Scene;
use domain::release::Capability;
use scenario::invariants::{Cause, Invariant};

pub fn find(scene: &Scene) -> Option<Lead> {
    scene.operation.acquire()?;
    let mut exchanges = scene.history.exchanges(scene.violation.operation);
    let is_its_own = scene.violation.invariant == Invariant::Error
        && scene.operation.lacks(Capability::GuardedCommit)
        && scene.operation.outcome.raised()?.is("ClientError")
        && exchanges.any(|own| own.injected.is_some() && own.traits.contains(&"write"));
    is_its_own.then(|| {
        scene.lead(
            Cause::RawError,
            "let DynamoDB's error pass, whatever `on_unavailable` says",
        )
    })
}
