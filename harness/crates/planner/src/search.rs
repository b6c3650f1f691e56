//! Tries the usual order whole, and then each way to depart from it. An order that has done harm
//! is not carried on.

use std::iter::zip;

use crate::blame::{self, Blamed};
use crate::harm::{Harm, HarmKind};
use crate::rehearsal::{Rehearsal, Rehearser};
use crate::route::{Leg, Move, Part};
use crate::script::{Traffic, Trial};
use base::error::{Error, Result};
use domain::table::Item;

pub struct Search {
    /// The table as it is, under the same traffic.
    pub today: Rehearsal,
    /// Of each order that was tried.
    pub attempts: Vec<Attempt>,
    /// The safe order, if there is one.
    pub there: Option<Vec<Move>>,
    /// For each of its stages, the moves that lead back safely from it.
    pub ways_back: Vec<Option<Vec<Move>>>,
    /// The version record at the end of the safe order.
    pub arrival: Option<Item>,
    /// Whole legs that were played before their turn.
    spare: Vec<Rehearsal>,
}

pub struct Attempt {
    pub rehearsal: Rehearsal,
    /// What makes it unsafe.
    pub hazards: Vec<Harm>,
    /// Known risks that no order avoids.
    pub risks: Vec<Harm>,
}

/// A leg that has begun.
#[derive(Clone)]
struct Path {
    order: Vec<Move>,
    /// Where the leg begins in `order`.
    start: usize,
    /// In the customary order.
    remaining: Vec<Move>,
}

pub fn explore(rehearser: &Rehearser) -> Result<Search> {
    let route = rehearser.route;
    let parts = route.parts_with(rehearser.change);
    let begin = |order: &[Move], leg, parts: &[Part]| Path {
        order: order.to_vec(),
        start: order.len(),
        remaining: route.customary(leg, parts),
    };
    let first = begin(&[], Leg::There, &parts);
    rehearser.expect(likely_trials(parts.len()));
    let mut search = Search::start(rehearser, &first)?;
    let (mut paths, mut safe) = (vec![first], Vec::new());
    // What is left then shares the cores with the ways back.
    while safe.is_empty() && !paths.is_empty() {
        paths = search.follow(rehearser, paths, &mut safe)?;
    }
    if let Some(there) = safe.first().map(|path| path.order.clone()) {
        search.arrival =
            (search.attempt(&there)).and_then(|attempt| attempt.rehearsal.record.clone());
        let turns = (1..=there.len()).filter_map(|count| {
            let done = Vec::from_iter(there[..count].iter().map(|step| step.part));
            let may_return = rehearser.change.is_restorable() || !done.contains(&Part::Config);
            may_return.then(|| begin(&there[..count], Leg::Back, &done))
        });
        paths.extend(turns);
        while !paths.is_empty() {
            paths = search.follow(rehearser, paths, &mut safe)?;
        }
        let way_back = |count| {
            let path = safe.iter().find(|path| path.start == count)?;
            Some(path.order[count..].to_vec())
        };
        search.ways_back = (1..=there.len()).map(way_back).collect();
        search.there = Some(there);
    }
    search.attempts.sort_by_key(|attempt| {
        let order = &attempt.rehearsal.trial.order;
        let turn = order.iter().position(|step| step.leg == Leg::Back);
        (turn, order.len())
    });
    Ok(search)
}

/// Of today and both legs, if only the usual order is safe and half of the others are played twice.
fn likely_trials(stages: usize) -> usize {
    let of_leg = |stages: usize| 1 + stages * (stages - 1) * 3 / 4;
    1 + of_leg(stages) + (1..=stages).map(of_leg).sum::<usize>()
}

fn cut_short() -> Error {
    Error::unchecked("a bucket's shards double without end, so no rehearsal reaches its last stage")
        .hint("see `zae-compat explain runaway-sharding`")
}

impl Path {
    fn then(&self, index: usize) -> Self {
        let mut longer = self.clone();
        longer.order.push(longer.remaining.remove(index));
        longer
    }

    fn finished(&self) -> Self {
        (0..self.remaining.len()).fold(self.clone(), |path, _| path.then(0))
    }

    /// The rest of the customary order, up to and with each move that departs from it.
    fn departures(&self) -> Vec<Self> {
        let (mut path, mut found) = (self.clone(), Vec::new());
        while !path.remaining.is_empty() {
            found.extend((1..path.remaining.len()).map(|index| path.then(index)));
            path = path.then(0);
        }
        found
    }

    fn trial(&self, held_from: usize, arrival: &Option<Item>) -> Trial {
        Trial {
            order: self.order.clone(),
            held_from,
            is_complete: self.remaining.is_empty(),
            arrival: arrival.clone(),
            traffic: Traffic::Throughout,
        }
    }
}

