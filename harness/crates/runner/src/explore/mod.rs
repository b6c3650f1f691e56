//! Searches generated histories for breaches of the invariants.

pub mod batch;
mod coverage;
mod draft;
pub mod findings;
mod fleet;
mod generate;
mod mix;
mod shorten;
mod shrink;
mod steer;
mod trial;
mod workers;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::run::progress;
use crate::run::select::Shard;
use base::error::{Error, Result};
use base::text;
use coverage::Coverage;
use findings::{Finding, Shrunk, Sighting};
use generate::Outline;
use host::interrupt;
use host::output::tell;
use judge::Standing;
use judge::model::Precision;
use scenario::invariants::{Cause, Signature};
pub use shorten::shorten;
use steer::Corpus;
use trial::Depth;
pub use trial::Runner;
use workers::{Pending, Workers};

/// Results are taken in a fixed order, and each run is planned this far ahead of them. So steering does not depend on `--jobs`.
const RUNS_AHEAD: usize = 32;
const RUNS_WHILE_SHRINKING: usize = 64;
/// The most drafts that are played to shrink one finding.
const MANY_TRIALS: usize = 200;
const FEW_TRIALS: usize = 8;
const FULLY_SHRUNK_KINDS: usize = 2;
const MAX_PROBLEMS: usize = 10;

/// What a search did and found.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Exploration {
    pub runs: usize,
    pub coverage: Coverage,
    #[serde(default)]
    pub precision: Precision,
    /// By the name of the finding's file.
    pub findings: BTreeMap<String, Finding>,
    /// The first run that could not be played to its end, as a scenario.
    pub unchecked: Option<String>,
    /// The options that `run` needs to replay a finding.
    pub replay_options: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
pub enum Budget {
    Runs(usize),
    Time(Duration),
}

pub struct Search {
    corpus: Corpus,
    /// For each kind of sighting, how many runs showed it, and the name of its finding once that is shrunk.
    kinds: BTreeMap<String, (usize, Option<String>)>,
    /// How many kinds of each unexplained breach have been shrunk in full.
    unexplained: BTreeMap<Signature, usize>,
    pub exploration: Exploration,
    /// Why runs could not be played to their end.
    pub problems: BTreeSet<String>,
}

/// What one run showed.
struct Played {
    coverage: Coverage,
    precision: Precision,
    states: BTreeSet<String>,
    sightings: Vec<Sighting>,
}

