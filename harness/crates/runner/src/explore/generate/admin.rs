//! Draws limits, and the steps of admins and operators.

use itertools::{Itertools, iproduct};
use serde_json::{Value, json};

use super::{Generator, with};
use crate::explore::mix::{Extra, Level, LimitKind};
use crate::explore::step::Step;
use domain::action::Verb;
use domain::release::Capability;
use domain::table::key::ANY_RESOURCE;

/// Whether a step is a `set_limits` on this place.
pub fn sets(step: &Step, place: &Value) -> bool {
    let is_same = |key| step.get(key) == place.get(key);
    step.is(Verb::SetLimits) && is_same("entity") && is_same("resource")
}

impl Generator<'_> {
    /// All the limits of the mix, or sometimes a part of them.
    pub(super) fn some_limits(&mut self) -> Vec<(LimitKind, String)> {
        let all = self.mix.limits.clone();
        let count = match self.extra(Extra::SomeLimits, 50) {
            true => self.random.usize(1..=all.len()),
            false => all.len(),
        };
        self.random.choose_multiple(all, count)
    }

    pub(super) fn limits(&mut self) -> Value {
        let limits = self.some_limits().into_iter();
        limits
            .map(|(kind, name)| (name, self.limit(kind)))
            .collect()
    }

    fn limit(&mut self, kind: LimitKind) -> Value {
        let (capacity, zone) = (self.one_of(&[3, 4, 6, 8, 12]), self.mix.zone);
        let mut limit = match kind {
            LimitKind::Rate => json!({"capacity": self.one_of(&[capacity, capacity, 20])}),
            LimitKind::Scheduled => json!({"capacity": capacity, "schedule": self.schedule()}),
            LimitKind::Calendar => {
                json!({"capacity": capacity, "reset_schedule": [{"cron": "0 0 * * *", "tz": zone}]})
            }
            LimitKind::Session => {
                json!({"capacity": capacity, "reset_after_seconds": self.mix.window_seconds})
            }
        };
        if [LimitKind::Rate, LimitKind::Scheduled].contains(&kind)
            && self.extra(Extra::OddRefill, 70)
        {
            limit["refill_amount"] = self.one_of(&[1, 2, 7]).into();
            limit["refill_period"] = self.one_of(&[7, 60, 600, 3600]).into();
        }
        if self.extra(Extra::Soft, 35) {
            limit["soft"] = true.into();
        }
        limit
    }

    /// Entries that are in force when a case starts, or soon after.
    fn schedule(&mut self) -> Vec<Value> {
        let hour = self.local_start_seconds() / 3600 % 24 + self.random.u64(..=1);
        let crons = [
            format!("* {hour}-{} * * *", hour + 3),
            "0-29 * * * *".to_owned(),
            "* * * * MON".to_owned(),
        ];
        let changes = [
            json!({"scale": 0.5}),
            json!({"scale": 2}),
            json!({"capacity": 5}),
            json!({"capacity": 9, "refill_amount": 4}),
        ];
        let count = self.one_of(&[1, 1, 2]);
        let chosen = self.random.choose_multiple(crons, count);
        let zone = self.mix.zone;
        let entry = |cron: String| with(json!({"cron": cron, "tz": zone}), self.one_of(&changes));
        chosen.into_iter().map(entry).collect()
    }

    pub(super) fn place(&mut self, level: Level) -> Value {
        place_of(level, self.bucket())
    }

    /// The places at a level that govern some bucket.
    pub(super) fn every_place(&self, level: Level) -> Vec<Value> {
        let entities = self.mix.entities.iter().chain(&self.mix.ancestors);
        let buckets = iproduct!(entities, &self.mix.resources)
            .map(|(entity, resource)| json!({"entity": entity, "resource": resource}));
        let places = buckets.map(|bucket| place_of(level, bucket));
        places.unique().collect()
    }

    /// Any place but the system level, which has no flags.
    fn flagged_place(&mut self) -> Value {
        let level = self.one_of(&[Level::Resource, Level::EntityDefault, Level::Entity]);
        self.place(level)
    }

    pub(super) fn hierarchy(&mut self) -> Vec<Step> {
        let mix = self.mix;
        let Some((root, parent)) = mix.ancestors.last().zip(mix.ancestors.first()) else {
            return Vec::new();
        };
        let create = |keys| Step::by(&mix.fleet.newest, Verb::CreateEntity, keys);
        let mut steps = vec![create(json!({"entity": root}))];
        let ancestors = mix.ancestors.iter().rev().tuple_windows();
        for (parent, entity) in ancestors.chain(mix.entities.iter().map(|entity| (parent, entity)))
        {
            let keys = json!({"entity": entity, "parent": parent, "cascade": self.chance(75)});
            steps.push(create(keys));
        }
        steps
    }

    pub(super) fn set_limits(&mut self, by: &str, place: Value) -> Step {
        let keys = with(place, json!({"limits": self.limits()}));
        Step::by(by, Verb::SetLimits, keys)
    }

    pub(super) fn configure(&mut self, by: &str, place: Value) -> Step {
        if !self.extra(Extra::Manifest, 50) {
            return self.set_limits(by, place);
        }
        let limits = json!({"limits": self.limits()});
        let manifest = match (place["entity"].as_str(), place["resource"].as_str()) {
            (None, None) => json!({"system": limits}),
            (None, Some(resource)) => json!({"resources": {resource: limits}}),
            (Some(entity), resource) => {
                json!({"entities": {entity: {"resources": {resource.unwrap_or(ANY_RESOURCE): limits}}}})
            }
        };
        match self.random.bool() {
            true => Step::Plain(Verb::Provision, json!({"manifest": manifest})),
            false => Step::by(by, Verb::Apply, json!({"manifest": manifest})),
        }
    }

    pub(super) fn read(&mut self, by: &str, place: Value) -> Step {
        let bucket = self.bucket();
        let (entity, resource) = (&bucket["entity"], &bucket["resource"]);
        let of =
            |entity: &Value, resource: &Value| json!({"entity_id": entity, "resource": resource});
        let (method, arguments) = match (place.get("entity"), place.get("resource")) {
            _ if self.chance(30) => ("resolve_limits", of(entity, resource)),
            _ if !self.mix.ancestors.is_empty() && self.chance(30) => {
                ("get_entity", json!({"entity_id": entity}))
            }
            (None, None) => ("get_system_defaults", json!({})),
            (None, Some(resource)) => ("get_resource_defaults", json!({"resource": resource})),
            (Some(entity), None) => ("get_limits", of(entity, &ANY_RESOURCE.into())),
            (Some(entity), Some(resource)) => ("get_limits", of(entity, resource)),
        };
        Step::by(by, Verb::Call, json!({"method": method, "with": arguments}))
    }

    pub(super) fn cascade(&mut self, by: &str) -> Step {
        let mut keys = self.flagged_place();
        if self.chance(80) {
            keys["policy"] = self.random.bool().into();
        }
        Step::by(by, Verb::SetCascade, keys)
    }

    pub(super) fn switch(&mut self, by: &str) -> Step {
        let verb = self.one_of(&[Verb::Disable, Verb::Enable, Verb::ClearDisabled]);
        Step::by(by, verb, self.flagged_place())
    }

    /// A level is disabled or bypassed, meets some traffic, and is mostly switched back.
    pub(super) fn outage(&mut self) -> Vec<Step> {
        let (admin, client, place) = (self.actor(), self.actor(), self.flagged_place());
        let verb = match self.mix.fleet.newest_release.has(Capability::SoftLimits) {
            true if self.chance(35) => Verb::Bypass,
            _ => Verb::Disable,
        };
        let mut steps = vec![Step::by(admin, verb, place.clone())];
        steps.extend(self.chance(25).then(|| self.switch(admin)));
        steps.push(self.acquire(client));
        if self.chance(90) {
            let verb = self.one_of(&[Verb::Enable, Verb::ClearDisabled]);
            steps.push(Step::by(admin, verb, place));
        }
        steps
    }

    pub(super) fn reset(&mut self, by: &str) -> Step {
        let mut keys = self.bucket();
        if self.random.bool() {
            keys["limits"] = json!([self.one_of(&self.mix.limits).1]);
        }
        Step::by(by, Verb::ResetBucket, keys)
    }

    pub(super) fn top_up(&mut self, by: &str) -> Step {
        let amounts = json!({self.one_of(&self.mix.limits).1: self.one_of(&[1, 2, 5])});
        let keys = with(self.bucket(), json!({"amounts": amounts}));
        Step::by(by, Verb::TopUp, keys)
    }

    pub(super) fn set_parent(&mut self, by: &str) -> Step {
        let entity = self.one_of(&self.mix.entities);
        let mut others = [&self.mix.ancestors[..], &self.mix.entities].concat();
        others.retain(|other| *other != entity);
        let mut keys = json!({"entity": entity});
        if self.chance(75) {
            keys["parent"] = self.one_of(&others).into();
        }
        Step::by(by, Verb::SetParent, keys)
    }

    pub(super) fn redeploy(&mut self, by: &str) -> Step {
        let omissions = ["--no-aggregator", "--no-provisioner"];
        let (verb, keys) = match self.random.u8(..8) {
            0..=2 => (Verb::Deploy, json!({})),
            3 => (Verb::Deploy, json!({"flags": [self.one_of(&omissions)]})),
            4 | 5 => (Verb::Upgrade, json!({})),
            _ => (Verb::Upgrade, json!({"flags": ["--force"]})),
        };
        Step::by(by, verb, keys)
    }
}

fn place_of(level: Level, bucket: Value) -> Value {
    match level {
        Level::System => json!({}),
        Level::Resource => json!({"resource": bucket["resource"]}),
        Level::EntityDefault => json!({"entity": bucket["entity"]}),
        Level::Entity => bucket,
    }
}
