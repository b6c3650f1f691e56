//! The fields of a limit: as a manifest writes them, as the library takes them, and as they are stored.
//!
//! A new field is added here alone. Every list of keys or attributes is derived from [`FIELDS`].

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Attribute;
use super::cron::Cron;
use super::schedule::{self, Purpose, Schedule};
use crate::release::{Capability, Release};

/// In seconds.
const USUAL_PERIOD: u64 = 60;
/// An older name of `capacity` in a manifest, which wins over it.
pub const BURST: &str = "burst";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FieldType {
    Count,
    /// A count that may be null.
    OptionalCount,
    Schedule,
    Flag,
}

#[derive(Clone, Copy)]
pub struct Definition {
    pub field: Field,
    /// In a manifest.
    pub key: &'static str,
    /// Of zae-limiter's `Limit`.
    pub argument: &'static str,
    /// Of its attribute.
    pub suffix: &'static str,
    pub holds: FieldType,
    /// None for one that every stored limit has.
    pub since: Option<Capability>,
}

macro_rules! fields {
    ($($field:ident: $key:literal, $argument:literal, $suffix:literal, $holds:ident, $since:expr;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Field { $($field),* }

        pub const FIELDS: &[Definition] = &[$(Definition {
            field: Field::$field,
            key: $key,
            argument: $argument,
            suffix: $suffix,
            holds: FieldType::$holds,
            since: $since,
        }),*];
    };
}

fields! {
    Capacity: "capacity", "capacity", "cp", Count, None;
    RefillAmount: "refill_amount", "refill_amount", "ra", Count, None;
    RefillPeriod: "refill_period", "refill_period_seconds", "rp", Count, None;
    Schedule: "schedule", "schedule", "sched", Schedule, Some(Capability::Schedules);
    ResetSchedule: "reset_schedule", "reset_schedule", "rsched", Schedule, Some(Capability::Schedules);
    ResetAfter: "reset_after_seconds", "reset_after", "rsa", OptionalCount, Some(Capability::SessionQuotas);
    Soft: "soft", "soft", "soft", Flag, Some(Capability::SoftLimits);
}

impl Field {
    pub fn definition(self) -> &'static Definition {
        &FIELDS[self as usize]
    }

    pub fn is_read_by(self, release: Release) -> bool {
        (self.definition().since).is_none_or(|since| release.has(since))
    }

    /// Whether it makes a limit a quota, which means nothing without it.
    pub fn is_reset(self) -> bool {
        matches!(self, Self::ResetAfter | Self::ResetSchedule)
    }
}

// A limit as a manifest or a scenario has it.
#[derive(Debug, Clone, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Limit")]
pub struct WrittenLimit {
    pub capacity: u64,
    /// The capacity by default, and 0 for a quota.
    pub refill_amount: Option<u64>,
    /// In seconds: 60 by default.
    pub refill_period: Option<u64>,
    /// Makes it a quota whose window opens at first use.
    pub reset_after_seconds: Option<u64>,
    /// Makes it a quota that resets on the calendar.
    #[serde(default)]
    pub reset_schedule: Vec<ScheduleEntry>,
    #[serde(default)]
    pub schedule: Vec<ScheduleEntry>,
    #[serde(default)]
    pub soft: bool,
    /// Fields that a later build has, which are passed on as they are.
    #[serde(default, skip_serializing)]
    pub with: Map<String, Value>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScheduleEntry {
    pub cron: String,
    pub tz: Option<String>,
    pub scale: Option<f64>,
    pub capacity: Option<u64>,
    pub refill_amount: Option<u64>,
    pub refill_period_seconds: Option<u64>,
}

/// A stored limit, in whole tokens and seconds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Limit {
    pub name: String,
    pub capacity: i128,
    pub refill_amount: i128,
    pub refill_period: i128,
    pub reset_after: Option<i128>,
    pub schedule: Schedule,
    pub reset_schedule: Schedule,
    pub soft: bool,
}

