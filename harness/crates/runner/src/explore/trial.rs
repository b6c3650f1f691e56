//! Plays a draft exactly as `run` would play its file.

use std::sync::Arc;

use super::draft::Draft;
use crate::run::Engine;
use base::error::{Error, Result};
use base::source::Source;
use base::text;
use domain::build::Build;
use domain::history::History;
use domain::version::Version;
use judge::{Failure, Judgement};
use scenario::invariants::Signature;
use scenario::{Case, Note, Scenario};

pub struct Runner<'a> {
    pub engine: &'a Engine<'a>,
    /// Oldest first.
    builds: &'a [Arc<Build>],
}

pub struct Trial {
    pub notes: Vec<Note>,
    pub history: History,
    pub judgement: Judgement,
}

/// Whether a breach is also played on the baseline, which at least doubles the cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Breaches,
    Standings,
}

impl<'a> Runner<'a> {
    /// A finding names its builds by version, so no two may share one.
    pub fn new(engine: &'a Engine<'a>, builds: &'a [Arc<Build>]) -> Result<Self> {
        match builds.array_windows().find(|[a, b]| a.version == b.version) {
            Some([a, b]) => Err(Error::bad_input(format!(
                "{} and {} both call themselves {}",
                a.spec, b.spec, a.version
            ))
            .hint("leave one out; --baseline names the build to compare with")),
            None => Ok(Self { engine, builds }),
        }
    }

    pub(super) fn versions(&self) -> Vec<Version> {
        self.builds
            .iter()
            .map(|build| build.version.clone())
            .collect()
    }

    /// The one case of a generated scenario.
    pub fn case(&self, id: String, source: Arc<Source>) -> Result<Case> {
        Ok(Arc::new(Scenario::parse(id, source)?)
            .cases(self.builds, &[], None)?
            .swap_remove(0))
    }

    /// Fails with the reason if it could not be played to its end.
    pub(super) fn play(&self, draft: &Draft, depth: Depth) -> Result<Trial, String> {
        let reason = |error: &Error| text::first_lines(&error.to_string(), 20);
        let source = Source::new("a generated scenario", &draft.to_yaml("A draft", "A draft"));
        let case = self
            .case("draft".to_owned(), source)
            .map_err(|error| reason(&error))?;
        let (plan, history) = self
            .engine
            .play(&case, draft.seed)
            .map_err(|error| reason(&error))?;
        if let Some((_, error)) = history.stopped.as_ref().filter(|_| !history.has_run_away()) {
            return Err(reason(error));
        }
        let judgement = match depth {
            Depth::Breaches => judge::judge(&case.scenario, &plan, &history),
            Depth::Standings => self.engine.examine(&case, &plan, &history),
        };
        Ok(Trial {
            notes: plan.notes,
            history,
            judgement,
        })
    }
}

impl Trial {
    pub fn signatures(&self) -> impl Iterator<Item = Signature> {
        self.judgement
            .failures
            .iter()
            .filter_map(|failure| failure.signature)
    }

    pub fn breach(&self, signature: Signature) -> Option<&Failure> {
        self.judgement
            .failures
            .iter()
            .find(|failure| failure.signature == Some(signature))
    }
}
