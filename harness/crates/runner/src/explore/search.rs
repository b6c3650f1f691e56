//! Plays histories and shrinks findings side by side, and takes their results in a fixed order.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use rayon::ScopeFifo;

use super::Exploration;
use super::coverage::Coverage;
use super::findings::{self, Shrunk, Symptom};
use super::generate::Outline;
use super::shrink::{FEW_TRIALS, MANY_TRIALS};
use super::steer::{self, Corpus};
use super::trial::{Depth, Runner};
use crate::feature::Features;
use crate::run::select::Shard;
use crate::run::{self, progress};
use base::error::Result;
use base::text;
use host::interrupt;
use host::output::tell;
use judge::Standing;
use judge::model::Precision;
use scenario::invariants::{Cause, Signature};

/// Each run is planned this far ahead of the results. So steering does not depend on `--jobs`.
const RUNS_AHEAD: usize = 32;
const RUNS_WHILE_SHRINKING: usize = 64;
const FULLY_SHRUNK_SYMPTOMS: usize = 2;
const MAX_PROBLEMS: usize = 10;

#[derive(Debug, Clone, Copy)]
pub enum Budget {
    Runs(usize),
    Time(Duration),
}

#[derive(Default)]
pub struct Search {
    corpus: Corpus,
    /// How many runs showed each, and the name of its finding once that is shrunk.
    symptoms: BTreeMap<Symptom, (usize, String)>,
    /// How many symptoms of each unexplained breach have been shrunk in full.
    unexplained: BTreeMap<Signature, usize>,
    pub exploration: Exploration,
    /// Why runs could not be played to their end.
    pub problems: BTreeSet<String>,
}

/// What one run showed. Its history is too large to keep while earlier runs end.
struct Played {
    coverage: Coverage,
    precision: Precision,
    states: BTreeSet<String>,
    symptoms: Vec<Symptom>,
}

impl Search {
    /// Each finding is written under `out` before it is announced.
    pub fn run(
        runner: &Runner,
        budget: Budget,
        seed: u64,
        shard: Shard,
        jobs: usize,
        out: &Path,
    ) -> Result<Self> {
        let mut search = Self {
            corpus: Corpus::new(runner.versions(), seed),
            ..Self::default()
        };
        let uses = runner
            .engine
            .features
            .as_ref()
            .map(Features::uses_to_mix_in);
        let began = Instant::now();
        let (total, time, length) = match budget {
            Budget::Runs(runs) => (runs, Duration::MAX, runs.div_ceil(shard.count) as u64),
            Budget::Time(time) => (usize::MAX, time, time.as_secs()),
        };
        let goes_on = |taken| (taken == 0 || began.elapsed() < time) && !interrupt::requested();
        let numbers = (0..total).filter(|number| shard.owns(*number)).enumerate();
        let mut numbers = numbers.take_while(|(taken, _)| goes_on(*taken)).fuse();
        let bar = progress::bar(length);
        let announce = |line: String| bar.suspend(|| tell(&line));
        let (mut playing, mut shrinking) = (VecDeque::new(), VecDeque::new());
        run::threads(jobs).in_place_scope_fifo(|scope| -> Result<()> {
            loop {
                for (_, number) in numbers.by_ref().take(RUNS_AHEAD - playing.len()) {
                    let outline = search.corpus.propose(number).with_one_of(&uses);
                    playing.push_back(start(scope, move || (play(runner, &outline), outline)));
                }
                let runs = search.exploration.runs;
                let has_waited =
                    |first_seen| playing.is_empty() || runs >= first_seen + RUNS_WHILE_SHRINKING;
                if let Some((first_seen, task)) =
                    shrinking.pop_front_if(|(run, _)| has_waited(*run))
                {
                    let (shrunk, symptom) = finish(task);
                    let name = search.add_finding(symptom, shrunk);
                    findings::write(&search.exploration, out)?;
                    let runs = text::count(first_seen, "run");
                    name.inspect(|name| announce(format!("found {name} after {runs}")));
                    bar.set_message(text::count(search.exploration.findings.len(), "finding"));
                    continue;
                }
                let Some((played, outline)) = playing.pop_front().map(finish) else {
                    return Ok(());
                };
                let (symptoms, run) = (search.add_run(&outline, played), search.exploration.runs);
                for symptom in symptoms {
                    if symptom.standing != Standing::Known {
                        let (breach, standing) = (symptom.signature, symptom.standing.word());
                        announce(format!("run {run} shows {breach}, which is {standing}"));
                    }
                    let (outline, trials) = (outline.clone(), search.trials_for(&symptom));
                    let shrink = move || (symptom.shrink(runner, outline, trials), symptom);
                    shrinking.push_back((run, start(scope, shrink)));
                }
                bar.set_position(match budget {
                    Budget::Runs(_) => run as u64,
                    Budget::Time(_) => began.elapsed().as_secs(),
                });
            }
        })?;
        for (times, name) in search.symptoms.values() {
            let finding = search.exploration.findings.get_mut(name);
            finding.expect("each symptom was shrunk").times_seen += times;
        }
        Ok(search)
    }

