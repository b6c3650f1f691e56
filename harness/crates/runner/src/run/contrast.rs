//! Whether a failure is worse than on the baseline: on its own seed, and on more where chance has a part.

use std::cell::{OnceCell, RefCell};

use super::comparison::Comparison;
use super::side::Side;
use host::interrupt;
use judge::score::{Measure, Score};
use judge::sign_test::{MAX_SEEDS, SignTest};
use judge::triage::Contrast;

/// An unlisted breach is new if the baseline shows nothing like it on this many more seeds.
const SEEDS_TO_SHOW_IT: usize = 16;

/// Whether to run no more seeds, though the test has not decided.
type GivesUp<'a> = &'a dyn Fn() -> bool;

pub struct Replay<'a> {
    comparison: &'a Comparison<'a>,
    /// The baseline's and the candidate's, as are the scores.
    sides: [Side<'a>; 2],
    scores: [Score; 2],
    met_the_same_faults: bool,
    depends_on_chance: bool,
    /// Run as they are needed. None where a build could not finish.
    further_seeds: RefCell<Vec<Option<[Score; 2]>>>,
    without_faults: OnceCell<Option<Box<Self>>>,
}

impl<'a> Replay<'a> {
    /// Fails with what holds for every failure, if the baseline cannot run the case.
    pub fn new(comparison: &'a Comparison<'a>) -> Result<Self, Contrast> {
        if comparison.builds.baseline.is_none() {
            let name = &comparison.builds.candidate.label;
            return Err(Contrast::Unmatched(format!(
                "No release comes before {name}."
            )));
        }
        let baseline = comparison.on_the_baseline().map_err(|error| {
            Contrast::Undecided(format!("The baseline could not be installed: {error}"))
        })?;
        Self::of(comparison, [baseline, comparison.original()]).map_err(|why| {
            let baseline = comparison.builds.baseline_name();
            Contrast::Unmatched(format!("{baseline} cannot run this history: {why}"))
        })
    }

    fn of(comparison: &'a Comparison<'a>, sides: [Side<'a>; 2]) -> Result<Self, String> {
        let found = comparison.between(sides.each_ref(), |runs| {
            (!runs.baseline_lacks_a_method()).then(|| {
                (
                    Score::both(runs),
                    runs.met_the_same_faults(),
                    runs.depend_on_chance(),
                )
            })
        });
        let found = found.map_err(|error| error.to_string())?;
        let (scores, met_the_same_faults, depends_on_chance) =
            found.ok_or("it lacks a method or a parameter")?;
        Ok(Self {
            comparison,
            sides,
            scores,
            met_the_same_faults,
            depends_on_chance,
            further_seeds: RefCell::default(),
            without_faults: OnceCell::new(),
        })
    }

    pub fn contrast(&self, measures: &[Measure], is_listed: bool, gives_up: GivesUp) -> Contrast {
        let ([baseline, candidate], builds) = (&self.scores, &self.comparison.builds);
        let is_worse = |measure: &&Measure| candidate.fault(measure) > baseline.fault(measure);
        let mut contrast = Contrast::NoWorse;
        for measure in measures.iter().filter(is_worse) {
            if !self.met_the_same_faults {
                return self.contrast_without_faults(measures, is_listed, gives_up);
            }
            let may_be_new = !is_listed && !baseline.has_the_like_of(measure);
            let is_worse = match self.depends_on_chance {
                true => self.is_worse_over_seeds(measure, may_be_new, gives_up),
                false => Ok(true),
            };
            match is_worse {
                Ok(false) => {}
                Ok(true) => {
                    let name = builds.distinct_label().unwrap_or("The candidate");
                    let by = candidate.contrast(measure, baseline, &builds.baseline_name());
                    return Contrast::Worse(format!("{name} {by}."));
                }
                Err(test) => {
                    contrast = Contrast::Undecided(format!(
                        "It does worse than {} on this seed. Of {} more, it does worse on {} and better on {}.",
                        builds.baseline_name(),
                        test.seeds,
                        test.worse,
                        test.better
                    ));
                }
            }
        }
        contrast
    }

    /// Fails with the counts if they decide nothing.
    fn is_worse_over_seeds(
        &self,
        measure: &Measure,
        mut may_be_new: bool,
        gives_up: GivesUp,
    ) -> Result<bool, SignTest> {
        let (mut test, mut seeds) = (SignTest::default(), self.further_seeds.borrow_mut());
        for index in (0..MAX_SEEDS).take_while(|_| !interrupt::requested()) {
            if index == seeds.len() {
                if gives_up() {
                    break;
                }
                let seed = self
                    .comparison
                    .plan
                    .script
                    .seed
                    .wrapping_add(index as u64 + 1);
                let sides =
                    (self.sides.each_ref()).map(|side| side.with(|script| script.seed = seed));
                seeds.push(self.comparison.between(sides.each_ref(), Score::both).ok());
            }
            let Some([baseline, candidate]) = &seeds[index] else {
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

    /// A regression that needs no fault shows as well without any.
    fn contrast_without_faults(
        &self,
        measures: &[Measure],
        is_listed: bool,
        gives_up: GivesUp,
    ) -> Contrast {
        let replay = self.without_faults.get_or_init(|| {
            let sides = self.sides.each_ref().map(|side| {
                side.with(|script| {
                    let lanes = script.groups.iter_mut().flat_map(|group| &mut group.lanes);
                    lanes.flatten().for_each(|step| step.faults.clear());
                })
            });
            Self::of(self.comparison, sides).ok().map(Box::new)
        });
        match replay
            .as_ref()
            .map(|replay| replay.contrast(measures, is_listed, gives_up))
        {
            Some(contrast @ (Contrast::Worse(_) | Contrast::Undecided(_))) => contrast,
            _ => Contrast::OtherFaults,
        }
    }
}
