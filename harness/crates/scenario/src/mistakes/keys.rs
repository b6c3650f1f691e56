//! Keys of a step that do nothing there, or that the build is sure to refuse.

use super::{Doubts, Written};
use domain::action::{Action, Doubt, Mistake, Performer, Verb};

pub fn examine(Written { step, note, keys }: &Written, doubts: &mut Doubts) {
    let mut found = step.action.doubts();
    if step.hold.is_some() && note.lane.is_none() {
        let mistake = Mistake::new(
            "this `hold` has no other lane to wait for",
            "put the step in a lane of `concurrently`",
        );
        found.push(Doubt::of_key("hold", mistake));
    }
    if note.verb.performer() == Performer::Harness || matches!(note.verb, Verb::Skew | Verb::Stop) {
        found.extend(["faults", "hold"].map(|key| Doubt::idle(key, "this step sends no request")));
    }
    let is_named_twice = step
        .action
        .manifest()
        .is_some_and(|own| own.contains_key("namespace"))
        || matches!(&step.action, Action::Cli(cli) if cli.namespace().is_some());
    if is_named_twice {
        found.push(Doubt::idle("namespace", "the step names one already"));
    } else if !note.verb.takes_a_namespace() {
        found.push(Doubt::idle(
            "namespace",
            "this step acts in no one namespace",
        ));
    }
    // An empty one can stand in the way of one that the step uses.
    if keys.get("use").is_none() {
        let emptied = [
            ("expect", note.expect.is_empty()),
            ("faults", step.faults.is_empty()),
            ("keep", step.keep.is_empty()),
        ];
        let emptied = emptied.into_iter().filter(|(_, is_empty)| *is_empty);
        found.extend(emptied.map(|(key, _)| Doubt::idle(key, "it is empty")));
    }
    if note.may_fail() {
        found.clear();
    }
    let mut take = |key: Option<&str>| {
        let index = found.iter().position(|doubt| doubt.key == key)?;
        Some(found.remove(index).mistake)
    };
    doubts.note("step", note.at, take(None));
    for entry in keys.entries() {
        doubts.note("key", entry.at, take(Some(&entry.key)));
    }
}
