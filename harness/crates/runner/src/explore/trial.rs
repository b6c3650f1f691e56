//! Plays a draft exactly as `run` would play its file.

use std::sync::Arc;

use super::draft::Draft;
use crate::run::Engine;
use base::error::{Error, Result};
use base::source::Source;
use domain::build::Build;
use domain::history::History;
use domain::version::Version;
use host::interrupt;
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
        Vec::from_iter(self.builds.iter().map(|build| build.version.clone()))
    }

    /// The one case of a generated scenario.
    pub fn case(&self, id: &str, file: &str, text: &str) -> Result<Case> {
        let scenario = Arc::new(Scenario::parse(id.to_owned(), Source::new(file, text))?);
        Ok(scenario.cases(self.builds, &[], None)?.swap_remove(0))
    }

    /// Fails if it could not be played to its end.
    pub(super) fn play(&self, draft: &Draft, depth: Depth) -> Result<Trial> {
        interrupt::check()?;
        let text = draft.to_yaml("explore", "A draft", "A draft");
        let case = self.case("draft", "a generated scenario", &text)?;
        let (plan, history) = self.engine.play(&case, draft.seed)?;
        if let Some((_, error)) = history.stopped.as_ref().filter(|_| !history.has_run_away()) {
            return Err(error.clone());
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
    pub fn breach(&self, signature: Signature) -> Option<&Failure> {
        let mut failures = self.judgement.failures.iter();
        failures.find(|failure| failure.signature == Some(signature))
    }
}
