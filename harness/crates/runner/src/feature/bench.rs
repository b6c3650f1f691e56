//! Runs the histories of a candidate's new features, and keeps those that several share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::json;

use super::forms::Attempt;
use super::probes::{Probe, provision};
use super::stage::{self, PEER, SWAPPED, USER};
use crate::explore::draft::{Actor, BuildChoice, Draft};
use crate::explore::step::Step;
use base::error::Result;
use base::source::Source;
use domain::action::Verb;
use domain::build::{Build, Player};
use domain::history::History;
use domain::table::Key;
use host::{files, interrupt};
use judge::feature::{self, Footprint, Harm, Swap, View};
use scenario::{Case, Note, Scenario};
use simulator::Simulator;

type Shared<T> = Mutex<HashMap<String, Arc<OnceLock<Result<Arc<T>>>>>>;

#[derive(Default)]
pub struct Memory {
    views: Shared<View>,
    trials: Shared<Run>,
}

#[derive(Clone, Copy)]
pub struct Bench<'a> {
    pub simulator: &'a Simulator,
    pub candidate: &'a Arc<Build>,
    pub baseline: &'a Arc<Build>,
    pub seed: u64,
    pub memory: &'a Memory,
}

pub struct Run {
    pub history: History,
    pub notes: Vec<Note>,
}

/// One probe of one use, with one older release.
#[derive(Clone, Copy)]
pub struct Experiment<'a> {
    pub probe: &'a Probe,
    pub attempt: &'a Attempt,
    pub footprint: &'a Footprint,
    pub older: &'a Arc<Build>,
}

fn shared<T>(known: &Shared<T>, key: String, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
    let cell = known
        .lock()
        .expect("no holder panics")
        .entry(files::sha256(key))
        .or_default()
        .clone();
    cell.get_or_init(|| make().map(Arc::new)).clone()
}

impl Probe {
    /// With the steps of a use, or of its control, in their place. Also how many come before those that are compared.
    pub fn around(&self, used: &[Step]) -> (Vec<Step>, usize) {
        let mut steps = [&self.before, used].concat();
        let first = steps.len();
        if self.reapplies {
            let manifest = used
                .iter()
                .rev()
                .find_map(|step| step.get("manifest").cloned());
            steps.push(provision(
                SWAPPED,
                manifest.unwrap_or_else(|| stage::manifest(0)),
            ));
        }
        steps.extend(self.after.clone());
        (steps, first)
    }
}

impl Bench<'_> {
    /// Its roles name the builds that it is kept for.
    pub fn draft(&self, steps: Vec<Step>, older: &Build, is_sync: bool) -> Draft {
        let from_now_on = format!(">={}", self.candidate.version.release());
        let actors = [
            (USER, Actor::new(BuildChoice::Version(from_now_on), is_sync)),
            (
                PEER,
                Actor::new(BuildChoice::SameAs(USER.to_owned()), false),
            ),
            (
                SWAPPED,
                Actor::new(BuildChoice::Version(older.version.to_string()), false),
            ),
        ];
        Draft {
            actors: actors.map(|(role, actor)| (role.to_owned(), actor)).into(),
            steps,
            seed: self.seed,
        }
    }

    pub fn run(&self, mut steps: Vec<Step>, older: &Arc<Build>, is_sync: bool) -> Result<Run> {
        interrupt::check()?;
        // A client that is still running would be probed for its recovery.
        steps.extend([USER, PEER, SWAPPED].map(|role| Step::by(role, Verb::Stop, json!({}))));
        let text = self
            .draft(steps, older, is_sync)
            .to_yaml("gate", "A draft", "A draft");
        let scenario = Scenario::built_in(
            "draft".to_owned(),
            Source::new("a generated scenario", &text),
        )?;
        let cast = [
            (USER, self.candidate),
            (SWAPPED, older),
            (PEER, self.candidate),
        ]
        .map(|(role, build)| (role.to_owned(), Player::new(build, is_sync && role == USER)));
        let plan = Case::with_cast(Arc::new(scenario), cast.into()).plan(self.seed)?;
        let history = self.simulator.run(&plan.script)?;
        history.require_whole()?;
        Ok(Run {
            history,
            notes: plan.notes,
        })
    }

    /// These steps alone, on a stage that has had traffic. `is_shared` says that others will ask for the same.
    pub fn trial(&self, steps: &[Step], is_sync: bool, is_shared: bool) -> Result<Arc<Run>> {
        let run = || {
            self.run(
                [&stage::opening(Some(PEER)), steps].concat(),
                self.candidate,
                is_sync,
            )
        };
        match is_shared {
            true => shared(&self.memory.trials, format!("{steps:?} {is_sync}"), run),
            false => run().map(Arc::new),
        }
    }

    /// With the baseline in the candidate's place.
    pub fn before(&self) -> Self {
        Self {
            candidate: self.baseline,
            ..*self
        }
    }

    /// With the swapped role on `build`, and with the use or its control.
    pub fn view(&self, of: Experiment, build: &Arc<Build>, is_used: bool) -> Result<Arc<View>> {
        let used = if is_used {
            &of.attempt.steps
        } else {
            &of.attempt.control
        };
        let is_sync = of.attempt.is_sync && !used.is_empty();
        let (steps, first) = of.probe.around(used);
        let key = format!(
            "{steps:?} {is_sync} {is_used} {} {}",
            build.sha256, self.candidate.sha256
        );
        let make = || {
            let Run { history, notes } = self.run(steps.clone(), build, is_sync)?;
            let is_marked = |key: &Key| {
                let is_written = is_used && of.footprint.items().any(|item| item == key);
                is_written || !key.is_bucket() && !key.is_audit_event()
            };
            Ok(View::of(&history, &notes, first, SWAPPED, is_marked))
        };
        match is_used && !build.is(self.candidate) {
            true => make().map(Arc::new),
            false => shared(&self.memory.views, key, make),
        }
    }

    pub fn views(&self, of: Experiment, is_used: bool) -> Result<Swap<Arc<View>>> {
        let bench = if of.footprint.is_unasked && !is_used {
            self.before()
        } else {
            *self
        };
        Ok(Swap {
            candidate: bench.view(of, bench.candidate, is_used)?,
            older: bench.view(of, of.older, is_used)?,
        })
    }

    /// The runs without the use are needed only where those with it differ.
    pub fn harm(&self, of: Experiment) -> Result<Option<Harm>> {
        let with = self.views(of, true)?;
        if feature::harm(with.map(|view| &**view), None, of.footprint).is_none() {
            return Ok(None);
        }
        let without = self.views(of, false)?;
        feature::require_a_witness(without.map(|view| &**view))
            .map_err(|error| error.during(format_args!("a {} {}", of.older.label, of.probe.who)))?;
        let without = Some(without.map(|view| &**view));
        Ok(feature::harm(
            with.map(|view| &**view),
            without,
            of.footprint,
        ))
    }
}
