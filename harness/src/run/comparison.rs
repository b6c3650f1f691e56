//! What the comparisons with a baseline share: the two builds, and the waivers.

use std::sync::Arc;

use serde_json::json;

use super::Engine;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::build::Build;
use crate::check::Failure;
use crate::check::difference::{Change, Difference, Kind, Topic};
use crate::scenario::Case;
use crate::world::history::History;
use crate::world::script::Script;

#[derive(Default)]
pub struct Comparison {
    pub differences: Vec<Difference>,
    /// For the differences that are neither mere notes nor waived.
    pub failures: Vec<Failure>,
}

/// The build that a case is about, and its baseline.
pub struct Rivals<'a> {
    pub suspect: &'a Arc<Build>,
    pub baseline: Arc<Build>,
}

impl Comparison {
    pub fn absorb(&mut self, other: Self) {
        self.differences.extend(other.differences);
        self.failures.extend(other.failures);
    }
}

impl<'a> Rivals<'a> {
    /// None if there is no baseline.
    pub fn of(engine: &'a Engine, case: &'a Case) -> Result<Option<Self>> {
        let Some(baselines) = &engine.baselines else {
            return Ok(None);
        };
        let suspect = baselines.suspect(case);
        let baseline = baselines.of(suspect)?;
        Ok(baseline.map(|baseline| Self { suspect, baseline }))
    }

    /// The case with the baseline in each of the suspect's roles.
    pub fn recast(&self, case: &Case) -> Case {
        let mut earlier = case.clone();
        for (_, player) in &mut earlier.cast {
            if Arc::ptr_eq(&player.build, self.suspect) {
                player.build = self.baseline.clone();
            }
        }
        earlier
    }

    pub fn during(&self, error: Error) -> Error {
        error.during(format_args!("comparing with {}", self.baseline.label))
    }

    pub fn weigh(
        &self,
        engine: &Engine,
        case: &Case,
        topic: Topic,
        changes: impl IntoIterator<Item = Change>,
    ) -> Comparison {
        let (mut differences, mut unwaived) = (Vec::new(), Vec::new());
        for change in changes {
            let mut waivers = engine.suite.waivers.iter();
            let waiver = waivers.find(|own| own.covers(&change.name, &self.baseline.version));
            differences.push(Difference {
                topic,
                builds: self.span(),
                kind: change.kind,
                waiver: waiver.map(|own| own.reason.clone()),
                change: change.name.clone(),
            });
            if ![Kind::Added, Kind::Skipped].contains(&change.kind) && waiver.is_none() {
                unwaived.push(change);
            }
        }
        // Later differences of behaviour mostly follow from the first.
        let together = match topic {
            Topic::Behaviour => usize::MAX,
            Topic::Storage | Topic::Permission => 1,
        };
        let failures = unwaived.chunks(together);
        Comparison {
            differences,
            failures: failures.map(|own| self.failure(case, topic, own)).collect(),
        }
    }

    fn failure(&self, case: &Case, topic: Topic, changes: &[Change]) -> Failure {
        let Change {
            name, example, at, ..
        } = &changes[0];
        let message = format!(
            "{} differs from {}: {name}.",
            topic.word(),
            self.baseline.label
        );
        let baseline = json!(self.baseline.version.to_string());
        let entry = |own: &Change| {
            let change = json!(own.name);
            format!("  - {{ change: {change}, baseline: {baseline}, reason: \"\" }}")
        };
        let entries = text::join(changes.iter().map(entry), "\n");
        let advice = "If that is meant, say why in a file for --waivers:";
        Failure {
            detail: Some(format!("{example}\n{advice}\nwaivers:\n{entries}")),
            ..Failure::at(&case.scenario, *at, topic.check(), message)
        }
    }

    /// Such as "from 0.16.0 to 0.17.0".
    fn span(&self) -> String {
        let baseline = &self.baseline.label;
        let name = Some(&*self.suspect.label).filter(|own| own != baseline);
        format!("from {baseline} to {}", name.unwrap_or("the candidate"))
    }
}

pub fn play_to_the_end(engine: &Engine, script: &Script) -> Result<History> {
    let mut history = engine.play_script(script)?;
    history
        .stopped
        .take()
        .map_or(Ok(history), |(_, error)| Err(error))
}
