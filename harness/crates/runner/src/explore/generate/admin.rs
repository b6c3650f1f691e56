//! Draws limits, and the steps of admins and operators.

use serde_json::{Value, json};

use super::{Generator, with};
use crate::explore::mix::{Extra, Level, LimitKind};
use domain::release::Capability;
use domain::table::key::ANY_RESOURCE;

/// Whether a step is a `set_limits` on this place.
pub fn sets(step: &Value, place: &Value) -> bool {
    let keys = &step["set_limits"];
    keys.is_object()
        && ["entity", "resource"]
            .iter()
            .all(|key| keys[key] == place[key])
}

impl Generator<'_> {
    /// All the limits of the mix, or sometimes a part of them.
    pub(super) fn some_limits(&mut self) -> Vec<(LimitKind, String)> {
        let all = self.mix.limits.len();
        let count = if self.extra(Extra::SomeLimits, 50) {
            self.random.usize(1..=all)
        } else {
            all
        };
        self.random
            .choose_multiple(self.mix.limits.iter().cloned(), count)
    }

    pub(super) fn limits(&mut self) -> Value {
        let limits = self.some_limits().into_iter();
        limits
            .map(|(kind, name)| (name, self.limit(kind)))
            .collect()
    }

    fn limit(&mut self, kind: LimitKind) -> Value {
        let (capacity, zone) = (self.one_of(&[3, 4, 6, 8, 12]), self.mix.zone.name);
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
        let entry = |cron: String| {
            with(
                json!({"cron": cron, "tz": self.mix.zone.name}),
                self.one_of(&changes),
            )
        };
        chosen.into_iter().map(entry).collect()
    }

    pub(super) fn place(&mut self, level: Level) -> Value {
        place_of(level, self.bucket())
    }

    /// The places at a level that govern some bucket.
    pub(super) fn every_place(&self, level: Level) -> Vec<Value> {
        let mut places = Vec::new();
        for entity in self.mix.entities.iter().chain(&self.mix.ancestors) {
            for resource in &self.mix.resources {
                let place = place_of(level, json!({"entity": entity, "resource": resource}));
                places.extend((!places.contains(&place)).then_some(place));
            }
        }
        places
    }

    /// Any place but the system level, which has no flags.
    fn flagged_place(&mut self) -> Value {
        let level = self.one_of(&[Level::Resource, Level::EntityDefault, Level::Entity]);
        self.place(level)
    }

    pub(super) fn hierarchy(&mut self) -> Vec<Value> {
        let (mix, mut steps) = (self.mix, Vec::new());
        let ancestors = (0..mix.ancestors.len())
            .rev()
            .map(|index| (mix.ancestors[index], mix.ancestors.get(index + 1)));
        let children = mix
            .entities
            .iter()
            .map(|entity| (*entity, mix.ancestors.first()));
        for (entity, parent) in ancestors
            .chain(children)
            .filter(|_| !mix.ancestors.is_empty())
        {
            let family = parent.map(|parent| json!({"parent": parent, "cascade": self.chance(75)}));
            let keys = json!({"by": mix.fleet.newest, "entity": entity});
            steps.push(json!({"create_entity": with(keys, family.unwrap_or_default())}));
        }
        steps
    }

    pub(super) fn set_limits(&mut self, by: &str, place: Value) -> Value {
        json!({"set_limits": with(place, json!({"by": by, "limits": self.limits()}))})
    }

    pub(super) fn configure(&mut self, by: &str, place: Value) -> Value {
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
        if self.random.bool() {
            json!({"provision": {"manifest": manifest}})
        } else {
            json!({"apply": {"by": by, "manifest": manifest}})
        }
    }

    pub(super) fn read(&mut self, by: &str, place: Value) -> Value {
        let bucket = self.bucket();
        let (method, arguments) = match (place["entity"].as_str(), place["resource"].as_str()) {
            _ if self.chance(30) => (
                "resolve_limits",
                json!({"entity_id": bucket["entity"], "resource": bucket["resource"]}),
            ),
            _ if !self.mix.ancestors.is_empty() && self.chance(30) => {
                ("get_entity", json!({"entity_id": bucket["entity"]}))
            }
            (None, None) => ("get_system_defaults", json!({})),
            (None, Some(resource)) => ("get_resource_defaults", json!({"resource": resource})),
            (Some(entity), resource) => (
                "get_limits",
                json!({"entity_id": entity, "resource": resource.unwrap_or(ANY_RESOURCE)}),
            ),
        };
        json!({"call": {"by": by, "method": method, "with": arguments}})
    }

    pub(super) fn cascade(&mut self, by: &str) -> Value {
        let mut keys = with(self.flagged_place(), json!({"by": by}));
        if self.chance(80) {
            keys["policy"] = self.random.bool().into();
        }
        json!({"set_cascade": keys})
    }

    pub(super) fn switch(&mut self, by: &str) -> Value {
        let verb = self.one_of(&["disable", "enable", "clear_disabled"]);
        json!({verb: with(self.flagged_place(), json!({"by": by}))})
    }

    /// A level is disabled or bypassed, meets some traffic, and is mostly switched back.
    pub(super) fn outage(&mut self) -> Vec<Value> {
        let (admin, client) = (self.actor(), self.actor());
        let keys = with(self.flagged_place(), json!({"by": admin}));
        let is_bypass =
            self.mix.fleet.newest_release.has(Capability::SoftLimits) && self.chance(35);
        let mut steps = vec![json!({if is_bypass { "bypass" } else { "disable" }: keys})];
        steps.extend(self.chance(25).then(|| self.switch(&admin)));
        steps.push(json!({"acquire": self.lease(&client)}));
        steps.extend(
            self.chance(90)
                .then(|| json!({self.one_of(&["enable", "clear_disabled"]): keys})),
        );
        steps
    }

    pub(super) fn reset(&mut self, by: &str) -> Value {
        let mut keys = with(self.bucket(), json!({"by": by}));
        if self.random.bool() {
            keys["limits"] = json!([self.one_of(&self.mix.limits).1]);
        }
        json!({"reset_bucket": keys})
    }

    pub(super) fn top_up(&mut self, by: &str) -> Value {
        let amounts = json!({self.one_of(&self.mix.limits).1: self.one_of(&[1, 2, 5])});
        json!({"top_up": with(self.bucket(), json!({"by": by, "amounts": amounts}))})
    }

    pub(super) fn set_parent(&mut self, by: &str) -> Value {
        let entity = self.one_of(&self.mix.entities);
        let others = self
            .mix
            .ancestors
            .iter()
            .chain(&self.mix.entities)
            .filter(|other| **other != entity);
        let mut keys = json!({"by": by, "entity": entity});
        if self.chance(75) {
            keys["parent"] = json!(self.one_of(&others.collect::<Vec<_>>()));
        }
        json!({"set_parent": keys})
    }

    pub(super) fn redeploy(&mut self, by: &str) -> Value {
        match self.random.u8(..8) {
            0..=2 => json!({"deploy": {"by": by}}),
            3 => {
                json!({"deploy": {"by": by, "flags": [self.one_of(&["--no-aggregator", "--no-provisioner"])]}})
            }
            4 | 5 => json!({"upgrade": {"by": by}}),
            _ => json!({"upgrade": {"by": by, "flags": ["--force"]}}),
        }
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
