//! Plays a history again on the baseline, to tell whether the candidate does worse.

use std::cell::{OnceCell, RefCell};

use super::Engine;
use super::comparison::BuildPair;
use base::error::Result;
use domain::history::{Entry, History, OutcomeKind};
use domain::script::{Injection, Script};
use domain::table::bucket::Bucket;
use host::interrupt;
use judge::score::{Measure, Score};
use judge::sign_test::{MAX_SEEDS, SignTest};
use scenario::{Case, Plan};

/// An unlisted breach is new if the baseline shows nothing like it on this many more seeds.
const SEEDS_TO_SHOW_IT: usize = 16;

#[derive(Clone)]
pub enum Outcome {
    /// With the sentence that says by how much.
    Worse(String),
    NoWorse,
    /// With the reason.
    Undecided(String),
    /// Faults struck other requests in the two builds, and without any the candidate is no worse.
    OtherFaults,
    /// The baseline cannot play the history, for this reason.
    Unplayable(String),
}

pub struct Replay<'a> {
    engine: &'a Engine<'a>,
    case: &'a Case,
    plan: &'a Plan,
    builds: &'a BuildPair<'a>,
    script: Script,
    first: Result<FirstSeed, Outcome>,
    /// Played as they are needed. None where a build could not finish.
    further_seeds: RefCell<Vec<Option<[Score; 2]>>>,
    without_faults: OnceCell<Option<Box<Self>>>,
}

struct FirstSeed {
    /// The candidate's and the baseline's.
    scores: [Score; 2],
    have_met_the_same_faults: bool,
    depends_on_chance: bool,
}

impl<'a> Replay<'a> {
    pub fn new(
        engine: &'a Engine<'a>,
        case: &'a Case,
        plan: &'a Plan,
        history: &History,
        builds: &'a BuildPair<'a>,
    ) -> Self {
        Self::of_script(engine, case, plan, builds, plan.script.clone(), history)
    }

    fn of_script(
        engine: &'a Engine<'a>,
        case: &'a Case,
        plan: &'a Plan,
        builds: &'a BuildPair<'a>,
        script: Script,
        history: &History,
    ) -> Self {
        let first = on_the_baseline(engine, builds, &script, history).map(|replayed| FirstSeed {
            scores: [history, &replayed].map(|history| Score::of(case, plan, history)),
            have_met_the_same_faults: struck(history).eq(struck(&replayed)),
            depends_on_chance: depends_on_chance(history) || depends_on_chance(&replayed),
        });
        Self {
            engine,
            case,
            plan,
            builds,
            script,
            first,
            further_seeds: RefCell::default(),
            without_faults: OnceCell::new(),
        }
    }

    pub fn compare(&self, measures: &[Measure], is_listed: bool) -> Outcome {
        let first = match &self.first {
            Ok(first) => first,
            Err(outcome) => return outcome.clone(),
        };
        let [candidate, baseline] = &first.scores;
        let is_worse = |measure: &&Measure| candidate.fault(measure) > baseline.fault(measure);
        let mut outcome = Outcome::NoWorse;
        for measure in measures.iter().filter(is_worse) {
            if !first.have_met_the_same_faults {
                return self.compare_without_faults(measures, is_listed);
            }
            let may_be_new = !is_listed && !baseline.has_the_like_of(measure);
            let is_worse = match first.depends_on_chance {
                true => self.is_worse_over_seeds(measure, may_be_new),
                false => Ok(true),
            };
            match is_worse {
                Ok(false) => {}
                Ok(true) => {
                    let name = self.builds.distinct_label().unwrap_or("The candidate");
                    let contrast =
                        candidate.contrast(measure, baseline, &self.builds.baseline_name());
                    return Outcome::Worse(format!("{name} {contrast}."));
                }
                Err(SignTest {
                    seeds,
                    worse,
                    better,
                }) => {
                    outcome = Outcome::Undecided(format!(
                        "It does worse than {} on this seed. Of {seeds} more, it does worse on {worse} and better on {better}.",
                        self.builds.baseline_name()
                    ));
                }
            }
        }
        outcome
    }

