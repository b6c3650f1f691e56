//! Finds what a scenario says that would have no effect, or another effect than it seems to have.

mod faults;
mod kept;
mod keys;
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

use crate::steps::Note;
use base::error::{Error, Result};
use base::source::{Mark, Source};
use base::yaml::Node;
use domain::action::Mistake;
use domain::script::Step;

/// A step of one variant, with the keys that it was read from.
pub struct Written {
    pub step: Step,
    pub note: Note,
    /// Its own and those that it uses, with variables replaced.
    pub keys: Node,
}

/// Gathers doubts over all of a scenario's variants and repeats.
///
/// `times: $spent` may be 0 in one cell of a matrix, and a shared map may hold a key that only some
/// of its steps need. So a place is a mistake only if it is in doubt every time that it is read.
pub struct Doubts<'a> {
    source: &'a Arc<Source>,
    places: Readings,
}

/// By place and check. None once the place has been found sound.
pub type Readings = BTreeMap<(Mark, &'static str), Option<Mistake>>;

impl<'a> Doubts<'a> {
    pub fn new(source: &'a Arc<Source>) -> Self {
        Self {
            source,
            places: BTreeMap::new(),
        }
    }

    /// Records one reading of a place by one check.
    pub fn note(&mut self, check: &'static str, at: Mark, doubt: Option<Mistake>) {
        let is_sound = doubt.is_none();
        let known = self.places.entry((at, check)).or_insert(doubt);
        if is_sound {
            *known = None;
        }
    }

    pub fn into_readings(self) -> Readings {
        self.places
    }

    pub fn note_all(&mut self, readings: Readings) {
        for ((at, check), doubt) in readings {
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
        kept::examine(steps, self);
        names::examine(steps, builds_are_known, self);
    }

    /// Fails with the first mistake in the file.
    pub fn conclude(self) -> Result<()> {
        let mut places = self.places.into_iter();
        match places.find_map(|((at, _), doubt)| Some((at, doubt?))) {
            Some((at, mistake)) => Err(error(self.source, at, mistake)),
            None => Ok(()),
        }
    }
}

pub fn error(source: &Arc<Source>, at: Mark, mistake: Mistake) -> Error {
    source.error(at, mistake.message).hint(mistake.hint)
}
