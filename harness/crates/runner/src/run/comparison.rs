//! What the comparisons with a baseline share: the two builds, and the waivers.

use std::sync::Arc;

use serde_json::json;

use super::Engine;
use super::baseline::Baselines;
use base::error::{Error, Result};
use base::text;
use domain::build::Build;
use domain::build::Player;
use domain::history::History;
use domain::script::Script;
use domain::version::Version;
use judge::Failure;
use judge::difference::{Change, Difference, Kind, Topic};
use scenario::Case;

#[derive(Default)]
pub struct Comparison {
    pub differences: Vec<Difference>,
    /// For the differences that are neither mere notes nor waived.
    pub failures: Vec<Failure>,
}

/// The build that a case is about, and its baseline, which is installed when it is first played.
pub struct BuildPair<'a> {
    pub candidate: &'a Arc<Build>,
    baselines: &'a Baselines,
}

impl Comparison {
    pub fn absorb(&mut self, other: Self) {
        self.differences.extend(other.differences);
        self.failures.extend(other.failures);
    }
}

impl<'a> BuildPair<'a> {
    /// None if the engine compares nothing.
    pub fn of(engine: &'a Engine, case: &'a Case) -> Option<Self> {
        let baselines = engine.baselines.as_ref()?;
        let candidate = baselines.suspect(case);
        Some(Self {
            candidate,
            baselines,
        })
    }

    /// The same, and None too if no release comes before the candidate.
    pub fn with_a_baseline(engine: &'a Engine, case: &'a Case) -> Option<Self> {
        Self::of(engine, case).filter(|builds| builds.baseline_version().is_some())
    }

    pub fn baseline_version(&self) -> Option<&'a Version> {
        self.baselines.version_for(self.candidate)
    }

    /// What the baseline would be without `--baseline`.
    pub fn release_before(&self) -> Option<&'a Version> {
        self.baselines.releases.before(self.candidate)
    }

    pub fn baseline_name(&self) -> String {
        text::join(self.baseline_version(), "")
    }

    /// The candidate's label, unless the baseline goes by the same.
    pub fn distinct_label(&self) -> Option<&str> {
        Some(&*self.candidate.label).filter(|label| *label != self.baseline_name())
    }

    pub fn baseline(&self) -> Result<Arc<Build>> {
        let baseline = self.baselines.of(self.candidate)?;
        baseline.ok_or_else(|| Error::unchecked("there is no baseline"))
    }

    /// The same steps, with the baseline in each of the candidate's roles.
    pub fn on_the_baseline(&self, script: &Script) -> Result<Script> {
        let mut script = script.clone();
        self.replace_in(script.cast.values_mut())?;
        Ok(script)
    }

    /// The case as the baseline plays it, without the steps that it is too old for.
    pub fn recast(&self, case: &Case, seed: u64) -> Result<Script> {
        let mut case = case.clone();
        self.replace_in(case.cast.iter_mut().map(|(_, player)| player))?;
        Ok(case.plan(seed)?.script)
    }

    fn replace_in<'p>(&self, players: impl Iterator<Item = &'p mut Player>) -> Result<()> {
        let baseline = self.baseline()?;
        let players = players.filter(|player| Arc::ptr_eq(&player.build, self.candidate));
        players.for_each(|player| player.build = baseline.clone());
        Ok(())
    }

    pub fn during(&self, error: Error) -> Error {
        error.during(format_args!("comparing with {}", self.baseline_name()))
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
            let baseline = self.baseline_version();
            let waiver = baseline
                .and_then(|version| waivers.find(|waiver| waiver.covers(&change.name, version)));
            let waiver = waiver
                .map(|waiver| waiver.reason.clone())
                .or(change.excuse.clone());
            let is_waived = waiver.is_some();
            differences.push(Difference {
                topic,
                builds: self.span(),
                kind: change.kind,
                waiver,
                change: change.name.clone(),
            });
            if ![Kind::Added, Kind::Skipped].contains(&change.kind) && !is_waived {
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
            self.baseline_name()
        );
        let baseline = json!(self.baseline_name());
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
        let name = self.distinct_label().unwrap_or("the candidate");
        format!("from {} to {name}", self.baseline_name())
    }
}

pub fn play_to_the_end(engine: &Engine, script: &Script) -> Result<History> {
    let mut history = engine.play_script(script)?;
    history
        .stopped
        .take()
        .map_or(Ok(history), |(_, error)| Err(error))
}
