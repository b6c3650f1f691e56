//! A build before 0.15 puts a limit's name into its expressions, where a dot or a hyphen is a syntax error.

use super::prelude::*;

pub fn find(scene: &Scene) -> Option<Blame> {
    let is_punctuated = |name: &String| name.contains(['.', '-']);
    let is_old = |call: &Operation| call.lacks(Capability::PunctuatedNames);
    let how = "could not write a limit with `.` or `-` in its name";
    let outcome = &scene.operation.outcome;
    let errors = (outcome.handler_errors().iter()).filter_map(|error| error.as_str());
    let mut messages = errors.chain(outcome.raised().map(|raised| raised.message.as_str()));
    let names_one = (scene.acquire).is_some_and(|asked| asked.consume.keys().any(is_punctuated));
    let is_its_own = messages.any(|message| message.contains("Syntax error"))
        || names_one && scene.breaks(&[Invariant::Error, Invariant::Recovery, Invariant::Cascade]);
    if is_old(scene.operation) && is_its_own {
        return Some(scene.blame(Cause::PunctuatedName, how));
    }
    // An earlier refund or adjustment was lost in the same way.
    let AccountId {
        resource, limit, ..
    } = scene.account?;
    let culprit = scene.earlier().iter().rposition(|call| {
        let asked = call.acquire().filter(|asked| asked.resource == *resource);
        is_old(call) && asked.is_some_and(|asked| asked.consume.contains_key(limit))
    })?;
    is_punctuated(limit).then(|| Blame::new(Cause::PunctuatedName, culprit, how))
}
