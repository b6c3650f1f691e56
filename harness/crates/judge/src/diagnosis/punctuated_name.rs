//! A build before 0.15 puts a limit's name into its expressions, where a dot or a hyphen is a syntax error.

use super::Lead;
use super::scene::Scene;
use domain::history::Operation;
use domain::release::Capability;
use scenario::invariants::{Cause, Invariant};

pub fn find(scene: &Scene) -> Option<Lead> {
    let is_punctuated = |name: &str| name.contains(['.', '-']);
    let is_old = |operation: &Operation| operation.lacks(Capability::PunctuatedNames);
    let how = "could not write a limit with `.` or `-` in its name";
    let outcome = &scene.operation.outcome;
    let errors = outcome
        .handler_errors()
        .iter()
        .filter_map(|error| error.as_str());
    let mut messages = errors.chain(outcome.raised().map(|raised| raised.message.as_str()));
    let declared = scene
        .operation
        .acquire()
        .into_iter()
        .flat_map(|own| own.consume.keys());
    let has_failed = [Invariant::Error, Invariant::Recovery, Invariant::Cascade]
        .contains(&scene.violation.invariant);
    let is_its_own = messages.any(|own| own.contains("Syntax error"))
        || has_failed && declared.into_iter().any(|name| is_punctuated(name));
    if is_old(scene.operation) && is_its_own {
        return Some(scene.lead(Cause::PunctuatedName, how));
    }
    // An earlier refund or adjustment was lost in the same way.
    let account = scene
        .violation
        .account
        .as_ref()
        .filter(|own| is_punctuated(&own.limit))?;
    let has_lost_a_write = |earlier: &Operation| {
        is_old(earlier)
            && earlier.acquire().is_some_and(|own| {
                own.resource == account.resource && own.consume.contains_key(&account.limit)
            })
    };
    let culprit = scene.history.operations[..scene.violation.operation]
        .iter()
        .rposition(has_lost_a_write)?;
    Some(Lead::new(Cause::PunctuatedName, culprit, how))
}
