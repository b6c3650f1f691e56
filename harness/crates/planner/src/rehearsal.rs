//! Plays orders on every batch of the sample, exactly as `run` would play their files.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indicatif::ProgressBar;
use serde_json::{Value, json};

use crate::change::Change;
use crate::harm::{Harm, HarmKind, Played, Tallies};
use crate::route::Route;
use crate::sample::Sample;
use crate::script::{self, Script, Trial};
use crate::{Request, folder};
use base::error::{Error, Result};
use base::source::Source;
use base::text;
use domain::build::{Build, Player};
use domain::history::Need;
use domain::table::{Item, Key};
use host::output::tell;
use runner::run::{self, Engine, progress};
use scenario::{Case, Plan, Scenario};

pub struct Rehearser<'a> {
    pub request: &'a Request<'a>,
    pub route: &'a Route,
    pub engine: &'a Engine<'a>,
    pub change: &'a Change,
    pub sample: &'a Sample,
    bar: ProgressBar,
}

/// What came of one trial, on all batches.
pub struct Rehearsal {
    pub trial: Trial,
    pub harms: Vec<Harm>,
    pub tallies: Tallies,
    /// The text of each batch's scenario.
    pub scenarios: Vec<String>,
    /// The version record at its end.
    pub record: Option<Item>,
    pub requests: usize,
    pub needs: BTreeSet<Need>,
    /// What its last update did to the stack.
    pub change_set: Vec<String>,
    /// Its later steps were not played.
    pub is_cut_short: bool,
}

impl<'a> Rehearser<'a> {
    pub fn new(
        request: &'a Request,
        engine: &'a Engine,
        change: &'a Change,
        sample: &'a Sample,
    ) -> Self {
        Self {
            request,
            route: request.route,
            engine,
            change,
            sample,
            bar: progress::bar(0),
        }
    }

    /// Says how many trials are likely, for the progress bar.
    pub fn expect(&self, trials: usize) {
        (self.bar).set_length((trials * self.sample.batches.len()) as u64);
    }

    /// The results are in the order given.
    pub fn play_all(&self, trials: &[Trial]) -> Result<Vec<Rehearsal>> {
        let batches = self.sample.batches.len();
        let least = self.bar.position() + (trials.len() * batches) as u64;
        self.bar
            .set_length(least.max(self.bar.length().unwrap_or(0)));
        let play = |trial: &Trial, batch: usize| {
            let name = match self.route.ids(&trial.order).as_slice() {
                [] => "the table as it is".to_owned(),
                ids => text::join(ids, ", "),
            };
            self.bar.set_message(name.clone());
            let played = self.play(trial, batch);
            self.bar.inc(1);
            if self.bar.is_hidden() && batch + 1 == batches {
                tell(&format!("Rehearsed {name}"));
            }
            played.map_err(|error| Error::unchecked(format!("cannot rehearse {name}: {error}")))
        };
        self.on_every_batch(trials, play, Rehearsal::add)
    }

    /// One result for each trial, to which `add` joins those of its later batches.
    pub fn on_every_batch<T: Send>(
        &self,
        trials: &[Trial],
        play: impl Fn(&Trial, usize) -> Result<T> + Sync,
        add: fn(&mut T, T),
    ) -> Result<Vec<T>> {
        let batches = self.sample.batches.len();
        let jobs =
            (0..trials.len()).flat_map(|trial| (0..batches).map(move |batch| (trial, batch)));
        let mut jobs: Vec<(usize, usize)> = jobs.collect();
        // The longest begin first, so that no core is left waiting for one.
        jobs.sort_by_key(|(trial, _)| {
            Reverse(trials[*trial].order.len() - trials[*trial].held_from)
        });
        let played = run::in_parallel(&jobs, self.request.jobs, |(trial, batch)| {
            play(&trials[*trial], *batch)
        });
        let mut wholes = Vec::new();
        let played: BTreeMap<_, _> = jobs.iter().zip(played).collect();
        for ((_, batch), played) in played {
            let played = played.unwrap_or_else(interrupted)?;
            match wholes.last_mut().filter(|_| *batch > 0) {
                Some(whole) => add(whole, played),
                None => wholes.push(played),
            }
        }
        Ok(wholes)
    }