impl Search {
    /// Plays the table as it is, and beside it the order that comes first.
    fn start(rehearser: &Rehearser, first: &Path) -> Result<Self> {
        let control = Trial {
            is_complete: false,
            ..first.trial(0, &None)
        };
        let mut spare = rehearser.play_all(&[control, first.finished().trial(0, &None)])?;
        let today = spare.remove(0);
        if let Some(harm) = today.false_start() {
            let (build, example) = (&harm.build, &harm.example);
            let message = format!("{build} cannot deploy the stack: {example}");
            return Err(Error::unchecked(message));
        }
        if today.is_cut_short {
            return Err(cut_short());
        }
        Ok(Self {
            today,
            attempts: Vec::new(),
            there: None,
            ways_back: Vec::new(),
            arrival: None,
            spare,
        })
    }

    pub fn attempt(&self, order: &[Move]) -> Option<&Attempt> {
        (self.attempts.iter()).find(|attempt| attempt.rehearsal.trial.order == order)
    }

    /// Adds those that reach their end safely to `safe`, the most customary first. Returns the forks that have done no harm yet.
    fn follow(
        &mut self,
        rehearser: &Rehearser,
        mut paths: Vec<Path>,
        safe: &mut Vec<Path>,
    ) -> Result<Vec<Path>> {
        let trial = |path: &Path| {
            // An order that may be printed is held at each of its stages in one rehearsal.
            let has_a_better = safe.iter().any(|found| found.start == path.start);
            let held_from = if has_a_better {
                path.order.len()
            } else {
                path.start
            };
            path.finished().trial(held_from, &self.arrival)
        };
        let trials = paths.iter().map(trial).collect();
        let mut forks = Vec::new();
        for (path, rehearsal) in paths.iter().zip(self.play_whole(rehearser, trials)?) {
            let attempt = self.judge(rehearsal, rehearser)?;
            if attempt.hazards.is_empty() {
                // Only the order that is printed needs its departures explained.
                if safe.iter().all(|found| found.start != path.start) {
                    forks.extend(path.departures());
                }
                safe.push(path.finished());
            } else if path.remaining.len() > 1 {
                // Which stage is to blame is found one move at a time.
                forks.extend((0..path.remaining.len()).map(|index| path.then(index)));
                self.spare.push(attempt.rehearsal);
                continue;
            }
            self.attempts.push(attempt);
        }
        paths.clear();
        let played = self.play_last_moves(rehearser, &forks)?;
        for (rehearsal, path) in played.into_iter().zip(forks) {
            let attempt = self.judge(rehearsal, rehearser)?;
            paths.extend(attempt.hazards.is_empty().then_some(path));
            self.attempts.push(attempt);
        }
        Ok(paths)
    }

    fn play_whole(&mut self, rehearser: &Rehearser, trials: Vec<Trial>) -> Result<Vec<Rehearsal>> {
        let mut take_spare = |trial: &Trial| {
            let index = (self.spare.iter()).position(|spare| spare.trial.order == trial.order)?;
            Some(self.spare.remove(index))
        };
        let known: Vec<Option<Rehearsal>> = trials.iter().map(&mut take_spare).collect();
        let new = zip(trials, &known).filter_map(|(trial, known)| known.is_none().then_some(trial));
        let mut played = rehearser.play_all(&Vec::from_iter(new))?.into_iter();
        let in_order = known
            .into_iter()
            .map(|known| known.or_else(|| played.next()));
        Ok(in_order.flatten().collect())
    }

    /// Each is first tried lightly: it may fail at once, and a client that cannot start is slow to ask.
    fn play_last_moves(&self, rehearser: &Rehearser, paths: &[Path]) -> Result<Vec<Rehearsal>> {
        let light = paths
            .iter()
            .map(|path| path.trial(path.order.len(), &self.arrival));
        let mut played = rehearser.play_all(&Vec::from_iter(light))?;
        let unsettled = (0..paths.len()).filter(|index| !self.fails_outright(&played[*index]));
        let unsettled: Vec<usize> = unsettled.collect();
        let held = unsettled.iter().map(|index| &paths[*index]);
        let held = held.map(|path| path.trial(path.order.len() - 1, &self.arrival));
        for (index, rehearsal) in zip(&unsettled, rehearser.play_all(&Vec::from_iter(held))?) {
            played[*index] = rehearsal;
        }
        Ok(played)
    }

    fn fails_outright(&self, rehearsal: &Rehearsal) -> bool {
        let new = blame::triage(&rehearsal.harms, &self.today.harms, |_| false).hazards;
        (new.iter()).any(|harm| {
            matches!(
                harm.kind,
                HarmKind::Command(_)
                    | HarmKind::Start(_)
                    | HarmKind::Request(_)
                    | HarmKind::Lambdas
                    | HarmKind::Unstored
            )
        })
    }

    fn judge(&self, rehearsal: Rehearsal, rehearser: &Rehearser) -> Result<Attempt> {
        let changes_config = (rehearsal.trial.order.iter()).any(|step| step.part == Part::Config);
        let is_risk = |harm: &Harm| {
            let has_its_cause = changes_config || !harm.comes_of_changed_config();
            !rehearser.request.is_strict && harm.is_beyond_any_order() && has_its_cause
        };
        let Blamed { hazards, risks } = blame::triage(&rehearsal.harms, &self.today.harms, is_risk);
        if hazards.is_empty() && rehearsal.is_cut_short {
            return Err(cut_short());
        }
        Ok(Attempt {
            rehearsal,
            hazards,
            risks,
        })
    }
}
