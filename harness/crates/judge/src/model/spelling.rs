//! Limits and levels as calls, manifests and readers spell them. What zae-limiter forbids reads as None.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::config::Settings;
use domain::action::Manifest;
use domain::emulate;
use domain::release::Release;
use domain::table::Level;
use domain::table::config::{Limit, Switch};
use domain::table::cron::Cron;
use domain::table::schedule::{Entry, Purpose, Schedule, thousandths};

const MAX_ENTITY_LENGTH: usize = 256;
const MAX_RESOURCE_LENGTH: usize = 64;

#[derive(Deserialize)]
struct LimitFields {
    capacity: i64,
    burst: Option<i64>,
    refill_amount: Option<i64>,
    #[serde(alias = "refill_period_seconds")]
    refill_period: Option<i64>,
    #[serde(alias = "reset_after_seconds")]
    reset_after: Option<i64>,
    #[serde(default)]
    schedule: Vec<EntryFields>,
    #[serde(default)]
    reset_schedule: Vec<EntryFields>,
    #[serde(default)]
    soft: bool,
}

#[derive(Deserialize)]
struct EntryFields {
    cron: String,
    tz: Option<String>,
    scale: Option<f64>,
    capacity: Option<i64>,
    refill_amount: Option<i64>,
    refill_period_seconds: Option<i64>,
}

/// From a map by name, or from a list of limits that carry their names.
pub fn limits(value: &Value) -> Option<Vec<Limit>> {
    let named: BTreeMap<&str, &Value> = match value {
        Value::Object(by_name) => by_name.iter().map(|(name, own)| (&**name, own)).collect(),
        Value::Array(list) => (list.iter())
            .map(|own| Some((own["name"].as_str()?, own)))
            .collect::<Option<_>>()?,
        _ => return None,
    };
    let mut zones = Vec::new();
    let mut limits = Vec::new();
    for (name, fields) in named {
        let fields = LimitFields::deserialize(fields).ok()?;
        let entries = fields.schedule.iter().chain(&fields.reset_schedule);
        zones.extend(entries.map(|entry| entry.zone().to_owned()));
        limits.push(fields.limit(name)?);
    }
    // A level stores one time zone.
    zones.iter().all(|zone| *zone == zones[0]).then_some(limits)
}

impl LimitFields {
    fn limit(&self, name: &str) -> Option<Limit> {
        let capacity = self.burst.unwrap_or(self.capacity);
        let is_quota = self.reset_after.is_some() || !self.reset_schedule.is_empty();
        let usual_refill = if is_quota { 0 } else { capacity };
        let limit = Limit {
            name: name.to_owned(),
            capacity: capacity.into(),
            refill_amount: self.refill_amount.unwrap_or(usual_refill).into(),
            refill_period: self.refill_period.unwrap_or(60).into(),
            reset_after: self.reset_after.map(Into::into),
            schedule: schedule(&self.schedule, Purpose::Parameters)?,
            reset_schedule: schedule(&self.reset_schedule, Purpose::Reset)?,
            soft: self.soft,
        };
        let makes_it_drip = is_quota && self.schedule.iter().any(|e| e.refill_amount.is_some());
        let objection = emulate::client::objection(Release::NEWEST, &limit);
        (objection.is_none() && !makes_it_drip).then_some(limit)
    }
}

impl EntryFields {
    fn zone(&self) -> &str {
        self.tz.as_deref().unwrap_or("UTC")
    }
}

fn schedule(entries: &[EntryFields], purpose: Purpose) -> Option<Schedule> {
    let read = |fields: &EntryFields| {
        let entry = Entry {
            when: Cron::parse(&fields.cron, fields.zone()).ok()?,
            scale_milli: fields.scale.map(thousandths),
            capacity: fields.capacity.map(Into::into),
            refill_amount: fields.refill_amount.map(Into::into),
            refill_period: fields.refill_period_seconds.map(Into::into),
        };
        entry.suits(purpose).then_some(entry)
    };
    let entries = entries.iter().map(read).collect::<Option<_>>()?;
    Some(Schedule { entries })
}

/// A value of `disabled`.
pub fn switch(value: &Value) -> Option<Option<Switch>> {
    match value {
        Value::Null => Some(None),
        Value::Bool(true) => Some(Some(Switch::Disabled)),
        Value::Bool(false) => Some(Some(Switch::Enabled)),
        other => (other == "bypass").then_some(Some(Switch::Bypassed)),
    }
}

/// A value of `cascade`.
pub fn policy(value: &Value) -> Option<Option<bool>> {
    Option::deserialize(value).ok()
}

/// The levels of a manifest.
pub fn manifest(manifest: &Manifest) -> Option<BTreeMap<Level, Settings>> {
    let manifest = Value::from(manifest.clone());
    let entries = |value: &Value| value.as_object().cloned().unwrap_or_default();
    let mut levels = Vec::new();
    levels.extend((manifest.get("system")).map(|system| (Level::System, system.clone())));
    for (resource, own) in entries(&manifest["resources"]) {
        levels.push((level(None, Some(&resource))?, own));
    }
    for (entity, resources) in entries(&manifest["entities"]) {
        for (resource, own) in entries(&resources["resources"]) {
            levels.push((level(Some(&entity), Some(&resource))?, own));
        }
    }
    let read = |(level, own): (Level, Value)| {
        let settings = Settings {
            limits: own.get("limits").map_or(Some(Vec::new()), limits)?,
            switch: switch(&own["disabled"])?,
            cascade: policy(&own["cascade"])?,
            fails_open: own["on_unavailable"] == "allow",
            ..Settings::default()
        };
        let has_flags = settings.switch.is_some() || settings.cascade.is_some();
        (level != Level::System || !has_flags).then_some((level, settings))
    };
    levels.into_iter().map(read).collect()
}

pub fn level(entity: Option<&str>, resource: Option<&str>) -> Option<Level> {
    let level = Level::new(entity, resource);
    let is_for_any_resource = entity.is_some() && level == Level::new(entity, None);
    (entity.is_none_or(is_entity) && (is_for_any_resource || resource.is_none_or(is_resource)))
        .then_some(level)
}

pub fn is_entity(name: &str) -> bool {
    name.len() <= MAX_ENTITY_LENGTH
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && has_only(name, "_.-:@")
}

pub fn is_resource(name: &str) -> bool {
    name.len() <= MAX_RESOURCE_LENGTH
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && has_only(name, "_.-/:")
}

fn has_only(name: &str, signs: &str) -> bool {
    (name.chars()).all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}