    /// The scenario of a trial on one batch, and its one case.
    pub fn prepare(&self, trial: &Trial, batch_number: usize) -> Result<(Script, Case)> {
        let (batch, seed) = (&self.sample.batches[batch_number], self.request.seed);
        let script = script::write(trial, self.route, self.change, self.sample, batch, seed);
        let path = folder::rehearsals(self.request.out).join("rehearsal.yaml");
        let source = Source::new(path.display().to_string(), &script.text);
        if source.text.len() > Source::MAX_BYTES {
            return Err(Error::unchecked("its scenario passes the limit of 1 MiB"));
        }
        let scenario = Arc::new(Scenario::parse("plan/rehearsal".to_owned(), source)?);
        let cases = scenario.cases(&[], &self.route.builds(), None)?;
        let case = cases
            .into_iter()
            .next()
            .filter(|case| !case.cast.is_empty());
        Ok((
            script,
            case.ok_or_else(|| Error::unchecked("no build fits one of its actors"))?,
        ))
    }

    fn play(&self, trial: &Trial, batch_number: usize) -> Result<Rehearsal> {
        let (script, case) = self.prepare(trial, batch_number)?;
        let (batch, scenario) = (&self.sample.batches[batch_number], &case.scenario);
        let (plan, history) = self.engine.play(&case, self.request.seed)?;
        history.require_judgeable()?;
        let played = Played {
            suite: self.engine.suite,
            plan: &plan,
            history: &history,
            tags: &script.tags,
            batch,
            batch_number,
        };
        let failures = judge::judge(scenario, &plan, &history).failures;
        let mut tallies = Tallies::new();
        played.count_requests(&mut tallies);
        let acquires = history
            .operations
            .iter()
            .filter_map(|operation| operation.acquire());
        Ok(Rehearsal {
            trial: trial.clone(),
            harms: failures
                .iter()
                .flat_map(|failure| played.harms(failure))
                .collect(),
            tallies,
            record: (history.table.get(&Key::version_record())).map(|item| Item::clone(item)),
            requests: acquires.count(),
            needs: history.needs.clone(),
            change_set: history.change_set.clone(),
            is_cut_short: history.stopped.is_some(),
            scenarios: vec![script.text],
        })
    }
}

pub fn interrupted<T>() -> Result<T> {
    Err(Error::unchecked("interrupted"))
}

/// A script that is played for what it leaves, and never judged.
pub fn of_one_actor(role: &str, build: &Arc<Build>, steps: &Value, seed: u64) -> Result<Plan> {
    let text = json!({"title": "A step of the plan", "actors": {role: "*"}, "steps": steps});
    let scenario = Scenario::built_in(
        "plan/step".to_owned(),
        Source::new("the plan", &text.to_string()),
    )?;
    let cast = vec![(role.to_owned(), Player::new(build, false))];
    Case::with_cast(Arc::new(scenario), cast).plan(seed)
}

impl Rehearsal {
    fn add(&mut self, other: Self) {
        self.harms.extend(other.harms);
        self.scenarios.extend(other.scenarios);
        self.needs.extend(other.needs);
        self.requests += other.requests;
        self.is_cut_short |= other.is_cut_short;
        for (key, tally) in other.tallies {
            let sum = self.tallies.entry(key).or_default();
            sum.asked += tally.asked;
            sum.admitted += tally.admitted;
            sum.is_ever_admitted |= tally.is_ever_admitted;
        }
    }

    /// Why the stack could not even be set up, if so.
    pub fn false_start(&self) -> Option<&Harm> {
        (self.harms.iter())
            .find(|harm| harm.stage == 0 && matches!(harm.kind, HarmKind::Command(_)))
    }
}
