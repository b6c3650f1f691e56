//! How each setting differs between two views, and whether the manifest states that.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use serde_json::Value;

use super::view::View;
use crate::manifest::Declared;
use base::text;
use domain::table::config::{CASCADE, DISABLED, Limit, ON_UNAVAILABLE, Switch};
use domain::table::limit::BURST;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    Switch,
    Limit(String),
    Cascade,
    OnUnavailable,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Difference {
    pub setting: Setting,
    pub before: String,
    pub after: String,
    /// How it comes about, unless the manifest states it or no caller can tell.
    pub unstated: Option<String>,
}

pub struct Sides<'a> {
    pub before: &'a View,
    pub after: &'a View,
    /// What the operator's manifest says of each level.
    pub said: [Value; 4],
}

/// A setting in words, with the place of the level that decides it.
type Found = (Option<usize>, String);

impl Display for Setting {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Switch => DISABLED,
            Self::Limit(name) => name,
            Self::Cascade => CASCADE,
            Self::OnUnavailable => ON_UNAVAILABLE,
        })
    }
}

pub fn differences(views: &Sides) -> Vec<(Difference, usize)> {
    let sides = [views.before, views.after];
    let levels = sides.into_iter().filter_map(View::limits);
    let names = BTreeSet::from_iter(
        levels
            .flat_map(|(_, level)| &level.limits)
            .map(|limit| &limit.name),
    );
    let limits = names.into_iter().cloned().map(Setting::Limit);
    let settings = [Setting::Switch]
        .into_iter()
        .chain(limits)
        .chain([Setting::Cascade, Setting::OnUnavailable]);
    let difference = |setting: Setting| {
        let [(from, before), (to, after)] = sides.map(|view| setting.found_in(view));
        let place = from
            .into_iter()
            .chain(to)
            .min()
            .filter(|_| before != after)?;
        let unstated = setting.why_unstated(views, from, to);
        Some((
            Difference {
                setting,
                before,
                after,
                unstated,
            },
            place,
        ))
    };
    settings.filter_map(difference).collect()
}

impl Setting {
    fn found_in(&self, view: &View) -> Found {
        let (found, otherwise) = match self {
            Self::Switch => {
                let word = |switch| ["enabled", "disabled", "bypassed"][switch as usize].to_owned();
                (
                    view.switch()
                        .map(|(place, switch): (_, Switch)| (place, word(switch))),
                    "enabled",
                )
            }
            Self::Limit(name) => {
                let words = |(place, level): (_, &Declared)| {
                    let spelt = view
                        .limit(name)
                        .map(|limit| describe(limit, &level.written["limits"][name]));
                    (place, spelt.unwrap_or("none".to_owned()))
                };
                (view.limits().map(words), "none")
            }
            Self::Cascade => {
                let word = |policy| if policy { "on" } else { "off" }.to_owned();
                (
                    view.policy().map(|(place, policy)| (place, word(policy))),
                    "as each entity says",
                )
            }
            Self::OnUnavailable => (
                view.on_unavailable()
                    .map(|(place, mode)| (place, mode.to_owned())),
                "block",
            ),
        };
        found.map_or((None, otherwise.to_owned()), |(place, words)| {
            (Some(place), words)
        })
    }

    /// `from` and `to` are the places of the levels that decide it.
    fn why_unstated(
        &self,
        views: &Sides,
        from: Option<usize>,
        to: Option<usize>,
    ) -> Option<String> {
        let stays_refused = match self {
            Self::Switch => views.before.is_disabled() && views.after.limits().is_none(),
            Self::OnUnavailable => false,
            Self::Limit(_) | Self::Cascade => {
                views.after.is_disabled() || views.after.limits().is_none()
            }
        };
        if stays_refused {
            return None;
        }
        let has_fallen_through = from.is_some_and(|from| to.is_none_or(|to| to > from));
        let place = if has_fallen_through { from } else { to }?;
        let level = &views.said[place];
        let said = match self {
            Self::Limit(name) => &level["limits"][name],
            other => &level[other.to_string()],
        };
        if level.is_null() {
            let why = match views.after.0[place] {
                None => "the change deletes the level that sets it",
                Some(_) => "the two builds do not read its level alike",
            };
            return Some(why.to_owned());
        }
        if has_fallen_through || said.is_null() {
            return Some(format!("the manifest leaves out `{self}`"));
        }
        let Self::Limit(name) = self else { return None };
        let (before, after) = (views.before.limits()?.1, views.after.limits()?.1);
        let spelt = [before, after].map(|level| &level.written["limits"][name]);
        let keys = omitted(
            views.before.limit(name)?,
            views.after.limit(name)?,
            spelt,
            said,
        );
        (!keys.is_empty())
            .then(|| format!("the manifest leaves out its `{}`", keys.join("` and `")))
    }
}

/// The keys of a limit whose value is lost because the manifest does not repeat it.
fn omitted(before: &Limit, after: &Limit, spelt: [&Value; 2], said: &Value) -> Vec<&'static str> {
    let drips = !before.is_quota() && !after.is_quota();
    let had_a_burst = before.refill_amount != before.capacity && said[BURST].is_null();
    let lost = [
        (
            "refill_amount",
            drips && had_a_burst && before.refill_amount != after.refill_amount,
        ),
        (
            "refill_period",
            drips && before.refill_period != after.refill_period,
        ),
        ("schedule", !before.schedule.is_empty()),
        (
            "reset_schedule",
            !before.reset_schedule.is_empty() && after.reset_after.is_none(),
        ),
        (
            "reset_after_seconds",
            before.reset_after.is_some() && after.reset_schedule.is_empty(),
        ),
        ("soft", before.soft),
    ];
    let is_omitted = |(key, is_lost): &(&str, bool)| *is_lost && said[*key].is_null();
    let mut keys = Vec::from_iter(lost.into_iter().filter(is_omitted).map(|(key, _)| key));
    let zone = |limit: &Value| {
        ["schedule", "reset_schedule"]
            .iter()
            .find_map(|key| limit[key][0]["tz"].as_str().map(str::to_owned))
    };
    let has_moved = zone(spelt[0])
        .zip(zone(spelt[1]))
        .is_some_and(|(old, new)| old != new);
    keys.extend((has_moved && zone(said).is_none()).then_some("tz"));
    keys
}