impl WrittenLimit {
    /// As zae-limiter reads a manifest, which passes over keys that it does not know.
    pub fn read(written: &Value) -> Result<Self, String> {
        let mut fields = written.as_object().ok_or("it is not a map")?.clone();
        if let Some(burst) = fields.remove(BURST).filter(|burst| !burst.is_null()) {
            fields.insert("capacity".to_owned(), burst);
        }
        fields.retain(|key, value| {
            let known = FIELDS.iter().find(|known| known.key == key);
            known.is_some_and(|known| known.holds != FieldType::Schedule || !value.is_null())
        });
        Self::deserialize(Value::from(fields)).map_err(|why| why.to_string())
    }

    pub fn entries(&self) -> impl Iterator<Item = &ScheduleEntry> {
        self.schedule.iter().chain(&self.reset_schedule)
    }

    fn refill(&self) -> (u64, u64) {
        let is_quota = self.reset_after_seconds.is_some() || !self.reset_schedule.is_empty();
        let usual_amount = if is_quota { 0 } else { self.capacity };
        let period = self.refill_period.unwrap_or(USUAL_PERIOD);
        (self.refill_amount.unwrap_or(usual_amount), period)
    }

    /// Why no build would accept it.
    pub fn flaw(&self) -> Option<String> {
        let (amount, period) = self.refill();
        let resets = usize::from(self.reset_after_seconds.is_some())
            + usize::from(!self.reset_schedule.is_empty());
        if self.capacity == 0 || period == 0 || self.reset_after_seconds == Some(0) {
            return Some("its capacity and its periods must be above 0".to_owned());
        }
        if usize::from(amount > 0) + resets != 1 && self.with.is_empty() {
            let flaw =
                "it needs exactly one of a refill, `reset_schedule` and `reset_after_seconds`";
            return Some(flaw.to_owned());
        }
        self.entries().find_map(|entry| entry.as_stored().err())
    }

    /// The arguments of zae-limiter's `Limit`. Those not used are left out, for builds that lack them.
    pub fn arguments(&self) -> Value {
        let (amount, period) = self.refill();
        let fields = json!(Self {
            refill_amount: Some(amount),
            refill_period: Some(period),
            ..self.clone()
        });
        let argument = |known: &Definition| (known.argument, fields[known.key].clone());
        let known = without_unused(FIELDS.iter().map(argument).collect());
        crate::limits::with(known, &self.with)
    }

    /// What it would be if it were stored and read back.
    pub fn as_stored(&self, name: &str) -> Limit {
        let schedule = |written: &[ScheduleEntry]| Schedule {
            entries: written.iter().flat_map(ScheduleEntry::as_stored).collect(),
        };
        let (amount, period) = self.refill();
        Limit {
            name: name.to_owned(),
            capacity: self.capacity.into(),
            refill_amount: amount.into(),
            refill_period: period.into(),
            reset_after: self.reset_after_seconds.map(Into::into),
            schedule: schedule(&self.schedule),
            reset_schedule: schedule(&self.reset_schedule),
            soft: self.soft,
        }
    }
}

impl ScheduleEntry {
    pub fn zone(&self) -> &str {
        self.tz.as_deref().unwrap_or("UTC")
    }

    fn as_stored(&self) -> Result<schedule::Entry, String> {
        Ok(schedule::Entry {
            when: Cron::parse(&self.cron, self.zone())?,
            scale_milli: self.scale.map(schedule::thousandths),
            capacity: self.capacity.map(Into::into),
            refill_amount: self.refill_amount.map(Into::into),
            refill_period: self.refill_period_seconds.map(Into::into),
        })
    }
}

