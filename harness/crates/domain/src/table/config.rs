//! The attributes of a config level.

use serde::Serialize;

use super::bucket::{MILLI, Terms};
use super::schedule::Schedule;
use super::{Attribute, Item};

/// The prefix under which a limit's attributes are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    /// `l_`, which every release reads.
    Visible,
    /// `w_`, which ADR-142 reserves for `reset_after` limits.
    Hidden,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Capacity,
    RefillAmount,
    RefillPeriod,
    Schedule,
    ResetSchedule,
    ResetAfter,
    Soft,
}

pub const FIELDS: [(Field, &str); 7] = [
    (Field::Capacity, "cp"),
    (Field::RefillAmount, "ra"),
    (Field::RefillPeriod, "rp"),
    (Field::Schedule, "sched"),
    (Field::ResetSchedule, "rsched"),
    (Field::ResetAfter, "rsa"),
    (Field::Soft, "soft"),
];

pub const TIME_ZONE: &str = "sched_tz";
pub const CASCADE: &str = "cascade";
pub const DISABLED: &str = "disabled";

impl Prefix {
    fn text(self) -> &'static str {
        match self {
            Self::Visible => "l_",
            Self::Hidden => "w_",
        }
    }

    pub fn attribute(self, limit: &str, field: Field) -> String {
        format!("{}{limit}_{}", self.text(), FIELDS[field as usize].1)
    }
}

/// One attribute of one limit.
#[derive(Debug, Clone, Copy)]
pub struct LimitAttribute<'a> {
    pub prefix: Prefix,
    pub limit: &'a str,
    pub field: Field,
    pub value: &'a Attribute,
}

pub fn limit_attributes(item: &Item) -> impl Iterator<Item = LimitAttribute<'_>> {
    item.0.iter().filter_map(|(name, value)| {
        let prefix = [Prefix::Visible, Prefix::Hidden]
            .into_iter()
            .find(|p| name.starts_with(p.text()))?;
        let (limit, suffix) = name[2..]
            .rsplit_once('_')
            .filter(|(limit, _)| !limit.is_empty())?;
        let (field, _) = FIELDS.into_iter().find(|(_, text)| *text == suffix)?;
        Some(LimitAttribute {
            prefix,
            limit,
            field,
            value,
        })
    })
}

pub fn time_zone(item: &Item) -> &str {
    item.text(TIME_ZONE)
        .filter(|zone| !zone.is_empty())
        .unwrap_or("UTC")
}

pub fn cascade_policy(item: &Item) -> Option<bool> {
    item.0
        .get(CASCADE)
        .map(|value| *value == Attribute::Bool(true))
}

/// Whether a level switches enforcement off (`Some(true)`), back on, or says nothing.
pub fn bypass(item: &Item) -> Option<bool> {
    item.0
        .contains_key(DISABLED)
        .then(|| item.text(DISABLED) == Some("bypass"))
}

/// Whether a level refuses every request (`Some(true)`), lets them in again, or says nothing.
pub fn disabling(item: &Item) -> Option<bool> {
    let value = item.0.get(DISABLED)?;
    Some(*value == Attribute::Bool(true))
}

/// The attributes that decide what a level means, as against whose it is.
pub fn settings(item: &Item) -> impl Iterator<Item = (&String, &Attribute)> {
    item.0.iter().filter(|(name, _)| {
        [TIME_ZONE, CASCADE, DISABLED].contains(&name.as_str())
            || [Prefix::Visible, Prefix::Hidden]
                .iter()
                .any(|prefix| name.starts_with(prefix.text()))
    })
}

/// What a level's `disabled` says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    Enabled,
    Disabled,
    Bypassed,
}

pub fn switch(item: &Item) -> Option<Switch> {
    Some(match bypass(item)? {
        true => Switch::Bypassed,
        false if item.flag(DISABLED) == Some(true) => Switch::Disabled,
        false => Switch::Enabled,
    })
}

/// Whether the system level lets requests through when the table cannot be reached.
pub fn fails_open(item: &Item) -> bool {
    on_unavailable(item) == Some("allow")
}

pub fn on_unavailable(item: &Item) -> Option<&str> {
    item.text("on_unavailable")
}

/// A limit, in whole tokens and seconds.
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

impl Limit {
    /// Whether the balance comes back all at once, rather than by dripping.
    pub fn is_quota(&self) -> bool {
        self.reset_after.is_some() || !self.reset_schedule.is_empty()
    }

    /// How a bucket copies it.
    pub fn terms(&self) -> Terms {
        let milli = |whole: i128| {
            i64::try_from(whole)
                .unwrap_or(i64::MAX)
                .saturating_mul(MILLI)
        };
        Terms {
            capacity: milli(self.capacity),
            refill_amount: milli(self.refill_amount),
            refill_period_ms: milli(self.refill_period),
            window_ms: self.reset_after.map(milli),
        }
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
            .map(|e| rate(e.refill_amount, e.refill_period) * e.scale());
        scheduled.fold(rate(None, None), f64::max)
    }
}
