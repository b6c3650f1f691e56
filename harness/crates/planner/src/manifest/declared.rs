//! One level of config: read from a manifest, or spelt from a stored item.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::unread::LIMIT_KEYS;
use crate::yaml::without_nulls;
use domain::action::Mode;
use domain::emulate;
use domain::limits;
use domain::release::{Capability, Release};
use domain::table::Item;
use domain::table::config::{self, Field, Limit, Prefix, Switch};
use domain::table::schedule::Schedule;

#[derive(Debug, Clone, PartialEq)]
pub struct Declared {
    /// As a manifest spells it.
    pub written: Value,
    pub limits: Vec<Limit>,
    pub cascade: Option<bool>,
    pub switch: Option<Switch>,
}

impl Declared {
    /// How it is written, but for the size of its whole numbers.
    pub fn form(&self) -> String {
        fn blank(value: &Value) -> Value {
            match value {
                Value::Number(own) if let Some(whole) = own.as_i64() => whole.signum().into(),
                Value::Array(items) => items.iter().map(blank).collect(),
                Value::Object(fields) => (fields.iter())
                    .map(|(name, field)| (name.clone(), blank(field)))
                    .collect(),
                other => other.clone(),
            }
        }
        blank(&self.written).to_string()
    }

    pub fn read(written: Value) -> Result<Self, String> {
        let named = written["limits"].as_object().into_iter().flatten();
        let limits = named.map(|(name, fields)| {
            read_limit(name, fields).map_err(|why| format!("`{name}`: {why}"))
        });
        let mut limits: Vec<Limit> = limits.collect::<Result<_, _>>()?;
        limits.sort_by(|one, other| one.name.cmp(&other.name));
        let switch = match &written["disabled"] {
            Value::Null => None,
            Value::Bool(true) => Some(Switch::Disabled),
            Value::Bool(false) => Some(Switch::Enabled),
            word if word == "bypass" => Some(Switch::Bypassed),
            _ => return Err("`disabled` is true, false or bypass".to_owned()),
        };
        let cascade = Option::deserialize(&written["cascade"]);
        Option::<Mode>::deserialize(&written["on_unavailable"])
            .map_err(|_| "`on_unavailable` is allow or block")?;
        Ok(Self {
            limits,
            cascade: cascade.map_err(|_| "`cascade` is true or false")?,
            switch,
            written,
        })
    }

    pub fn empty() -> Self {
        Self::read(json!({"limits": {}})).expect("a level may be empty")
    }

    /// None if it is corrupt, or if no manifest would store the same again.
    pub fn stored(item: &Item) -> Option<Self> {
        let limits = emulate::client::read_level(Release::NEWEST, item).ok()?;
        let spelt = limits.iter().map(|limit| {
            let fields = spell_limit(limit, config::time_zone(item));
            (limit.name.clone(), fields)
        });
        let disabled = config::switch(item).map(|switch| match switch {
            Switch::Bypassed => json!("bypass"),
            other => json!(other == Switch::Disabled),
        });
        let written = without_nulls(json!({
            "limits": spelt.collect::<Map<_, _>>(),
            "cascade": config::cascade_policy(item),
            "disabled": disabled,
            "on_unavailable": config::on_unavailable(item),
        }));
        (Self::read(written).ok()).filter(|declared| declared.limits == limits)
    }

    /// What its item must hold of the features that an earlier provisioner drops without a word.
    pub fn marks(&self) -> Map<String, Value> {
        let mut marks = Map::new();
        marks.extend((self.cascade).map(|policy| (config::CASCADE.to_owned(), policy.into())));
        let switch = self.switch.map(|_| self.written["disabled"].clone());
        marks.extend(switch.map(|switch| (config::DISABLED.to_owned(), switch)));
        for limit in &self.limits {
            let prefix = match limit.reset_after {
                Some(_) => Prefix::Hidden,
                None => Prefix::Visible,
            };
            let fields = [
                (Field::ResetAfter, limit.reset_after.is_some()),
                (Field::ResetSchedule, !limit.reset_schedule.is_empty()),
                (Field::Schedule, !limit.schedule.is_empty()),
                (Field::Soft, limit.soft),
            ];
            for (field, _) in fields.into_iter().filter(|(_, is_used)| *is_used) {
                let name = prefix.attribute(&limit.name, field);
                marks.insert(format!("{name}*"), json!({"contains": [name]}));
            }
        }
        marks
    }

