//! How a build's surface differs from its baseline's, and which differences break callers.

use std::collections::BTreeSet;

use crate::difference::{Change, ChangeKind};
use domain::surface::{Entry, EntryKind, SYNC, Surface, Type};

/// What happened to an entry, around its name.
type Found<'a> = (ChangeKind, &'static str, &'a str, String);

pub fn changes(baseline: &Surface, candidate: &Surface) -> Vec<Change> {
    let old = baseline.entries().flat_map(|old| fate(old, candidate));
    let new = candidate
        .entries()
        .flat_map(|new| arrival(new, baseline, candidate));
    let all = BTreeSet::from_iter(old.chain(new));
    // The sync twin and the protocol mostly change with the class.
    let is_an_echo = |(kind, before, name, after): &&Found| {
        let plain = name.trim_start_matches(SYNC).replacen("Protocol", "", 1);
        plain != *name && all.contains(&(*kind, *before, plain.as_str(), after.clone()))
    };
    let change = |(kind, before, name, after): &Found| {
        let example = "Code that is written for the baseline can break.".to_owned();
        Change::new(*kind, format!("{before} {name}{after}"), example)
    };
    all.iter()
        .filter(|change| !is_an_echo(change))
        .map(change)
        .collect()
}

fn fate<'a>(old: &'a Entry, candidate: &Surface) -> Option<Found<'a>> {
    let changed = |before, after| Some((ChangeKind::Changed, before, old.name.as_str(), after));
    let Some(new) = candidate.get(&old.name) else {
        let owner = old.owner.as_ref().map(|owner| candidate.get(owner));
        // A variable may be read in a way that its source does not show.
        let is_covered = old.kind == EntryKind::Variable
            || owner.is_some_and(|owner| owner.is_none_or(|owner| still_takes(owner, old)));
        return (!is_covered).then(|| (ChangeKind::Removed, "removed", &*old.name, String::new()));
    };
    let spelt = |default: &Option<String>| default.clone().unwrap_or_default();
    // A wrapper that takes anything hides what it wraps.
    let is_wrapped = new.is_open_ended && !old.is_open_ended;
    match (old.position, new.position) {
        _ if old.kind != new.kind && !is_wrapped => {
            let kinds = format!(" from {:?} to {:?}", old.kind, new.kind);
            changed("changed the kind of", kinds.to_lowercase())
        }
        _ if new.is_required && !old.is_required => changed("now requires", String::new()),
        _ if !old.is_required && old.default != new.default => {
            let (from, to) = (spelt(&old.default), spelt(&new.default));
            changed("changed the default of", format!(" from {from} to {to}"))
        }
        (Some(from), Some(to)) if from != to => {
            changed("moved", format!(" from place {} to {}", from + 1, to + 1))
        }
        (Some(_), None) => changed("now takes", " by keyword only".to_owned()),
        _ => None,
    }
}

/// Whether a part that is no longer listed can be passed all the same.
fn still_takes(owner: &Entry, part: &Entry) -> bool {
    fn is_free(holds: &Type) -> bool {
        match holds {
            Type::Either(parts) => parts.iter().any(is_free),
            other => matches!(other, Type::Any | Type::Text),
        }
    }
    match part.kind {
        EntryKind::Parameter => owner.is_open_ended,
        EntryKind::Choice => is_free(&owner.holds),
        _ => false,
    }
}

fn arrival<'a>(new: &'a Entry, baseline: &Surface, candidate: &Surface) -> Option<Found<'a>> {
    let found = |kind, before, after| Some((kind, before, new.name.as_str(), after));
    let twin_of_owner = candidate.owner_of(new).map(Entry::twin);
    let is_part_of_something_new = new.owner.as_ref().is_some_and(|owner| !baseline.has(owner));
    match twin_of_owner.and_then(|name| candidate.get(&name)) {
        _ if baseline.has(&new.name) => None,
        Some(twin) if !candidate.has(&new.twin()) && !still_takes(twin, new) => found(
            ChangeKind::Changed,
            "added",
            format!(", which {} lacks", twin.name),
        ),
        _ if is_part_of_something_new => None,
        _ if new.is_required => found(ChangeKind::Changed, "now requires", String::new()),
        _ => found(ChangeKind::Added, "added", String::new()),
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::{Value, json};

    use super::*;

    /// A class, its sync twin, and a method of each with two parameters.
    fn entries() -> Value {
        let mut all = json!({});
        for class in ["Store", "SyncStore"] {
            let method = format!("{class}.put");
            add(&mut all, class, None, json!({"kind": "class"}));
            add(&mut all, &method, Some(class), json!({"kind": "function"}));
            for (position, word) in ["key", "ttl"].into_iter().enumerate() {
                let facts = json!({"position": position, "default": "1"});
                add(
                    &mut all,
                    &format!("{method}({word}=)"),
                    Some(&method),
                    facts,
                );
            }
        }
        all
    }

    fn add(all: &mut Value, name: &str, owner: Option<&str>, facts: Value) {
        let usual = json!({
            "name": name, "kind": "parameter", "word": "", "owner": owner, "holds": "any",
            "is_required": false, "is_open_ended": false, "callers": "users",
        });
        all[name] = domain::limits::with(usual, facts.as_object().unwrap());
    }

    fn breaks(edit: impl Fn(&mut Value, &str)) -> Vec<String> {
        let mut edited = entries();
        ["Store", "SyncStore"]
            .iter()
            .for_each(|class| edit(&mut edited, class));
        let [before, after] = [entries(), edited].map(|all| Surface::deserialize(all).unwrap());
        let found = changes(&before, &after).into_iter();
        Vec::from_iter(
            found
                .filter(|change| change.kind != ChangeKind::Added)
                .map(|change| change.name),
        )
    }

    #[test]
    fn each_change_to_a_parameter_that_can_break_a_caller_is_named_once() {
        for (field, value, name) in [
            (
                "default",
                json!("2"),
                "changed the default of Store.put(ttl=) from 1 to 2",
            ),
            (
                "position",
                json!(0),
                "moved Store.put(ttl=) from place 2 to 1",
            ),
            (
                "position",
                json!(null),
                "now takes Store.put(ttl=) by keyword only",
            ),
            ("is_required", json!(true), "now requires Store.put(ttl=)"),
        ] {
            let found =
                breaks(|all, class| all[format!("{class}.put(ttl=)")][field] = value.clone());
            assert_eq!(found, [name]);
        }
    }

    #[test]
    fn a_method_that_is_gone_stands_for_its_parameters() {
        let remove = |all: &mut Value, class: &str| {
            let method = format!("{class}.put");
            (all.as_object_mut().unwrap()).retain(|name, _| !name.starts_with(&method));
        };
        assert_eq!(breaks(remove), ["removed Store.put"]);
    }

    #[test]
    fn an_addition_breaks_only_if_it_is_required_or_one_twin_lacks_it() {
        let gain = |all: &mut Value, class: &str, facts: Value| {
            let method = format!("{class}.put");
            add(all, &format!("{method}(tag=)"), Some(&method), facts);
        };
        assert!(breaks(|all, class| gain(all, class, json!({}))).is_empty());
        assert_eq!(
            breaks(|all, class| gain(all, class, json!({"is_required": true}))),
            ["now requires Store.put(tag=)"]
        );
        assert_eq!(
            breaks(|all, _| gain(all, "Store", json!({}))),
            ["added Store.put(tag=), which SyncStore.put lacks"]
        );
    }
}
