//! One level of config: read from a manifest, or spelt from a stored item.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::yaml::without_nulls;
use domain::action::Mode;
use domain::emulate;
use domain::release::{Capability, Release};
use domain::table::Item;
use domain::table::config::{self, FIELDS, Limit, Prefix, Switch};
use domain::table::limit::WrittenLimit;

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
                Value::Number(number) if let Some(whole) = number.as_i64() => whole.signum().into(),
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
        let limits = limits.collect::<Result<_, _>>()?;
        let switch = Switch::read(&written["disabled"])?;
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
        let spell = |limit: &Limit| (limit.name.clone(), limit.spelt(config::time_zone(item)));
        let disabled = config::switch(item).map(|switch| match switch {
            Switch::Bypassed => json!("bypass"),
            other => json!(other == Switch::Disabled),
        });
        let written = without_nulls(json!({
            "limits": Value::from_iter(limits.iter().map(spell)),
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
            let spelt = limit.spelt("");
            let used = FIELDS.iter().filter(|known| spelt.get(known.key).is_some());
            for known in used.filter(|known| known.since.is_some()) {
                let name = prefix.attribute(&limit.name, known.field);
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
        for unread in FIELDS
            .iter()
            .filter(|known| !known.field.is_read_by(release))
        {
            limits.retain(|_, limit| {
                let removed = limit.as_object_mut().and_then(|map| map.remove(unread.key));
                removed.is_none() || !unread.field.is_reset()
            });
        }
        let is_empty = limits.is_empty() && level.len() == 1;
        Self::read(written).ok().filter(|_| !is_empty)
    }
}

fn read_limit(name: &str, fields: &Value) -> Result<Limit, String> {
    let limit = WrittenLimit::read(fields)?;
    let stored = limit.as_stored(name);
    let objection = || emulate::client::objection(Release::NEWEST, &stored).map(str::to_owned);
    match limit.flaw().or_else(objection) {
        Some(why) => Err(why),
        None => Ok(stored),
    }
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
                    changed.push(format!(
                        "{level}: {:?}",
                        fitted.map(|level| level.limits.len())
                    ));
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