    /// Without what a release cannot read. None if nothing is left.
    pub fn fit_for(&self, release: Release) -> Option<Self> {
        let lacks = |capability| !release.has(capability);
        let mut written = self.written.clone();
        let level = written.as_object_mut()?;
        level.retain(|key, value| match key.as_str() {
            "cascade" => !lacks(Capability::CascadePolicy),
            "disabled" => !(value == "bypass" && lacks(Capability::SoftLimits)),
            _ => true,
        });
        let limits = level.get_mut("limits")?.as_object_mut()?;
        limits.retain(|_, fields| {
            let uses = |key, capability| fields.get(key).is_some() && lacks(capability);
            !uses("reset_after_seconds", Capability::SessionQuotas)
                && !uses("reset_schedule", Capability::Schedules)
        });
        for fields in limits.values_mut().filter_map(Value::as_object_mut) {
            fields.retain(|key, _| match key.as_str() {
                "soft" => !lacks(Capability::SoftLimits),
                "schedule" => !lacks(Capability::Schedules),
                _ => true,
            });
        }
        let is_empty = limits.is_empty() && level.len() == 1;
        Self::read(written).ok().filter(|_| !is_empty)
    }
}

fn read_limit(name: &str, fields: &Value) -> Result<Limit, String> {
    let mut fields = fields.as_object().ok_or("it is not a map")?.clone();
    fields.retain(|key, value| LIMIT_KEYS.contains(&key.as_str()) && !value.is_null());
    if let Some(burst) = fields.remove("burst") {
        fields.insert("capacity".to_owned(), burst);
    }
    let limit = limits::Limit::deserialize(Value::from(fields)).map_err(|why| why.to_string())?;
    let stored = limit.as_stored(name);
    let objection = || emulate::client::objection(Release::NEWEST, &stored).map(str::to_owned);
    match limit.flaw().or_else(objection) {
        Some(why) => Err(why),
        None => Ok(stored),
    }
}

pub fn spell_limit(limit: &Limit, zone: &str) -> Value {
    let entries = |schedule: &Schedule| {
        let spelt = schedule.entries.iter().map(|entry| {
            without_nulls(json!({
                "cron": entry.when.expression,
                "tz": zone,
                "scale": entry.scale_milli.map(|_| entry.scale()),
                "capacity": entry.capacity,
                "refill_amount": entry.refill_amount,
                "refill_period_seconds": entry.refill_period,
            }))
        });
        (!schedule.is_empty()).then(|| spelt.collect::<Value>())
    };
    without_nulls(json!({
        "capacity": limit.capacity,
        "refill_amount": (!limit.is_quota()).then_some(limit.refill_amount),
        "refill_period": (!limit.is_quota() || limit.refill_period != 60).then_some(limit.refill_period),
        "reset_after_seconds": limit.reset_after,
        "schedule": entries(&limit.schedule),
        "reset_schedule": entries(&limit.reset_schedule),
        "soft": limit.soft.then_some(true),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use domain::table::{Place, fixture};

    #[test]
    fn every_recorded_level_is_spelt_and_fitted_to_an_old_release() {
        let old = Release::introducing(Capability::Schedules);
        let mut changed = Vec::new();
        for item in fixture::items("v0_17").unwrap() {
            if let Place::Config { level, .. } = item.key().unwrap().place() {
                let stored = Declared::stored(&item).unwrap();
                assert_eq!(stored.fit_for(Release::NEWEST).as_ref(), Some(&stored));
                let fitted = stored.fit_for(old);
                if fitted.as_ref() != Some(&stored) {
                    changed.push(format!("{level}: {:?}", fitted.map(|own| own.limits.len())));
                }
            }
        }
        let expected = [
            "config of bob for batch: None",
            "config of resource budget: Some(1)",
            "config of resource chat: Some(1)",
            "config of resource logs: Some(1)",
        ];
        assert_eq!(changed, expected);
    }
}
