//! Draws steps from a mix. It knows the kinds of step, and no recipe for any fault.

mod admin;
mod aws;
mod traffic;

use fastrand::Rng;
use itertools::{Itertools, iproduct};
use serde_json::{Value, json};

use super::draft::Draft;
use super::mix::{Extra, Level, Mix, Move, Pause};
use super::step::{Pick, Step};
use crate::chance::Chance;
use crate::feature::UsesOf;
use domain::action::Verb;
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
    pub steps: Vec<Step>,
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

    /// Half the histories in which a build with new features has a role get a use of one.
    pub fn with_one_of(mut self, uses: &Option<UsesOf>) -> Self {
        let (random, newest) = (&mut Rng::with_seed(self.seed), &self.mix.fleet.newest);
        let has_them =
            |uses: &&UsesOf| self.mix.fleet.actors[newest].version() == Some(&uses.version);
        let steps = (uses.as_ref().filter(has_them)).and_then(|uses| random.choice(&uses.steps));
        if let Some(mut steps) = steps.filter(|_| random.bool()).cloned() {
            (steps.iter_mut()).for_each(|step| step.reassign(UsesOf::ROLE, newest));
            let place = random.usize(self.steps.len() / 3..=self.steps.len()).max(1);
            let place = place.min(self.steps.len());
            self.steps.splice(place..place, steps);
        }
        self
    }

    /// Adds an ending that measures every balance. The recovery probes follow by themselves.
    pub fn finish(&self) -> Draft {
        let (random, mix) = (&mut Rng::with_seed(self.seed), &self.mix);
        let mut steps = self.steps.clone();
        steps.extend(Generator { random, mix }.ending(&self.steps));
        let leavers = mix.fleet.leavers.iter();
        steps.extend(leavers.map(|role| Step::by(role, Verb::Stop, json!({}))));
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

impl<'a> Generator<'a> {
    fn one_of<T: Clone>(&mut self, options: &[T]) -> T {
        self.random.one_of(options)
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.random.chance(percent)
    }

    fn extra(&mut self, extra: Extra, percent: u8) -> bool {
        self.mix.extras.contains(&extra) && self.chance(percent)
    }

    pub fn actor(&mut self) -> &'a str {
        let roles = self.mix.fleet.actors.keys().map(String::as_str);
        self.one_of(&roles.collect_vec())
    }

    fn bucket(&mut self) -> Value {
        let (entities, ancestors) = (&self.mix.entities, &self.mix.ancestors);
        let is_ancestor = !ancestors.is_empty() && self.chance(20);
        let entity = self.one_of(if is_ancestor { ancestors } else { entities });
        json!({"entity": entity, "resource": self.one_of(&self.mix.resources)})
    }

    /// A stack, running clients, entities and config at each level of the mix, perhaps in the middle of a rollout.
    fn opening(&mut self) -> Vec<Step> {
        let mix = self.mix;
        let newest = &mix.fleet.newest;
        let deployer = self.chance(12).then(|| self.actor());
        let mut steps = vec![
            Step::by(deployer.unwrap_or(newest), Verb::Deploy, json!({})),
            Step::by(newest, Verb::Open, json!({"auto_update": true})),
        ];
        steps.extend(self.hierarchy());
        for level in &mix.levels {
            let place = self.place(*level);
            steps.push(self.configure(newest, place));
        }
        // A bucket with no limits shows nothing.
        if !mix.levels.contains(&Level::System) {
            for place in self.every_place(mix.levels[0]) {
                if !steps.iter().any(|step| admin::sets(step, &place)) {
                    steps.push(self.set_limits(newest, place));
                }
            }
        }
        // Config has passed the gates by now, so the Lambdas may be of any build.
        if mix.fleet.is_mixed && self.chance(66) {
            steps.push(Step::by(self.actor(), Verb::Deploy, json!({})));
        }
        steps
    }

    /// Drains every limit of every bucket, lets some of it come back, and drains again.
    fn ending(&mut self, before: &[Step]) -> Vec<Step> {
        let mix = self.mix;
        let entities = mix.entities.iter().chain(mix.ancestors.first());
        let mut steps = Vec::new();
        for (entity, resource, (_, limit)) in
            iproduct!(entities, &mix.resources, mix.limits.iter().rev())
        {
            let request = json!({"entity": entity, "resource": resource, "consume": {limit: 1}});
            steps.push(traffic::drain(&mix.fleet.newest, request));
        }
        steps.push(Step::Wait(match self.chance(50) {
            true => self.random.u64(5..50),
            false => self.pause_seconds(before),
        }));
        if mix.moves.contains(&Move::Aggregate) {
            steps.push(aggregate(3));
        }
        steps.extend_from_within(..mix.limits.len());
        steps
    }

    /// One move, which may take several steps.
    pub fn next(&mut self, before: &[Step]) -> Vec<Step> {
        match self.one_of(&self.mix.moves) {
            Move::Wait => {
                // DynamoDB sweeps while time passes.
                let is_swept = self.mix.moves.contains(&Move::Sweep) && self.chance(75);
                let mut steps = vec![Step::Wait(self.pause_seconds(before))];
                steps.extend(is_swept.then(|| Step::Plain(Verb::Sweep, json!({}))));
                steps
            }
            Move::Heat => self.burst(),
            Move::Relay => self.relay(),
            Move::Hold => vec![self.held_lease(before)],
            Move::Disable => self.outage(),
            Move::Race => vec![self.race()],
            other => {
                let by = self.actor();
                vec![self.step(other, by)]
            }
        }
    }

    fn step(&mut self, kind: Move, by: &str) -> Step {
        let level = self.one_of(&self.mix.levels);
        let place = self.place(level);
        let mut step = match kind {
            Move::Configure => self.configure(by, place),
            Move::Delete => Step::by(by, Verb::DeleteLimits, place),
            Move::Read => self.read(by, place),
            Move::Cascade => self.cascade(by),
            Move::Disable => self.switch(by),
            Move::Reset => self.reset(by),
            Move::TopUp => self.top_up(by),
            Move::SetParent => self.set_parent(by),
            Move::Sweep => return Step::Plain(Verb::Sweep, json!({})),
            Move::Skew => {
                let offset = self.one_of(&["-10m", "-2s", "2s", "10m"]);
                return Step::by(by, Verb::Skew, json!({"offset": offset}));
            }
            Move::Aggregate if self.chance(20) => {
                Step::Plain(Verb::Aggregate, json!({"redeliver": true}))
            }
            Move::Aggregate => aggregate(self.random.u8(1..=3)),
            Move::Redeploy => self.redeploy(by),
            Move::Restart => Step::by(by, Verb::Open, json!({"auto_update": self.random.bool()})),
            Move::Drain => traffic::drain(by, self.request()),
            Move::Acquire | Move::Hold | Move::Wait | Move::Heat | Move::Race | Move::Relay => {
                self.acquire(by)
            }
        };
        if let Some(fault) = self.fault(kind) {
            step.set("faults", json!([fault]));
        }
        step
    }

    fn fault(&mut self, kind: Move) -> Option<Value> {
        if !self.extra(Extra::Fault, 35) {
            return aws::fault(self.random, kind)
                .filter(|_| self.mix.extras.contains(&Extra::Fault));
        }
        let (inject, request) = self.one_of(&FAULTS);
        Some(json!({"request": request, "inject": inject, "nth": self.random.u8(1..=4)}))
    }

    /// A move of the mix that is one step of an actor, or of the aggregator.
    fn single_move(&mut self) -> Move {
        let mut moves = self.mix.moves.clone();
        moves.retain(|kind| ![Move::Skew, Move::Sweep].contains(kind));
        self.one_of(&moves)
    }

    fn race(&mut self) -> Step {
        let (roles, count) = (self.mix.fleet.actors.keys(), self.random.usize(2..=3));
        let mut lanes: Vec<Vec<Step>> = Vec::new();
        for by in self.random.choose_multiple(roles, count) {
            let step = match self.single_move() {
                Move::Drain => self.step(Move::Acquire, by),
                kind => self.step(kind, by),
            };
            // One shard of a stream has one reader at a time.
            if !step.is(Verb::Aggregate) || !lanes.iter().any(|lane| lane[0].is(Verb::Aggregate)) {
                lanes.push(vec![step]);
            }
        }
        match &lanes[..] {
            [only] => only[0].clone(),
            _ => Step::race(lanes, self.one_of(&[Pick::Random, Pick::Pct])),
        }
    }

    /// A moment, some minutes, or a jump to either side of a window's or a day's end.
    fn pause_seconds(&mut self, before: &[Step]) -> u64 {
        let passed: u64 = before.iter().map(Step::seconds).sum();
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
        (START_MS / 1000 + self.mix.offset_seconds).unsigned_abs()
    }
}

/// The keys of both, with the second's in place of the first's.
fn with(mut first: Value, second: Value) -> Value {
    for (key, value) in second.as_object().into_iter().flatten() {
        first[key] = value.clone();
    }
    first
}

fn aggregate(batches: u8) -> Step {
    Step::Plain(Verb::Aggregate, json!({"batches": batches}))
}