    /// Fails with the counts if they decide nothing.
    fn is_worse_over_seeds(
        &self,
        measure: &Measure,
        mut may_be_new: bool,
    ) -> Result<bool, SignTest> {
        let (mut test, mut seeds) = (SignTest::default(), self.further_seeds.borrow_mut());
        for index in (0..MAX_SEEDS).take_while(|_| !interrupt::requested()) {
            if index == seeds.len() {
                seeds.push(self.play_seed(index as u64 + 1));
            }
            let Some([candidate, baseline]) = &seeds[index] else {
                continue;
            };
            test.add(candidate.fault(measure).total_cmp(&baseline.fault(measure)));
            may_be_new &= !baseline.has_the_like_of(measure);
            if may_be_new && test.seeds == SEEDS_TO_SHOW_IT {
                return Ok(true);
            }
            if let Some(is_worse) = test.is_worse() {
                return Ok(is_worse);
            }
        }
        Err(test)
    }

    fn play_seed(&self, offset: u64) -> Option<[Score; 2]> {
        let mut script = self.script.clone();
        script.seed = script.seed.wrapping_add(offset);
        let score = |script: &Script| {
            let history = play(self.engine, script).ok()?;
            Some(Score::of(self.case, self.plan, &history))
        };
        Some([
            score(&script)?,
            score(&self.builds.on_the_baseline(&script).ok()?)?,
        ])
    }

    /// A regression that needs no fault shows as well without any.
    fn compare_without_faults(&self, measures: &[Measure], is_listed: bool) -> Outcome {
        let replay = self.without_faults.get_or_init(|| {
            let mut script = self.script.clone();
            let lanes = script.groups.iter_mut().flat_map(|group| &mut group.lanes);
            lanes.flatten().for_each(|step| step.faults.clear());
            let history = self.engine.play_script(&script).ok()?;
            let Self {
                engine,
                case,
                plan,
                builds,
                ..
            } = *self;
            Some(Box::new(Self::of_script(
                engine, case, plan, builds, script, &history,
            )))
        });
        match replay
            .as_ref()
            .map(|replay| replay.compare(measures, is_listed))
        {
            Some(outcome @ (Outcome::Worse(_) | Outcome::Undecided(_))) => outcome,
            _ => Outcome::OtherFaults,
        }
    }
}

fn on_the_baseline(
    engine: &Engine,
    builds: &BuildPair,
    script: &Script,
    history: &History,
) -> Result<History, Outcome> {
    if builds.baseline_version().is_none() {
        let name = &builds.candidate.label;
        return Err(Outcome::Unplayable(format!(
            "No release comes before {name}."
        )));
    }
    let script = (builds.on_the_baseline(script)).map_err(|error| {
        Outcome::Undecided(format!("The baseline could not be installed: {error}"))
    })?;
    let unplayable = |why: &str| {
        let baseline = builds.baseline_name();
        Outcome::Unplayable(format!("{baseline} cannot play this history: {why}"))
    };
    let replayed = play(engine, &script).map_err(|error| unplayable(&error.to_string()))?;
    let unsupported = |history: &History| {
        let outcomes = history.operations.iter().map(|call| call.outcome.kind());
        outcomes
            .filter(|kind| *kind == OutcomeKind::Unsupported)
            .count()
    };
    match unsupported(&replayed) > unsupported(history) {
        true => Err(unplayable("it lacks a method or a parameter")),
        false => Ok(replayed),
    }
}

/// A runaway is a breach like any other.
fn play(engine: &Engine, script: &Script) -> Result<History> {
    let history = engine.play_script(script)?;
    match &history.stopped {
        Some((_, error)) if !history.has_run_away() => Err(error.clone()),
        _ => Ok(history),
    }
}

/// The requests that met a fault. A build that sends other requests has a fault strike elsewhere.
fn struck(history: &History) -> impl Iterator<Item = (Option<usize>, &str, &[&'static str])> {
    history.log.iter().filter_map(|entry| {
        let Entry::Exchange(exchange) = entry else {
            return None;
        };
        exchange
            .injected
            .filter(|fault| *fault != Injection::Forbidden)?;
        let step = history.operations[exchange.operation].step;
        Some((step, exchange.name.as_str(), exchange.traits.as_slice()))
    })
}

/// Whether shards were drawn, or calls raced.
fn depends_on_chance(history: &History) -> bool {
    let mut items = history
        .all_changes()
        .filter_map(|change| change.after.as_ref());
    items.any(|item| Bucket(item).shard_count() > 1)
        || history.orders.iter().flatten().any(|lane| *lane > 0)
}
