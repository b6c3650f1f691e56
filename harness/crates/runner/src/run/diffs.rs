//! The storage, permission and behaviour diffs: which sides each compares, if its scenario asks for it.

use std::collections::BTreeMap;

use super::comparison::Comparison;
use super::side::Side;
use base::error::{Error, Result};
use domain::action::Verb;
use domain::history::History;
use domain::script::{Fault, Script};
use domain::version::Version;
use judge::difference::{Change, ChangeKind, Topic};
use judge::runs::Runs;
use judge::triage::Finding;
use judge::{behaviour, memory, needs, storage};
use scenario::Versions;

/// Each may uncover a later step in which the builds part.
const MAX_STEERINGS: usize = 3;

impl Comparison<'_> {
    pub fn diffs(&self) -> Result<Vec<Finding>> {
        let header = &self.case.scenario.header;
        let has_a_baseline = self.builds.baseline.is_some();
        let counts_memory = self
            .plan
            .notes
            .iter()
            .any(|note| note.verb == Verb::Footprint);
        let diff = |topic| {
            let changes = match (topic, &header.behaviour_diff) {
                (Topic::Storage, _) if header.storage_diff && has_a_baseline => self.storage()?,
                (Topic::Permission, _) if header.permission_diff && has_a_baseline => self.whole(
                    [&self.fitted_to_the_baseline()?, &self.original()],
                    needs::changes,
                )?,
                (Topic::Behaviour, Some(versions)) => self.behaviour(versions)?,
                (Topic::Memory, _) if counts_memory && has_a_baseline => self.whole(
                    [&self.on_the_baseline()?, &self.original()],
                    memory::changes,
                )?,
                _ => Vec::new(),
            };
            Ok(Finding::Changes(topic, changes))
        };
        Topic::ALL.into_iter().map(diff).collect()
    }

    fn storage(&self) -> Result<Vec<Change>> {
        let alone = self.fitted_to_the_baseline()?;
        let writers = self
            .case
            .cast
            .iter()
            .filter(|(role, _)| role != storage::READER);
        let mixed = alone.with(|script| script.cast.extend(writers.cloned()));
        let mut changes = self.whole([&alone, &self.original()], storage::changes)?;
        changes.extend(self.whole([&alone, &mixed], storage::misreadings)?);
        Ok(changes)
    }

    fn behaviour(&self, versions: &Versions) -> Result<Vec<Change>> {
        let candidate = self.builds.candidate;
        // Within a minor release, a difference is never one of age.
        let is_comparable = |baseline: &Version| {
            versions.admits(baseline) || baseline.minor() == candidate.version.minor()
        };
        if !self.builds.baseline.is_some_and(is_comparable) {
            let needs = format!("it needs a baseline of {versions}");
            let release_before = self.baselines.releases.before(candidate);
            // Before the built-in range begins, there is nothing that a user could do about it.
            let can_be_mended =
                self.case.scenario.path.is_some() || release_before.is_some_and(is_comparable);
            if !candidate.is_published && can_be_mended {
                let baseline = self.builds.baseline_name();
                let message = format!("behaviour was not compared: {needs}, not {baseline}");
                return Err(Error::unchecked(message)
                    .hint("leave --baseline out, or change the scenario's `behaviour_diff`"));
            }
            let name = format!("in {}, every call: {needs}", self.case.scenario.id);
            return Ok(vec![Change::new(ChangeKind::Skipped, name, String::new())]);
        }
        // Told the same version, it stamps the same.
        let baseline = self.on_the_baseline()?.with(|script| {
            for (role, player) in &mut script.cast {
                let version = self.plan.script.cast[role].own_version();
                if version != player.build.own_version {
                    player.calls_itself = version.parse().ok();
                }
            }
        });
        let mut sides = [baseline, self.original()];
        let mut applied = None;
        for _ in 0..MAX_STEERINGS {
            let steering = self.whole(sides.each_ref(), Steering::for_these)?;
            if steering.is_idle() || applied.as_ref() == Some(&steering) {
                break;
            }
            sides = sides.map(|side| side.with(|script| steering.apply(script)));
            applied = Some(steering);
        }
        self.whole(sides.each_ref(), behaviour::changes)
    }

    /// A diff needs both runs to their end.
    fn whole<T>(&self, sides: [&Side; 2], differ: fn(&Runs) -> T) -> Result<T> {
        let found = self.between(sides, |runs| {
            runs.histories()
                .into_iter()
                .try_for_each(History::require_whole)?;
            Ok(differ(runs))
        });
        let baseline = self.builds.baseline_name();
        (found.flatten())
            .map_err(|error: Error| error.during(format_args!("comparing with {baseline}")))
    }
}

/// What makes the harness treat both builds alike, where it did not.
#[derive(PartialEq)]
struct Steering {
    repeats_draws: bool,
    /// By step.
    faults: BTreeMap<usize, Vec<Fault>>,
}

impl Steering {
    fn for_these(runs: &Runs) -> Self {
        Self {
            repeats_draws: runs.baseline.draws != runs.candidate.draws,
            faults: runs.faults_as_the_candidate_met(),
        }
    }

    fn is_idle(&self) -> bool {
        !self.repeats_draws && self.faults.is_empty()
    }

    fn apply(&self, script: &mut Script) {
        script.rules.repeats_draws |= self.repeats_draws;
        let lanes = script.groups.iter_mut().flat_map(|group| &mut group.lanes);
        for step in lanes.flatten() {
            step.faults = self.faults.get(&step.id).unwrap_or(&step.faults).clone();
        }
    }
}