    /// Returns the symptoms that no earlier run had.
    fn add_run(&mut self, outline: &Outline, played: Result<Played>) -> Vec<Symptom> {
        let mut played = match played {
            Ok(played) => played,
            Err(_) if interrupt::requested() => return Vec::new(),
            Err(error) => {
                let problem = text::first_lines(&error.to_string(), 20);
                let title = "A history that could not be checked";
                let example = || outline.finish().to_yaml("explore", title, &problem);
                self.exploration.unchecked.get_or_insert_with(example);
                if self.problems.len() < MAX_PROBLEMS {
                    self.problems.insert(problem);
                }
                return Vec::new();
            }
        };
        self.exploration.runs += 1;
        self.exploration.coverage.absorb(played.coverage);
        self.exploration.precision.absorb(played.precision);
        self.corpus.consider(outline.clone(), played.states);
        played.symptoms.retain(|symptom| {
            let (times, _) = self.symptoms.entry(symptom.clone()).or_default();
            *times += 1;
            *times == 1
        });
        played.symptoms
    }

    /// A known finding has a short scenario already, and one fault can show in dozens of unexplained ways.
    fn trials_for(&mut self, symptom: &Symptom) -> usize {
        if symptom.standing == Standing::Known {
            return FEW_TRIALS;
        }
        let shrunk = self.unexplained.entry(symptom.signature).or_default();
        *shrunk += usize::from(symptom.signature.cause == Cause::Unexplained);
        match *shrunk {
            ..=FULLY_SHRUNK_SYMPTOMS => MANY_TRIALS,
            _ => FEW_TRIALS,
        }
    }

    /// Returns its name if that is new to this search.
    fn add_finding(&mut self, symptom: Symptom, shrunk: Shrunk) -> Option<String> {
        let is_first = !self.exploration.findings.contains_key(&shrunk.name);
        if is_first {
            self.corpus.add_finding(shrunk.outline);
        }
        self.symptoms.entry(symptom).or_default().1 = shrunk.name.clone();
        self.exploration.keep_better(&shrunk.name, shrunk.finding);
        is_first.then_some(shrunk.name)
    }
}

fn play(runner: &Runner, outline: &Outline) -> Result<Played> {
    let trial = runner.play(&outline.finish(), Depth::Standings)?;
    let failures = trial.judgement.failures.iter();
    let symptoms = failures.filter_map(|failure| Symptom::of(failure, &trial, &outline.mix));
    Ok(Played {
        coverage: Coverage::of(&trial),
        states: steer::states(&trial),
        symptoms: symptoms.collect(),
        precision: trial.judgement.precision,
    })
}

fn start<'a, T: Send + 'a>(
    scope: &ScopeFifo<'a>,
    work: impl FnOnce() -> T + Send + 'a,
) -> Receiver<T> {
    let (sender, task) = mpsc::channel();
    scope.spawn_fifo(move |_| drop(sender.send(work())));
    task
}

fn finish<T>(task: Receiver<T>) -> T {
    task.recv().expect("a task does not panic")
}
