//! Makes a draft as small as it can be while it still shows a breach.

use itertools::Itertools;
use serde_json::Value;

use super::draft::{Actor, Draft};
use super::step::{Pick, Race, Step};
use super::trial::{Depth, Runner};
use host::interrupt;
use judge::{Failure, Standing};
use scenario::invariants::Signature;

/// The most drafts that are played to shrink one finding.
pub const MANY_TRIALS: usize = 200;
pub const FEW_TRIALS: usize = 8;

/// A step is still a step without any of these.
const OPTIONAL_KEYS: [&str; 17] = [
    "refusals",
    "faults",
    "adjust",
    "rollback",
    "on_unavailable",
    "path",
    "times",
    "flags",
    "redeliver",
    "batches",
    "auto_update",
    "cascade",
    "schedule",
    "soft",
    "refill_amount",
    "refill_period",
    "limits",
];

struct Shrinker<'a> {
    shows_the_breach: &'a dyn Fn(&Draft) -> bool,
    best: Draft,
    trials_left: usize,
}

/// The smallest draft that `trials` runs arrive at, and the breach in it, whose standing is no better.
pub fn shrink(
    runner: &Runner,
    whole: &Draft,
    (signature, standing): (Signature, Option<Standing>),
    trials: usize,
) -> Option<(Draft, Failure)> {
    let breach_in = |draft: &Draft, depth| {
        let breach = runner.play(draft, depth).ok()?.breach(signature).cloned();
        breach.filter(|breach| breach.standing <= standing)
    };
    let shrunk_at = |depth, trials_left| {
        let shrinker = Shrinker {
            shows_the_breach: &|draft| breach_in(draft, depth).is_some(),
            best: whole.clone(),
            trials_left,
        };
        let draft = shrinker.finish(runner);
        breach_in(&draft, Depth::Standings).map(|breach| (draft, breach))
    };
    // Without the baseline a new breach can shrink into one that is not, and then it takes the baseline.
    shrunk_at(Depth::Breaches, trials).or_else(|| shrunk_at(Depth::Standings, trials / 4))
}

impl Shrinker<'_> {
    fn finish(mut self, runner: &Runner) -> Draft {
        self.write_down_orders(runner);
        loop {
            let before = self.best.clone();
            self.drop_steps();
            self.simplify_steps();
            self.merge_waits();
            self.merge_actors();
            if self.best == before {
                return self.best;
            }
        }
    }

    /// Keeps a change if the breach still shows with it.
    fn try_change(&mut self, change: impl FnOnce(&mut Draft)) -> bool {
        let mut draft = self.best.clone();
        change(&mut draft);
        if draft == self.best || self.trials_left == 0 || interrupt::requested() {
            return false;
        }
        self.trials_left -= 1;
        let is_kept = (self.shows_the_breach)(&draft);
        if is_kept {
            self.best = draft;
        }
        is_kept
    }

    fn try_replacing(&mut self, range: std::ops::Range<usize>, steps: Vec<Step>) -> bool {
        self.try_change(|draft| drop(draft.steps.splice(range, steps)))
    }

    /// Replaces each drawn interleaving with the order that it gave, which then survives other changes.
    fn write_down_orders(&mut self, runner: &Runner) {
        let is_drawn = |step: &Step| matches!(step, Step::Race(race) if race.pick != Pick::InOrder);
        if self.best.steps.iter().any(is_drawn)
            && let Ok(trial) = runner.play(&self.best, Depth::Breaches)
        {
            self.try_change(|draft| {
                for (step, order) in draft.steps.iter_mut().zip(trial.history.orders) {
                    if let (true, Step::Race(race)) = (is_drawn(step), step) {
                        (race.order, race.pick) = (order, Pick::InOrder);
                    }
                }
            });
        }
    }

    /// Long stretches first, from the end.
    fn drop_steps(&mut self) {
        for size in [16, 8, 4, 2, 1] {
            let mut end = self.best.steps.len();
            while end >= size {
                let is_dropped = self.try_replacing(end - size..end, Vec::new());
                end -= if is_dropped || size > 2 { size } else { 1 };
            }
        }
    }

    fn simplify_steps(&mut self) {
        let mut index = 0;
        while let Some(step) = self.best.steps.get(index) {
            let mut simpler = replacements(step).into_iter();
            let is_simpler = simpler.any(|steps| self.try_replacing(index..index + 1, steps));
            index += usize::from(!is_simpler);
        }
    }

    fn merge_waits(&mut self) {
        for index in (1..self.best.steps.len()).rev() {
            if let [Step::Wait(first), Step::Wait(second)] = self.best.steps[index - 1..=index] {
                self.try_replacing(index - 1..index + 1, vec![Step::Wait(first + second)]);
            }
        }
    }

    /// Gives one actor's steps to another of its build, or has it use the async API.
    fn merge_actors(&mut self) {
        let actors = self.best.actors.clone();
        for (role, actor) in actors.iter().rev() {
            if self.best.needed_actors().all(|(needed, _)| needed != role) {
                continue;
            }
            let mut earlier = actors.range::<String, _>(..role);
            let twin = earlier.find(|(_, other)| other.build == actor.build);
            let merge = |draft: &mut Draft| {
                if let Some((twin, _)) = twin {
                    for step in &mut draft.steps {
                        step.reassign(role, twin);
                    }
                }
            };
            if !self.try_change(merge) {
                let plain = Actor::new(actor.build.clone(), false);
                self.try_change(|draft| drop(draft.actors.insert(role.clone(), plain)));
            }
        }
    }
}

