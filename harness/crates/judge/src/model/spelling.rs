//! Limits and levels as calls, manifests and readers spell them. What zae-limiter forbids reads as None.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use super::config::Settings;
use domain::action::Manifest;
use domain::emulate;
use domain::manifest::{self, Part};
use domain::release::Release;
use domain::table::Level;
use domain::table::config::{Limit, Switch};
use domain::table::limit::{FieldType, WrittenLimit, in_manifest_words};
use domain::table::schedule::{Purpose, Schedule};

const MAX_ENTITY_LENGTH: usize = 256;
const MAX_RESOURCE_LENGTH: usize = 64;

/// From a map by name, or from a list of limits that carry their names.
pub fn limits(value: &Value) -> Option<Vec<Limit>> {
    let named: BTreeMap<&str, &Value> = match value {
        Value::Object(map) => map.iter().map(|(name, limit)| (&**name, limit)).collect(),
        Value::Array(list) => (list.iter())
            .map(|limit| Some((limit["name"].as_str()?, limit)))
            .collect::<Option<_>>()?,
        _ => return None,
    };
    let (mut limits, mut zones) = (Vec::new(), BTreeSet::new());
    for (name, fields) in named {
        let written = read_limit(fields)?;
        zones.extend(written.entries().map(|entry| entry.zone().to_owned()));
        limits.push(written.as_stored(name));
    }
    // A level stores one time zone.
    (zones.len() <= 1 && limits.iter().all(is_allowed)).then_some(limits)
}

fn read_limit(fields: &Value) -> Option<WrittenLimit> {
    let mut fields = in_manifest_words(fields);
    // A build may tell more of a schedule's entries than a manifest does.
    let lists = fields.as_object_mut()?.values_mut();
    let entries = lists.filter_map(Value::as_array_mut).flatten();
    for entry in entries.filter_map(Value::as_object_mut) {
        entry.retain(|key, _| Part::Field(FieldType::Schedule).child(key).is_some());
    }
    (WrittenLimit::read(&fields).ok()).filter(|limit| limit.flaw().is_none())
}

fn is_allowed(limit: &Limit) -> bool {
    let suits =
        |schedule: &Schedule, purpose| schedule.entries.iter().all(|entry| entry.suits(purpose));
    let drips = (limit.schedule.entries.iter()).any(|entry| entry.refill_amount.is_some());
    emulate::client::objection(Release::NEWEST, limit).is_none()
        && suits(&limit.schedule, Purpose::Parameters)
        && suits(&limit.reset_schedule, Purpose::Reset)
        && !(limit.is_quota() && drips)
}

/// A value of `disabled`.
pub fn switch(value: &Value) -> Option<Option<Switch>> {
    Switch::read(value).ok()
}

/// A value of `cascade`.
pub fn policy(value: &Value) -> Option<Option<bool>> {
    Option::deserialize(value).ok()
}

/// The levels of a manifest.
pub fn manifest(manifest: &Manifest) -> Option<BTreeMap<Level, Settings>> {
    let manifest = Value::from(manifest.clone());
    let read = |(named, said): (Level, &Value)| {
        let (entity, resource) = named.owner();
        let settings = Settings {
            limits: said.get("limits").map_or(Some(Vec::new()), limits)?,
            switch: switch(&said["disabled"])?,
            cascade: policy(&said["cascade"])?,
            fails_open: said["on_unavailable"] == "allow",
            ..Settings::default()
        };
        let has_flags = settings.switch.is_some() || settings.cascade.is_some();
        (named != Level::System || !has_flags).then_some((level(entity, resource)?, settings))
    };
    manifest::levels(&manifest).into_iter().map(read).collect()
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
