//! Draws acquires.

use serde_json::{Value, json};

use super::{Generator, aggregate, with};
use crate::explore::mix::Extra;
use crate::explore::step::{Pick, Step};
use domain::action::Verb;
use domain::history::refusals_that_show_empty;

/// More than any limit here allows at once, so that an excess shows.
const DRAIN_LIMIT: u32 = 50;
/// Emptying 32 shards would take most of a search, and a drain that stops early only shows less.
const DRAINED_SHARDS: i64 = 4;

pub fn drain(by: &str, request: Value) -> Step {
    let bounds =
        json!({"times": DRAIN_LIMIT, "refusals": refusals_that_show_empty(DRAINED_SHARDS)});
    Step::by(by, Verb::Drain, with(request, bounds))
}

impl Generator<'_> {
    pub(super) fn request(&mut self) -> Value {
        let mut request = self.bucket();
        let limits = self.some_limits().into_iter();
        request["consume"] = limits
            .map(|(_, name)| (name, self.one_of(&[1, 1, 1, 2, 3])))
            .collect();
        if self.extra(Extra::SlowPath, 50) {
            request["path"] = "slow".into();
        }
        request
    }

    pub(super) fn acquire(&mut self, by: &str) -> Step {
        Step::by(by, Verb::Acquire, self.lease())
    }

    fn lease(&mut self) -> Value {
        let mut lease = self.request();
        if self.chance(33) {
            lease["times"] = self.random.u8(2..=4).into();
        }
        if self.extra(Extra::Override, 25) {
            lease["limits"] = self.limits();
        }
        if self.extra(Extra::Adjust, 40) {
            lease["adjust"] = self.adjustment(&lease);
        }
        if self.extra(Extra::Rollback, 30) {
            lease["rollback"] = true.into();
        }
        if self.extra(Extra::Allow, 50) {
            lease["on_unavailable"] = "allow".into();
        }
        lease
    }

    fn adjustment(&mut self, lease: &Value) -> Value {
        let declared = lease["consume"].as_object().into_iter().flatten();
        let name = self.one_of(&declared.map(|(name, _)| name).collect::<Vec<_>>());
        json!({name: self.one_of(&[-1, -1, 1, 3, 9])})
    }

    /// A lease that stays open while time passes and another actor goes on.
    pub(super) fn held_lease(&mut self, before: &[Step]) -> Step {
        let mut actors = self.random.choose_multiple(self.mix.fleet.actors.keys(), 2);
        self.random.shuffle(&mut actors);
        let (mut lease, pause) = (self.request(), self.pause_seconds(before));
        if self.random.bool() {
            lease["rollback"] = true.into();
        } else {
            lease["adjust"] = self.adjustment(&lease);
        }
        lease["held_for"] = format!("{}s", pause + 2).into();
        let mut meanwhile = vec![Step::Wait(pause + 1)];
        for _ in 0..self.random.usize(..=2) {
            let kind = self.single_move();
            meanwhile.push(self.step(kind, actors[1]));
        }
        let holder = vec![Step::by(actors[0], Verb::Acquire, lease)];
        Step::race(vec![holder, meanwhile], Pick::InOrder)
    }

    pub(super) fn relay(&mut self) -> Vec<Step> {
        let mut apps: Vec<&String> = self.mix.fleet.actors.keys().collect();
        apps.retain(|role| role.starts_with("app"));
        self.random.shuffle(&mut apps);
        apps.into_iter().map(|by| self.acquire(by)).collect()
    }

    /// What heavy traffic on one bucket looks like: its write capacity is low for a moment.
    pub(super) fn burst(&mut self) -> Vec<Step> {
        let (bucket, by) = (self.bucket(), self.actor());
        let left = self.one_of(&[0, 100]);
        let mut acquire = || Step::by(by, Verb::Acquire, with(self.lease(), bucket.clone()));
        let heat = Step::Plain(Verb::Heat, with(json!({"left": left}), bucket.clone()));
        let mut steps = vec![acquire(), heat, acquire()];
        if self.chance(75) {
            steps.push(Step::Plain(Verb::Aggregate, json!({})));
        }
        steps.push(Step::Plain(Verb::Cool, bucket));
        steps.extend(self.chance(25).then(|| aggregate(3)));
        steps
    }
}
