//! Compares what two builds stored by one recipe. It knows no kind of item, so it suits any release.

mod reading;
mod shape;

use std::collections::BTreeSet;

use crate::difference::{Change, ChangeKind};
use crate::names::Names;
use crate::runs::Runs;
use base::text;
pub use reading::{READER, misreadings};
use shape::{Forms, Part, Shape};

/// Items are compared one by one, and the changes are then named by pattern.
pub fn changes(runs: &Runs) -> Vec<Change> {
    let [old, new] = runs.histories().map(shape::of);
    let mut changes = compare(&old, &new, &Names::used_in(runs.histories()));
    changes.sort();
    changes.dedup_by(|a, b| a.name == b.name);
    changes
}

fn compare(old: &Shape, new: &Shape, names: &Names) -> Vec<Change> {
    let describe = |item: &str, part: &Part| names.generalise(&format!("{part} {item}"));
    let parts = old
        .iter()
        .flat_map(|(item, parts)| parts.keys().map(move |part| (item, part)));
    let familiar: BTreeSet<String> = parts.map(|(item, part)| describe(item, part)).collect();
    let mut changes = Vec::new();
    for item in BTreeSet::from_iter(old.keys().chain(new.keys())) {
        let [before, after] = [old, new].map(|shape| shape.get(item));
        let parts = BTreeSet::from_iter(
            [before, after]
                .into_iter()
                .flatten()
                .flat_map(|parts| parts.keys()),
        );
        let has = |part: &Part| {
            [before, after].map(|side| side.is_some_and(|parts| parts.contains_key(part)))
        };
        // A map that comes or goes is one change, whatever it holds.
        let goes_with_its_container = |part: &Part| {
            let container = part.container().map(|container| has(&container));
            container.is_some_and(|[was, is]| was != is)
        };
        for part in parts
            .into_iter()
            .filter(|part| !goes_with_its_container(part))
        {
            let what = describe(item, part);
            let is_new_kind = !familiar.contains(&describe(item, &Part::Whole));
            let (kind, name) = match [before, after].map(|parts| parts?.get(part)) {
                [Some(_), None] if after.is_some() || *part == Part::Whole => {
                    (ChangeKind::Removed, format!("removed {what}"))
                }
                [None, Some(_)]
                    if !familiar.contains(&what) && (!is_new_kind || *part == Part::Whole) =>
                {
                    (ChangeKind::Added, format!("added {what}"))
                }
                [Some(from), Some(to)] if from != to => {
                    let [from, to] = [from, to]
                        .map(|forms: &Forms| names.generalise(&text::join(forms, " or ")));
                    (
                        ChangeKind::Changed,
                        format!("changed {what} from {from} to {to}"),
                    )
                }
                _ => continue,
            };
            let example = format!("One such is {part} {item}.");
            changes.push(Change::new(kind, name, example));
        }
    }
    changes
}