struct Shrinking {
    kind: String,
    /// How many runs had been played when it was first seen.
    after_runs: usize,
    result: Pending<Shrunk>,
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
            kinds: BTreeMap::new(),
            unexplained: BTreeMap::new(),
            exploration: Exploration::default(),
            problems: BTreeSet::new(),
        };
        let began = Instant::now();
        let (total, length) = match budget {
            Budget::Runs(runs) => (runs, runs.div_ceil(shard.count) as u64),
            Budget::Time(time) => (usize::MAX, time.as_secs()),
        };
        let is_in_time = |taken: usize| !matches!(budget, Budget::Time(time) if taken > 0 && began.elapsed() >= time);
        let numbers = (0..total).filter(|number| shard.owns(*number)).enumerate();
        let mut numbers = numbers
            .take_while(|(taken, _)| is_in_time(*taken) && !interrupt::requested())
            .fuse();
        let bar = progress::bar(length);
        thread::scope(|scope| {
            let workers = Workers::start(scope, jobs);
            let (mut playing, mut shrinking) = (VecDeque::new(), VecDeque::<Shrinking>::new());
            loop {
                for (_, number) in numbers.by_ref().take(RUNS_AHEAD - playing.len()) {
                    let outline = search.corpus.propose(number);
                    let own = outline.clone();
                    playing.push_back((outline, workers.submit(move || play(runner, &own))));
                }
                let runs = search.exploration.runs;
                let is_due = |next: &mut Shrinking| {
                    playing.is_empty() || runs >= next.after_runs + RUNS_WHILE_SHRINKING
                };
                if let Some(Shrinking {
                    kind,
                    after_runs,
                    result,
                }) = shrinking.pop_front_if(is_due)
                {
                    let announcement = search.add_finding(&kind, result.wait());
                    findings::write(&search.exploration, out)?;
                    let runs = text::count(after_runs, "run");
                    announcement.inspect(|name| {
                        bar.suspend(|| tell(&format!("found {name} after {runs}")))
                    });
                    bar.set_message(text::count(search.exploration.findings.len(), "finding"));
                } else if let Some((outline, played)) = playing.pop_front() {
                    for sighting in search.add_run(outline, played.wait()) {
                        let (kind, trials) = (sighting.kind.clone(), search.trials_for(&sighting));
                        if sighting.standing != Standing::Known {
                            let (standing, run) =
                                (sighting.standing.word(), search.exploration.runs);
                            bar.suspend(|| {
                                tell(&format!(
                                    "run {run} shows {}, which is {standing}",
                                    sighting.signature
                                ))
                            });
                        }
                        let result = workers.submit(move || sighting.shrink(runner, trials));
                        shrinking.push_back(Shrinking {
                            kind,
                            after_runs: search.exploration.runs,
                            result,
                        });
                    }
                    bar.set_position(match budget {
                        Budget::Runs(_) => search.exploration.runs as u64,
                        Budget::Time(_) => began.elapsed().as_secs(),
                    });
                } else {
                    return Ok::<_, Error>(());
                }
            }
        })?;
        for (times, name) in search.kinds.values() {
            let finding = name
                .as_ref()
                .and_then(|name| search.exploration.findings.get_mut(name));
            finding
                .into_iter()
                .for_each(|finding| finding.times_seen += times);
        }
        Ok(search)
    }

    /// Returns the sightings that are the first of their kind.
    fn add_run(&mut self, outline: Outline, played: Result<Played, String>) -> Vec<Sighting> {
        let mut played = match played {
            Ok(played) => played,
            Err(_) if interrupt::requested() => return Vec::new(),
            Err(problem) => {
                let example = || {
                    outline
                        .finish()
                        .to_yaml("A history that could not be checked", &problem)
                };
                self.exploration.unchecked.get_or_insert_with(example);
                self.problems
                    .extend((self.problems.len() < MAX_PROBLEMS).then_some(problem));
                return Vec::new();
            }
        };
        self.exploration.runs += 1;
        self.exploration.coverage.absorb(played.coverage);
        self.exploration.precision.absorb(played.precision);
        self.corpus.consider(outline, played.states);
        played.sightings.retain(|sighting| {
            let (times, _) = self.kinds.entry(sighting.kind.clone()).or_default();
            *times += 1;
            *times == 1
        });
        played.sightings
    }

    /// A known finding has a short scenario already, and one fault can show in dozens of unexplained ways.
    fn trials_for(&mut self, sighting: &Sighting) -> usize {
        if sighting.standing == Standing::Known {
            return FEW_TRIALS;
        }
        let shrunk = self.unexplained.entry(sighting.signature).or_default();
        *shrunk += usize::from(sighting.signature.cause == Cause::Unexplained);
        if *shrunk <= FULLY_SHRUNK_KINDS {
            MANY_TRIALS
        } else {
            FEW_TRIALS
        }
    }

    /// Returns its name if that is new to this search.
    fn add_finding(
        &mut self,
        kind: &str,
        Shrunk {
            name,
            finding,
            outline,
        }: Shrunk,
    ) -> Option<String> {
        let is_first = !self.exploration.findings.contains_key(&name);
        if is_first {
            self.corpus.add_finding(outline);
        }
        self.kinds.entry(kind.to_owned()).or_default().1 = Some(name.clone());
        self.exploration.keep_better(name.clone(), finding);
        is_first.then_some(name)
    }
}

fn play(runner: &Runner, outline: &Outline) -> Result<Played, String> {
    if interrupt::requested() {
        return Err("interrupted".to_owned());
    }
    let trial = runner.play(&outline.finish(), Depth::Standings)?;
    Ok(Played {
        coverage: Coverage::of(&trial),
        states: steer::states(&trial),
        sightings: Sighting::all(outline, &trial),
        precision: trial.judgement.precision,
    })
}

impl Exploration {
    pub fn has_unlisted_finding(&self) -> bool {
        let mut standings = self.findings.values().map(|finding| finding.standing);
        standings.any(|standing| standing != Some(Standing::Known))
    }

    /// Adds another shard's search. Returns the ids of the findings for which the other's scenario is kept.
    pub fn absorb(&mut self, other: Self) -> Vec<String> {
        self.runs += other.runs;
        self.coverage.absorb(other.coverage);
        self.precision.absorb(other.precision);
        self.unchecked = self.unchecked.take().or(other.unchecked);
        self.replay_options = other.replay_options;
        let kept = other
            .findings
            .into_iter()
            .filter_map(|(name, finding)| self.keep_better(name.clone(), finding).then_some(name));
        kept.map(|name| findings::scenario_id(&name)).collect()
    }

    /// Keeps the finding that is worse, or else shorter. Returns whether that is `finding`.
    fn keep_better(&mut self, name: String, finding: Finding) -> bool {
        let earlier = self.findings.remove(&name);
        let times_seen =
            finding.times_seen + earlier.as_ref().map_or(0, |earlier| earlier.times_seen);
        let shorter = earlier.filter(|earlier| {
            (earlier.standing, earlier.steps) <= (finding.standing, finding.steps)
        });
        let is_kept = shorter.is_none();
        self.findings.insert(
            name,
            Finding {
                times_seen,
                ..shorter.unwrap_or(finding)
            },
        );
        is_kept
    }
}