/// The simpler things that could stand in a step's place, the simplest first.
fn replacements(step: &Step) -> Vec<Vec<Step>> {
    match step {
        Step::Wait(_) => Vec::new(),
        Step::Plain(verb, keys) => {
            let fewer = without_one_key(keys, verb.word()).into_iter();
            fewer.map(|keys| vec![Step::Plain(*verb, keys)]).collect()
        }
        Step::Race(race) => {
            let in_turn = [
                race.lanes.concat(),
                race.lanes.iter().rev().cloned().concat(),
            ];
            let races = simpler_races(race)
                .into_iter()
                .map(|race| vec![Step::Race(race)]);
            in_turn.into_iter().chain(races).collect()
        }
    }
}

/// With a step fewer, a lane fewer, a shorter order, or a simpler step.
fn simpler_races(race: &Race) -> Vec<Race> {
    let mut simpler = Vec::new();
    let mut offer = |change: &dyn Fn(&mut Race)| change(simpler.push_mut(race.clone()));
    let lanes = race.lanes.iter().enumerate();
    let places = lanes.flat_map(|(lane, steps)| (0..steps.len()).map(move |index| (lane, index)));
    for (lane, index) in places
        .clone()
        .filter(|(lane, _)| race.lanes[*lane].len() > 1)
    {
        offer(&|race| drop(race.lanes[lane].remove(index)));
    }
    for lane in (0..race.lanes.len()).filter(|_| race.lanes.len() > 2) {
        offer(&|race| {
            race.lanes.remove(lane);
            let others = race.order.iter().filter(|turn| **turn != lane);
            race.order = others
                .map(|turn| turn - usize::from(*turn > lane))
                .collect();
        });
    }
    if let Some(all_but_one) = race.order.len().checked_sub(1) {
        offer(&|race| race.order.truncate(race.order.len() / 2));
        offer(&|race| race.order.truncate(all_but_one));
    }
    for (lane, index) in places {
        for steps in replacements(&race.lanes[lane][index]) {
            offer(&|race| drop(race.lanes[lane].splice(index..=index, steps.clone())));
        }
    }
    simpler
}

/// Each way to leave out one optional key, or one of several limits.
fn without_one_key(keys: &Value, parent: &str) -> Vec<Value> {
    let mut simpler = Vec::new();
    for (index, item) in keys.as_array().into_iter().flatten().enumerate() {
        for inner in without_one_key(item, "") {
            simpler.push_mut(keys.clone())[index] = inner;
        }
    }
    let Some(fields) = keys.as_object() else {
        return simpler;
    };
    let is_one_of_several = ["limits", "consume"].contains(&parent) && fields.len() > 1;
    for (key, field) in fields {
        // Only an acquire's `limits` is optional, and a drain's `times` keeps it short.
        let is_needed =
            key == "limits" && parent != "acquire" || key == "times" && parent == "drain";
        if is_one_of_several || OPTIONAL_KEYS.contains(&key.as_str()) && !is_needed {
            let mut rest = fields.clone();
            rest.remove(key);
            simpler.push(rest.into());
        }
        for inner in without_one_key(field, key) {
            simpler.push_mut(keys.clone())[key] = inner;
        }
    }
    simpler
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use domain::action::Verb;

    #[test]
    fn a_race_that_loses_a_lane_keeps_the_order_of_the_others() {
        let lanes = Vec::from(["a", "b", "c"].map(|by| vec![Step::by(by, Verb::Open, json!({}))]));
        let race = Race {
            order: vec![2, 0, 1, 2],
            pick: Pick::InOrder,
            lanes,
        };
        let without_the_second = &simpler_races(&race)[1];
        assert!(without_the_second.lanes[1][0].is_by("c"));
        assert_eq!(without_the_second.order, [1, 0, 1]);
    }
}
