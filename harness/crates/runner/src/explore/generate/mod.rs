//! Draws steps from a mix. It knows the kinds of step, and no recipe for any fault.

mod admin;
mod aws;
mod traffic;

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::draft::{Draft, seconds_taken, split, wait};
use super::mix::{self, Extra, Level, Mix, Move, Pause};
use domain::time::{DAY_MS, START_MS};

const FAULTS: [(&str, &str); 7] = [
    ("throttle", "any"),
    ("conflict", "write"),
    ("unprocessed", "read"),
    ("lost_reply", "write"),
    ("stale_read", "read"),
    ("kill", "any"),
    ("kill", "write"),
];

/// A history without its ending.
#[derive(Debug, Clone)]
pub struct Outline {
    pub mix: Mix,
    pub steps: Vec<Value>,
    pub seed: u64,
}

impl Outline {
    pub fn draw(random: &mut Rng, mix: Mix) -> Self {
        let mut generator = Generator { random, mix: &mix };
        let mut steps = generator.opening();
        let (start, moves) = (steps.len(), if mix.is_routine { 3..6 } else { 4..22 });
        for _ in 0..generator.random.usize(moves) {
            let next = generator.next(&steps);
            steps.extend(next);
        }
        if mix.is_routine {
            let round = start..steps.len();
            (0..random.usize(1..=2)).for_each(|_| steps.extend_from_within(round.clone()));
        }
        Self {
            steps,
            seed: random.u64(..1_000_000),
            mix,
        }
    }

    /// Adds an ending that measures every balance. The recovery probes follow by themselves.
    pub fn finish(&self) -> Draft {
        let (random, mix) = (&mut Rng::with_seed(self.seed), &self.mix);
        let mut steps = self.steps.clone();
        steps.extend(Generator { random, mix }.ending(&self.steps));
        steps.extend((mix.fleet.leavers.iter()).map(|role| json!({"stop": {"by": role}})));
        Draft {
            actors: mix.fleet.actors.clone(),
            steps,
            seed: self.seed,
        }
    }
}

pub struct Generator<'a> {
    pub random: &'a mut Rng,
    pub mix: &'a Mix,
}

