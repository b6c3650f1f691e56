//! Finds what a scenario says that would have no effect, or another effect than it seems to have.

mod faults;
pub mod keys;
mod manifest;
pub mod matcher;
mod names;
mod order;
pub mod spelling;
#[cfg(test)]
mod tests;
mod values;
pub(super) mod vocabulary;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::note::Note;
use base::error::{Error, Result};
use base::source::{Mark, Source};
use base::yaml::{Entry, Node};
use domain::script::Step;

/// A step of one variant, with the keys that it was read from.
pub struct Written {
    pub step: Step,
    pub note: Note,
    /// Its own and those that it uses, with variables replaced. `use` itself is null.
    pub keys: Node,
}

/// Something wrong in a scenario as it is written.
#[derive(Debug, Clone)]
pub struct Mistake {
    message: String,
    hint: String,
}

impl Mistake {
    pub fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        let (message, hint) = (message.into(), hint.into());
        Self { message, hint }
    }

    pub fn at(self, at: Mark, source: &Arc<Source>) -> Error {
        source.error(at, self.message).hint(self.hint)
    }
}

/// Gathers doubts over all of a scenario's variants and repeats.
///
/// `times: $spent` may be 0 in one cell of a matrix, and a shared map may hold a key that only some
/// of its steps need. So a place is a mistake only if it is in doubt every time that it is read.
#[derive(Default)]
pub struct Doubts {
    /// By place and check. None once the place has been found sound.
    places: BTreeMap<(Mark, &'static str), Option<Mistake>>,
}

impl Doubts {
    /// Records one reading of a place by one check.
    pub fn note(&mut self, check: &'static str, at: Mark, doubt: Option<Mistake>) {
        let is_sound = doubt.is_none();
        let known = self.places.entry((at, check)).or_insert(doubt);
        if is_sound {
            *known = None;
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for ((at, check), doubt) in other.places {
            self.note(check, at, doubt);
        }
    }

    /// `builds_are_known` is false if a role needs a build whose names we cannot know.
    pub fn examine(&mut self, steps: &[Written], builds_are_known: bool) {
        for written in steps {
            keys::examine(written, self);
            faults::examine(written, builds_are_known, self);
            if builds_are_known {
                manifest::examine(written, self);
            }
        }
        values::examine(steps, self);
        order::examine(steps, self);
        names::examine(steps, builds_are_known, self);
    }

    /// Fails with the first mistake in the file.
    pub fn conclude(self, source: &Arc<Source>) -> Result<()> {
        let mut places = self.places.into_iter();
        let first = places.find_map(|((at, _), doubt)| Some(doubt?.at(at, source)));
        first.map_or(Ok(()), Err)
    }
}

/// A text of a step, where it is written.
#[derive(Clone, Copy)]
struct Name<'a> {
    text: &'a str,
    at: Mark,
}

/// The texts at the end of a path of keys, such as `expect.limits|tokens.@`.
///
/// `[]` is each item of a list, `*` each value of a map, `@` each of its keys, and `**` all inside.
fn names_at<'a>(node: &'a Node, path: &str) -> Vec<Name<'a>> {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    let entries = node.entries().iter();
    let inner: Vec<&Node> = match first {
        "" => return Vec::from_iter(node.text().map(|text| Name { text, at: node.at })),
        "@" => {
            return Vec::from_iter(
                entries.map(|Entry { key, at, .. }| Name { text: key, at: *at }),
            );
        }
        "[]" => node.items().iter().collect(),
        "*" => entries.map(|entry| &entry.value).collect(),
        "**" => node.descendants().collect(),
        keys => keys.split('|').filter_map(|key| node.get(key)).collect(),
    };
    (inner.into_iter().flat_map(|node| names_at(node, rest))).collect()
}