/// Such as "100 in 1m, soft". Two limits that differ never read alike.
fn describe(limit: &Limit, spelt: &Value) -> String {
    let span = |seconds: i128| text::duration((seconds as i64).saturating_mul(1000));
    let entries = |key: &str| {
        let entry = |entry: &Value| {
            let numbers = (entry.as_object().into_iter().flatten())
                .filter(|(key, _)| !["cron", "tz"].contains(&key.as_str()))
                .map(|(key, value)| format!("{key} {value} "));
            format!(
                "{}at `{}` {}",
                text::join(numbers, ""),
                text::inline(&entry["cron"]),
                text::inline(&entry["tz"])
            )
        };
        text::join(
            spelt[key].as_array().into_iter().flatten().map(entry),
            " and ",
        )
    };
    let mut words = match limit.reset_after {
        Some(seconds) => format!("{} for a session of {}", limit.capacity, span(seconds)),
        None if limit.is_quota() => {
            format!("{}, reset {}", limit.capacity, entries("reset_schedule"))
        }
        None => format!("{} in {}", limit.refill_amount, span(limit.refill_period)),
    };
    if !limit.is_quota() && limit.capacity != limit.refill_amount {
        words += &format!(", up to {} at once", limit.capacity);
    }
    if !limit.schedule.is_empty() {
        words += &format!(", with {}", entries("schedule"));
    }
    words + if limit.soft { ", soft" } else { "" }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The resource's level is `rpm: 10`. `stored` and `said` are of the entity's.
    fn unstated(stored: Value, said: Value) -> String {
        let view = |own: &Value| {
            let mut own = own.clone();
            if let Some(Value::Object(entry)) = own.pointer_mut("/limits/rpm/schedule/0") {
                entry.entry("tz").or_insert("UTC".into());
            }
            let shared = json!({"limits": {"rpm": {"capacity": 10}}});
            View([own, Value::Null, shared, Value::Null].map(|level| {
                Declared::read(level)
                    .ok()
                    .filter(|level| !level.written.is_null())
            }))
        };
        let views = Sides {
            before: &view(&stored),
            after: &view(&said),
            said: [said, Value::Null, json!({}), Value::Null],
        };
        let found = differences(&views)
            .into_iter()
            .filter_map(|(one, _)| Some(format!("{}: {}", one.setting, one.unstated?)));
        text::join(found, "; ")
    }

    #[test]
    fn only_what_the_manifest_spells_out_is_stated() {
        let rpm = |fields: Value| json!({"limits": {"rpm": fields}});
        let plain = rpm(json!({"capacity": 5}));
        let with = |key: &str, value: Value| {
            domain::limits::with(plain.clone(), json!({key: value}).as_object().unwrap())
        };
        let scheduled = |entry: Value| rpm(json!({"capacity": 5, "schedule": [entry]}));
        let in_paris = scheduled(json!({"cron": "* 9 * * *", "scale": 2.0, "tz": "Europe/Paris"}));
        for (stored, said, expected) in [
            (plain.clone(), rpm(json!({"capacity": 1})), ""),
            (Value::Null, plain.clone(), ""),
            (
                plain.clone(),
                Value::Null,
                "rpm: the change deletes the level that sets it",
            ),
            (
                Value::Null,
                json!({"limits": {"tpm": {"capacity": 1}}}),
                "rpm: the manifest leaves out `rpm`",
            ),
            (
                with("disabled", json!(true)),
                plain.clone(),
                "disabled: the manifest leaves out `disabled`",
            ),
            (
                with("disabled", json!(true)),
                with("disabled", json!(false)),
                "",
            ),
            (with("disabled", json!(false)), plain.clone(), ""),
            (plain.clone(), json!({"disabled": true}), ""),
            (
                with("cascade", json!(false)),
                plain.clone(),
                "cascade: the manifest leaves out `cascade`",
            ),
            (
                rpm(json!({"capacity": 5, "refill_period": 1})),
                plain.clone(),
                "rpm: the manifest leaves out its `refill_period`",
            ),
            (
                rpm(json!({"capacity": 5, "refill_amount": 1})),
                plain.clone(),
                "rpm: the manifest leaves out its `refill_amount`",
            ),
            (
                rpm(json!({"capacity": 5, "soft": true})),
                plain.clone(),
                "rpm: the manifest leaves out its `soft`",
            ),
            (
                rpm(json!({"capacity": 5, "soft": true})),
                rpm(json!({"capacity": 5, "soft": false})),
                "",
            ),
            (
                rpm(json!({"capacity": 5, "reset_after_seconds": 9})),
                plain.clone(),
                "rpm: the manifest leaves out its `reset_after_seconds`",
            ),
            (
                in_paris.clone(),
                plain.clone(),
                "rpm: the manifest leaves out its `schedule`",
            ),
            (
                in_paris,
                scheduled(json!({"cron": "* 9 * * *", "scale": 2.0})),
                "rpm: the manifest leaves out its `tz`",
            ),
        ] {
            assert_eq!(
                unstated(stored.clone(), said.clone()),
                expected,
                "{stored} to {said}"
            );
        }
    }
}
