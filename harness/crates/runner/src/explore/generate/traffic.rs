//! Draws acquires.

use serde_json::{Value, json};

use super::{Generator, with};
use crate::explore::draft::wait;
use crate::explore::mix::Extra;
use domain::history::refusals_that_show_empty;

/// More than any limit here allows at once, so that an excess shows.
const DRAIN_LIMIT: u32 = 50;
/// Emptying 32 shards would take most of a search, and a drain that stops early only shows less.
const DRAINED_SHARDS: i64 = 4;

pub fn drain(request: Value) -> Value {
    let bounds =
        json!({"times": DRAIN_LIMIT, "refusals": refusals_that_show_empty(DRAINED_SHARDS)});
    json!({"drain": with(request, bounds)})
}

impl Generator<'_> {
    pub(super) fn request(&mut self, by: &str) -> Value {
        let mut request = with(self.bucket(), json!({"by": by}));
        let limits = self.some_limits().into_iter();
        request["consume"] = limits
            .map(|(_, name)| (name, self.one_of(&[1, 1, 1, 2, 3])))
            .collect();
        if self.extra(Extra::SlowPath, 50) {
            request["path"] = "slow".into();
        }
        request
    }

    pub(super) fn lease(&mut self, by: &str) -> Value {
        let mut lease = self.request(by);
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
    pub(super) fn held_lease(&mut self, before: &[Value]) -> Value {
        let mut actors = self.random.choose_multiple(self.mix.fleet.actors.keys(), 2);
        self.random.shuffle(&mut actors);
        let (mut lease, pause) = (self.request(actors[0]), self.pause_seconds(before));
        if self.random.bool() {
            lease["rollback"] = true.into();
        } else {
            lease["adjust"] = self.adjustment(&lease);
        }
        lease["held_for"] = format!("{}s", pause + 2).into();
        let mut meanwhile = vec![wait(pause + 1)];
        for _ in 0..self.random.usize(..=2) {
            let kind = self.single_move();
            meanwhile.push(self.step(kind, actors[1]));
        }
        json!({"concurrently": {"lanes": [{"acquire": lease}, meanwhile], "pick": "in_order"}})
    }

    pub(super) fn relay(&mut self) -> Vec<Value> {
        let mut apps: Vec<&String> = self.mix.fleet.actors.keys().collect();
        apps.retain(|role| role.starts_with("app"));
        self.random.shuffle(&mut apps);
        let turn = |by: &String| json!({"acquire": self.lease(by)});
        apps.into_iter().map(turn).collect()
    }

    /// What heavy traffic on one bucket looks like: its write capacity is low for a moment.
    pub(super) fn burst(&mut self) -> Vec<Value> {
        let (bucket, by) = (self.bucket(), self.actor());
        let left = self.one_of(&[0, 100]);
        let [first, second] =
            [(); 2].map(|()| json!({"acquire": with(self.lease(&by), bucket.clone())}));
        let mut steps = vec![
            first,
            json!({"heat": with(bucket.clone(), json!({"left": left}))}),
            second,
        ];
        steps.extend(self.chance(75).then(|| json!({"aggregate": {}})));
        steps.push(json!({"cool": bucket}));
        steps.extend(
            self.chance(25)
                .then(|| json!({"aggregate": {"batches": 3}})),
        );
        steps
    }
}
