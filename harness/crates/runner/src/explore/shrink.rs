//! Makes a draft as small as it can be while it still shows a breach.

use serde_json::{Value, json};

use super::draft::{Draft, lanes, steps_of, wait, waited_seconds};
use super::trial::{Depth, Runner};
use host::interrupt;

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

/// Plays at most `trials` drafts.
pub fn shrink(
    runner: &Runner,
    draft: &Draft,
    trials: usize,
    shows_the_breach: &dyn Fn(&Draft) -> bool,
) -> Draft {
    let mut shrinker = Shrinker {
        shows_the_breach,
        best: draft.clone(),
        trials_left: trials,
    };
    shrinker.write_down_orders(runner);
    loop {
        let before = shrinker.best.clone();
        shrinker.drop_steps();
        shrinker.simplify_steps();
        shrinker.merge_waits();
        shrinker.merge_actors();
        if shrinker.best == before {
            return shrinker.best;
        }
    }
}

impl Shrinker<'_> {
    /// Keeps a draft if it still shows the breach.
    fn try_draft(&mut self, draft: Draft) -> bool {
        let may_go_on = self.trials_left > 0 && !interrupt::requested();
        self.trials_left = self.trials_left.saturating_sub(1);
        let still_breaks = may_go_on && (self.shows_the_breach)(&draft);
        if still_breaks {
            self.best = draft;
        }
        still_breaks
    }

    fn try_replacing(&mut self, range: std::ops::Range<usize>, steps: Vec<Value>) -> bool {
        let mut draft = self.best.clone();
        draft.steps.splice(range, steps);
        self.try_draft(draft)
    }

    /// Replaces each drawn interleaving with the order that it gave, which then survives other changes.
    fn write_down_orders(&mut self, runner: &Runner) {
        let is_drawn =
            |step: &Value| lanes(step).is_some() && step["concurrently"]["pick"] != "in_order";
        if !self.best.steps.iter().any(is_drawn) {
            return;
        }
        let Ok(trial) = runner.play(&self.best, Depth::Breaches) else {
            return;
        };
        let mut draft = self.best.clone();
        for (step, order) in draft
            .steps
            .iter_mut()
            .zip(&trial.history.orders)
            .filter(|(step, _)| is_drawn(step))
        {
            step["concurrently"]["order"] = json!(order);
            step["concurrently"]["pick"] = "in_order".into();
        }
        self.try_draft(draft);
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
            let is_simpler = replacements(step)
                .into_iter()
                .any(|steps| self.try_replacing(index..index + 1, steps));
            index += usize::from(!is_simpler);
        }
    }

    fn merge_waits(&mut self) {
        for index in (1..self.best.steps.len()).rev() {
            if let [Some(first), Some(second)] =
                [index - 1, index].map(|at| waited_seconds(&self.best.steps[at]))
            {
                self.try_replacing(index - 1..index + 1, vec![wait(first + second)]);
            }
        }
    }

    /// Gives one actor's steps to another of its build, or has it use the async API.
    fn merge_actors(&mut self) {
        for role in self.best.actors.keys().cloned().rev().collect::<Vec<_>>() {
            let Some((_, actor)) = self.best.cast().find(|(name, _)| **name == role) else {
                continue;
            };
            let twin = self
                .best
                .actors
                .iter()
                .find(|(name, other)| **name < role && other["version"] == actor["version"]);
            let (mut merged, mut plain) = (self.best.clone(), self.best.clone());
            merged.steps.iter_mut().for_each(|step| {
                twin.into_iter()
                    .for_each(|(twin, _)| reassign(step, &role, twin))
            });
            plain
                .actors
                .insert(role, json!({"version": actor["version"]}));
            let _ = [merged, plain]
                .into_iter()
                .any(|draft| draft != self.best && self.try_draft(draft));
        }
    }
}

fn reassign(value: &mut Value, from: &str, to: &str) {
    match value {
        Value::String(role) if role == from => to.clone_into(role),
        Value::Array(items) => items.iter_mut().for_each(|item| reassign(item, from, to)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| reassign(field, from, to)),
        _ => {}
    }
}

/// The simpler things that could stand in a step's place, the simplest first.
fn replacements(step: &Value) -> Vec<Vec<Value>> {
    let mut simpler = Vec::new();
    if let Some(lanes) = lanes(step) {
        simpler.push(lanes.iter().flat_map(steps_of).cloned().collect());
        simpler.push(lanes.iter().rev().flat_map(steps_of).cloned().collect());
        for (lane, steps) in lanes
            .iter()
            .map(steps_of)
            .enumerate()
            .filter(|(_, steps)| steps.len() > 1)
        {
            for index in 0..steps.len() {
                let mut fewer = step.clone();
                fewer["concurrently"]["lanes"][lane] =
                    [&steps[..index], &steps[index + 1..]].concat().into();
                simpler.push(vec![fewer]);
            }
        }
        let order = step["concurrently"]["order"]
            .as_array()
            .cloned()
            .unwrap_or_default();
        for index in (0..lanes.len()).filter(|_| lanes.len() > 2) {
            let mut fewer = step.clone();
            fewer["concurrently"]["lanes"] = lanes
                .iter()
                .enumerate()
                .filter(|(own, _)| *own != index)
                .map(|(_, lane)| lane.clone())
                .collect();
            let others = order
                .iter()
                .filter_map(Value::as_u64)
                .filter(|lane| *lane != index as u64);
            fewer["concurrently"]["order"] = others
                .map(|lane| lane - u64::from(lane > index as u64))
                .collect();
            simpler.push(vec![fewer]);
        }
        for kept in [order.len() / 2, order.len().saturating_sub(1)]
            .into_iter()
            .filter(|kept| *kept < order.len())
        {
            let mut shorter = step.clone();
            shorter["concurrently"]["order"] = order[..kept].into();
            simpler.push(vec![shorter]);
        }
    }
    simpler.extend(without_one_key(step, "").into_iter().map(|step| vec![step]));
    simpler
}

/// Each way to leave out one optional key, or one of several limits.
fn without_one_key(value: &Value, own_key: &str) -> Vec<Value> {
    let replaced = |pointer: &dyn Fn(&mut Value) -> &mut Value, inner: Value| {
        let mut whole = value.clone();
        *pointer(&mut whole) = inner;
        whole
    };
    let mut simpler = Vec::new();
    for (key, field) in value.as_object().into_iter().flatten() {
        let others = value
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(other, _)| *other != key);
        let rest: Value = others
            .map(|(other, field)| (other.clone(), field.clone()))
            .collect();
        let is_one_of_several = ["limits", "consume"].contains(&own_key) && rest != json!({});
        // Only an acquire's `limits` is optional, and a drain's `times` keeps it short.
        let is_needed =
            key == "limits" && own_key != "acquire" || key == "times" && own_key == "drain";
        simpler.extend(
            (is_one_of_several || OPTIONAL_KEYS.contains(&key.as_str()) && !is_needed)
                .then_some(rest),
        );
        simpler.extend(
            without_one_key(field, key)
                .into_iter()
                .map(|inner| replaced(&|whole| &mut whole[key], inner)),
        );
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        simpler.extend(
            without_one_key(item, "")
                .into_iter()
                .map(|inner| replaced(&|whole| &mut whole[index], inner)),
        );
    }
    simpler
}
