//! Compares what two builds stored by one recipe. It knows no kind of item, so it suits any release.

mod reading;
mod shape;

use std::collections::BTreeSet;

use crate::difference::{Change, Kind};
use crate::names::Names;
use base::text;
use domain::history::History;
pub use reading::misreadings;
use shape::{Forms, Part, Shape};

/// Items are compared one by one, and the changes are then named by pattern.
pub fn changes(baseline: &History, candidate: &History) -> Vec<Change> {
    let names = Names::used_in([baseline, candidate]);
    let mut changes = compare(&shape::of(baseline), &shape::of(candidate), &names);
    changes.sort();
    changes.dedup_by(|a, b| a.name == b.name);
    changes
}

fn compare(old: &Shape, new: &Shape, names: &Names) -> Vec<Change> {
    let describe = |item: &str, part: &Part| names.generalise(&format!("{part} {item}"));
    let parts = old
        .iter()
        .flat_map(|(item, parts)| parts.keys().map(move |own| (item, own)));
    let familiar: BTreeSet<String> = parts.map(|(item, part)| describe(item, part)).collect();
    let mut changes = Vec::new();
    for item in BTreeSet::from_iter(old.keys().chain(new.keys())) {
        let [before, after] = [old, new].map(|shape| shape.get(item));
        let parts = BTreeSet::from_iter(
            [before, after]
                .into_iter()
                .flatten()
                .flat_map(|own| own.keys()),
        );
        let has =
            |part: &Part| [before, after].map(|own| own.is_some_and(|own| own.contains_key(part)));
        // A map that comes or goes is one change, whatever it holds.
        let goes_with_its_container = |part: &Part| {
            let container = part.container().map(|own| has(&own));
            container.is_some_and(|[was, is]| was != is)
        };
        for part in parts
            .into_iter()
            .filter(|own| !goes_with_its_container(own))
        {
            let what = describe(item, part);
            let is_new_kind = !familiar.contains(&describe(item, &Part::Whole));
            let (kind, name) = match [before, after].map(|parts| parts?.get(part)) {
                [Some(_), None] if after.is_some() || *part == Part::Whole => {
                    (Kind::Removed, format!("removed {what}"))
                }
                [None, Some(_)]
                    if !familiar.contains(&what) && (!is_new_kind || *part == Part::Whole) =>
                {
                    (Kind::Added, format!("added {what}"))
                }
                [Some(from), Some(to)] if from != to => {
                    let [from, to] =
                        [from, to].map(|own: &Forms| names.generalise(&text::join(own, " or ")));
                    (Kind::Changed, format!("changed {what} from {from} to {to}"))
                }
                _ => continue,
            };
            let example = format!("One such is {part} {item}.");
            changes.push(Change::new(kind, name, example));
        }
    }
    changes
}