impl Generator<'_> {
    fn one_of<T: Clone>(&mut self, options: &[T]) -> T {
        mix::one_of(self.random, options)
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    fn extra(&mut self, extra: Extra, percent: u8) -> bool {
        self.mix.extras.contains(&extra) && self.chance(percent)
    }

    pub fn actor(&mut self) -> String {
        self.one_of(&self.mix.fleet.actors.keys().collect::<Vec<_>>())
            .clone()
    }

    fn bucket(&mut self) -> Value {
        let is_ancestor = !self.mix.ancestors.is_empty() && self.chance(20);
        let entities = if is_ancestor {
            &self.mix.ancestors
        } else {
            &self.mix.entities
        };
        json!({"entity": self.one_of(entities), "resource": self.one_of(&self.mix.resources)})
    }

    /// A stack, running clients, entities and config at each level of the mix, perhaps in the middle of a rollout.
    fn opening(&mut self) -> Vec<Value> {
        let mix = self.mix;
        let newest = &mix.fleet.newest;
        let mut steps = vec![
            json!({"deploy": {"by": if self.chance(12) { self.actor() } else { newest.clone() }}}),
            json!({"open": {"by": newest, "auto_update": true}}),
        ];
        steps.extend(self.hierarchy());
        for level in &mix.levels {
            let place = self.place(*level);
            steps.push(self.configure(newest, place));
        }
        // A bucket with no limits shows nothing.
        if !mix.levels.contains(&Level::System) {
            let level = mix.levels[0];
            let mut places = self.every_place(level);
            places.retain(|place| !steps.iter().any(|step| admin::sets(step, place)));
            steps.extend(
                places
                    .into_iter()
                    .map(|place| self.set_limits(newest, place)),
            );
        }
        // Config has passed the gates by now, so the Lambdas may be of any build.
        if mix.fleet.is_mixed && self.chance(66) {
            steps.push(json!({"deploy": {"by": self.actor()}}));
        }
        steps
    }

    /// Drains every limit of every bucket, lets some of it come back, and drains again.
    fn ending(&mut self, before: &[Value]) -> Vec<Value> {
        let mix = self.mix;
        let mut drains = Vec::new();
        for entity in mix.entities.iter().chain(mix.ancestors.first()) {
            for resource in &mix.resources {
                let request = |(_, limit): &(_, String)| json!({"by": mix.fleet.newest, "entity": entity, "resource": resource, "consume": {limit: 1}});
                drains.extend(mix.limits.iter().rev().map(request).map(traffic::drain));
            }
        }
        let again = drains[..mix.limits.len()].to_vec();
        let pause = if self.chance(50) {
            self.random.u64(5..50)
        } else {
            self.pause_seconds(before)
        };
        drains.push(wait(pause));
        drains.extend(
            mix.moves
                .contains(&Move::Aggregate)
                .then(|| json!({"aggregate": {"batches": 3}})),
        );
        drains.extend(again);
        drains
    }

    /// One move, which may take several steps.
    pub fn next(&mut self, before: &[Value]) -> Vec<Value> {
        match self.one_of(&self.mix.moves) {
            Move::Wait => {
                // DynamoDB sweeps while time passes.
                let is_swept = self.mix.moves.contains(&Move::Sweep) && self.chance(75);
                let sweep = is_swept.then(|| json!({"sweep": {}}));
                [wait(self.pause_seconds(before))]
                    .into_iter()
                    .chain(sweep)
                    .collect()
            }
            Move::Heat => self.burst(),
            Move::Relay => self.relay(),
            Move::Hold => vec![self.held_lease(before)],
            Move::Disable => self.outage(),
            Move::Race => vec![self.race()],
            other => {
                let by = self.actor();
                vec![self.step(other, &by)]
            }
        }
    }

    fn step(&mut self, kind: Move, by: &str) -> Value {
        let level = self.one_of(&self.mix.levels);
        let place = self.place(level);
        let mut step = match kind {
            Move::Configure => self.configure(by, place),
            Move::Delete => json!({"delete_limits": with(place, json!({"by": by}))}),
            Move::Read => self.read(by, place),
            Move::Cascade => self.cascade(by),
            Move::Disable => self.switch(by),
            Move::Reset => self.reset(by),
            Move::TopUp => self.top_up(by),
            Move::SetParent => self.set_parent(by),
            Move::Sweep => return json!({"sweep": {}}),
            Move::Skew => {
                return json!({"skew": {"by": by, "offset": self.one_of(&["-10m", "-2s", "2s", "10m"])}});
            }
            Move::Aggregate if self.chance(20) => json!({"aggregate": {"redeliver": true}}),
            Move::Aggregate => json!({"aggregate": {"batches": self.random.u8(1..=3)}}),
            Move::Redeploy => self.redeploy(by),
            Move::Restart => json!({"open": {"by": by, "auto_update": self.random.bool()}}),
            Move::Drain => traffic::drain(self.request(by)),
            Move::Acquire | Move::Hold | Move::Wait | Move::Heat | Move::Race | Move::Relay => {
                json!({"acquire": self.lease(by)})
            }
        };
        if self.extra(Extra::Fault, 35) {
            let ((inject, request), verb) = (self.one_of(&FAULTS), split(&step).0.to_owned());
            step[verb]["faults"] =
                json!([{"request": request, "inject": inject, "nth": self.random.u8(1..=4)}]);
        } else if self.mix.extras.contains(&Extra::Fault)
            && let Some(fault) = aws::fault(self.random, kind)
        {
            let verb = split(&step).0.to_owned();
            step[verb]["faults"] = json!([fault]);
        }
        step
    }

    /// A move of the mix that is one step of an actor, or of the aggregator.
    fn single_move(&mut self) -> Move {
        let is_single = |own: &Move| ![Move::Skew, Move::Sweep].contains(own);
        self.one_of(
            &self
                .mix
                .moves
                .iter()
                .copied()
                .filter(is_single)
                .collect::<Vec<_>>(),
        )
    }

    fn race(&mut self) -> Value {
        let count = self.random.usize(2..=3);
        let actors = self
            .random
            .choose_multiple(self.mix.fleet.actors.keys(), count);
        let lane = |by: &String| match self.single_move() {
            Move::Drain => self.step(Move::Acquire, by),
            kind => self.step(kind, by),
        };
        let mut lanes: Vec<Value> = actors.into_iter().map(lane).collect();
        // One shard of a stream has one reader at a time.
        let mut aggregators = 0;
        lanes.retain(|lane| {
            aggregators += usize::from(split(lane).0 == "aggregate");
            split(lane).0 != "aggregate" || aggregators == 1
        });
        match lanes.len() {
            1 => lanes.remove(0),
            _ => json!({"concurrently": {"lanes": lanes, "pick": self.one_of(&["random", "pct"])}}),
        }
    }

    /// A moment, some minutes, or a jump to either side of a window's or a day's end.
    fn pause_seconds(&mut self, before: &[Value]) -> u64 {
        let passed: u64 = before.iter().map(seconds_taken).sum();
        let day = DAY_MS.unsigned_abs() / 1000;
        let to_edge = match self.one_of(&self.mix.pauses) {
            Pause::Seconds => return self.random.u64(1..=90),
            Pause::Minutes => return 60 * self.random.u64(2..=25),
            Pause::OneWindow => self.mix.window_seconds,
            Pause::WindowEnd => self.mix.window_seconds - passed % self.mix.window_seconds,
            Pause::DayEnd => day - (self.local_start_seconds() + passed) % day,
        };
        (to_edge + self.random.u64(..=2)).saturating_sub(1).max(1)
    }

    fn local_start_seconds(&self) -> u64 {
        (START_MS / 1000 + self.mix.zone.offset_seconds).unsigned_abs()
    }
}

/// The keys of both, with the second's in place of the first's.
fn with(first: Value, second: Value) -> Value {
    let fields = |value| {
        if let Value::Object(fields) = value {
            fields
        } else {
            Map::new()
        }
    };
    fields(first).into_iter().chain(fields(second)).collect()
}