impl Limit {
    pub fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..Self::default()
        }
    }

    /// Whether the balance comes back all at once, rather than by dripping.
    pub fn is_quota(&self) -> bool {
        self.reset_after.is_some() || !self.reset_schedule.is_empty()
    }

    /// Takes a field from its attribute, as a reader does. Returns whether that has the field's type.
    pub fn set(&mut self, field: Field, value: &Attribute, zone: &str) -> Result<bool, String> {
        use Attribute::{N, S};
        let whole =
            |digits: &str| (digits.parse()).map_err(|_| format!("{digits} is not a whole number"));
        let schedule = |text, purpose| Schedule::decode(text, zone, purpose);
        match (field, value) {
            (Field::Capacity, N(digits)) => self.capacity = whole(digits)?,
            (Field::RefillAmount, N(digits)) => self.refill_amount = whole(digits)?,
            (Field::RefillPeriod, N(digits)) => self.refill_period = whole(digits)?,
            (Field::ResetAfter, N(digits)) => self.reset_after = Some(whole(digits)?),
            (Field::Schedule, S(text)) => self.schedule = schedule(text, Purpose::Parameters)?,
            (Field::ResetSchedule, S(text)) => {
                self.reset_schedule = schedule(text, Purpose::Reset)?
            }
            (Field::Soft, _) => self.soft = *value == Attribute::Bool(true),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// As a manifest has it. `zone` is that of its level.
    pub fn spelt(&self, zone: &str) -> Value {
        let entries = |schedule: &Schedule| {
            Value::from_iter(schedule.entries.iter().map(|entry| {
                json!({
                    "cron": entry.when.expression,
                    "tz": zone,
                    "scale": entry.scale_milli.map(|_| entry.scale()),
                    "capacity": entry.capacity,
                    "refill_amount": entry.refill_amount,
                    "refill_period_seconds": entry.refill_period,
                })
            }))
        };
        let mut fields = in_manifest_words(&json!(self));
        fields["schedule"] = entries(&self.schedule);
        fields["reset_schedule"] = entries(&self.reset_schedule);
        if self.is_quota() {
            fields["refill_amount"].take();
            if self.refill_period == USUAL_PERIOD.into() {
                fields["refill_period"].take();
            }
        }
        without_unused(fields)
    }

    pub fn peak_capacity(&self) -> f64 {
        self.capacities().fold(0.0, f64::max)
    }

    /// Its own capacity, and that of each part of its schedule.
    pub fn capacities(&self) -> impl Iterator<Item = f64> {
        let base = self.capacity as f64;
        let scheduled = self
            .schedule
            .entries
            .iter()
            .map(move |entry| entry.capacity.map_or(base * entry.scale(), |c| c as f64));
        scheduled.chain([base])
    }

    /// The fastest refill that any part of the schedule gives, in tokens a second.
    pub fn peak_rate(&self) -> f64 {
        let rate = |amount: Option<i128>, period: Option<i128>| {
            amount.unwrap_or(self.refill_amount) as f64
                / period.unwrap_or(self.refill_period) as f64
        };
        let scheduled = self
            .schedule
            .entries
            .iter()
            .map(|entry| rate(entry.refill_amount, entry.refill_period) * entry.scale());
        scheduled.fold(rate(None, None), f64::max)
    }
}

/// The fields of a limit that is in a manifest's words or in the library's.
pub fn in_manifest_words(limit: &Value) -> Value {
    let names = FIELDS.iter().map(|known| (known.key, known.argument));
    let fields = names
        .chain([(BURST, BURST)])
        .filter_map(|(key, argument)| Some((key, limit.get(key).or(limit.get(argument))?.clone())));
    fields.collect()
}

/// Without the keys whose values are null, false or an empty list.
pub fn without_unused(value: Value) -> Value {
    let is_unused = |value: &Value| value.is_null() || *value == false || *value == json!([]);
    match value {
        Value::Array(items) => items.into_iter().map(without_unused).collect(),
        Value::Object(fields) => (fields.into_iter())
            .filter(|(_, value)| !is_unused(value))
            .map(|(key, value)| (key, without_unused(value)))
            .collect(),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_and_both_types_have_the_same_fields() {
        let keys = |limit: Value| Vec::from_iter(limit.as_object().unwrap().keys().cloned());
        let listed = keys(FIELDS.iter().map(|known| (known.key, ())).collect());
        let written = WrittenLimit::read(&json!({"capacity": 1})).unwrap();
        assert_eq!(keys(json!(written)), listed);
        assert_eq!(keys(in_manifest_words(&json!(Limit::default()))), listed);
    }
}
