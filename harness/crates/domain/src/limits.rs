//! Limits, spelt as zae-limiter's manifests spell them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::table::config;
use crate::table::cron::Cron;
use crate::table::schedule::{self, Schedule};

pub type Limits = BTreeMap<String, Limit>;

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Limit {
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
}

#[derive(Debug, Clone, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScheduleEntry {
    pub cron: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tz: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capacity: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refill_amount: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refill_period_seconds: Option<u64>,
}

impl Limit {
    fn refill(&self) -> (u64, u64) {
        let is_quota = self.reset_after_seconds.is_some() || !self.reset_schedule.is_empty();
        (
            self.refill_amount
                .unwrap_or(if is_quota { 0 } else { self.capacity }),
            self.refill_period.unwrap_or(60),
        )
    }

    /// Why no build would accept it.
    pub fn flaw(&self) -> Option<String> {
        let (amount, period) = self.refill();
        let resets = usize::from(self.reset_after_seconds.is_some())
            + usize::from(!self.reset_schedule.is_empty());
        if self.capacity == 0 || period == 0 || self.reset_after_seconds == Some(0) {
            return Some("its capacity and its periods must be above 0".to_owned());
        }
        if usize::from(amount > 0) + resets != 1 {
            let flaw =
                "it needs exactly one of a refill, `reset_schedule` and `reset_after_seconds`";
            return Some(flaw.to_owned());
        }
        let mut entries = self.schedule.iter().chain(&self.reset_schedule);
        entries
            .find_map(|entry| Cron::parse(&entry.cron, entry.tz.as_deref().unwrap_or("UTC")).err())
    }

    /// The arguments of zae-limiter's `Limit`. Those not used are left out, for builds that lack them.
    fn arguments(&self) -> Value {
        let (amount, period) = self.refill();
        let mut arguments = json!({"capacity": self.capacity, "refill_amount": amount, "refill_period_seconds": period});
        let optional = [
            ("reset_after", self.reset_after_seconds.map(Value::from)),
            (
                "schedule",
                (!self.schedule.is_empty()).then(|| json!(self.schedule)),
            ),
            (
                "reset_schedule",
                (!self.reset_schedule.is_empty()).then(|| json!(self.reset_schedule)),
            ),
            ("soft", self.soft.then_some(true.into())),
        ];
        for (name, value) in optional
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
        {
            arguments[name] = value;
        }
        arguments
    }

    /// What it would be if it were stored and read back.
    pub fn as_stored(&self, name: &str) -> config::Limit {
        let (amount, period) = self.refill();
        config::Limit {
            name: name.to_owned(),
            capacity: self.capacity.into(),
            refill_amount: amount.into(),
            refill_period: period.into(),
            reset_after: self.reset_after_seconds.map(Into::into),
            schedule: as_schedule(&self.schedule),
            reset_schedule: as_schedule(&self.reset_schedule),
            soft: self.soft,
        }
    }
}

fn as_schedule(entries: &[ScheduleEntry]) -> Schedule {
    let convert = |entry: &ScheduleEntry| {
        Some(schedule::Entry {
            when: Cron::parse(&entry.cron, entry.tz.as_deref().unwrap_or("UTC")).ok()?,
            scale_milli: entry.scale.map(schedule::thousandths),
            capacity: entry.capacity.map(Into::into),
            refill_amount: entry.refill_amount.map(Into::into),
            refill_period: entry.refill_period_seconds.map(Into::into),
        })
    };
    Schedule {
        entries: entries.iter().filter_map(convert).collect(),
    }
}

pub fn arguments(limits: &Limits) -> Value {
    limits
        .iter()
        .map(|(name, limit)| (name.clone(), limit.arguments()))
        .collect()
}
