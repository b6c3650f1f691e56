//! The config levels and entities, as their setters were asked to leave them.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use super::ids::BucketId;
use super::terms::{self, InForce, TOKEN};
use domain::emulate;
use domain::release::{Capability, Release};
use domain::table::config::{self, Field, Limit, Prefix, Switch};
use domain::table::schedule::Schedule;
use domain::table::{Item, Level, entity};

#[derive(Debug, Clone, Default)]
pub struct Config {
    pub levels: BTreeMap<Level, Settings>,
    pub entities: BTreeMap<String, Entity>,
}

/// One level.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    /// In the order of their names.
    pub limits: Vec<Limit>,
    pub switch: Option<Switch>,
    pub cascade: Option<bool>,
    /// `on_unavailable: allow`, on the system level.
    pub fails_open: bool,
    /// No release can read it.
    pub is_corrupt: bool,
    /// It stores a session quota where builds before 0.15 find it, and fail on it (ADR-142).
    pub exposes_a_window: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Entity {
    pub parent: Option<String>,
    pub cascade: bool,
}

impl Settings {
    pub fn of(limits: Vec<Limit>) -> Self {
        Self {
            limits,
            ..Self::default()
        }
    }

    pub fn stored(item: Option<&Item>) -> Self {
        let Some(item) = item else {
            return Self::default();
        };
        let reading = emulate::client::read_level(Release::NEWEST, item);
        let is_corrupt = reading.is_err();
        let mut limits = reading.unwrap_or_default();
        limits.sort_by(|one, other| one.name.cmp(&other.name));
        Self {
            limits,
            switch: config::switch(item),
            cascade: config::cascade_policy(item),
            fails_open: config::fails_open(item),
            is_corrupt,
            exposes_a_window: config::limit_attributes(item)
                .any(|found| found.prefix == Prefix::Visible && found.field == Field::ResetAfter),
        }
    }

    /// Whether a release knows every feature that it uses.
    pub fn is_understood_by(&self, release: Release) -> bool {
        !self.is_unreadable(release)
            && self.limits_for(release) == self.limits
            && (self.cascade.is_none() || release.has(Capability::CascadePolicy))
            && (self.switch != Some(Switch::Bypassed) || release.has(Capability::SoftLimits))
    }

    /// A quota has no refill, which a release that predates quotas rejects (ADR-137).
    pub fn is_unreadable(&self, release: Release) -> bool {
        let has_quota = (self.limits.iter()).any(|limit| !limit.reset_schedule.is_empty());
        self.is_corrupt
            || self.exposes_a_window && !release.has(Capability::SessionQuotas)
            || has_quota && !release.has(Capability::Schedules)
    }

    /// Its limits as a release is documented to see them.
    pub fn limits_for(&self, release: Release) -> Vec<Limit> {
        let is_visible =
            |limit: &&Limit| limit.reset_after.is_none() || release.has(Capability::SessionQuotas);
        let as_seen = |limit: &Limit| Limit {
            soft: limit.soft && release.has(Capability::SoftLimits),
            schedule: if release.has(Capability::Schedules) {
                limit.schedule.clone()
            } else {
                Schedule::default()
            },
            ..limit.clone()
        };
        self.limits.iter().filter(is_visible).map(as_seen).collect()
    }
}

impl Display for Settings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<String> = self.limits.iter().map(describe).collect();
        if parts.is_empty() {
            let which = if self.is_corrupt { "unreadable" } else { "no" };
            parts.push(format!("{which} limits"));
        }
        let exposed = "a session quota that is not hidden";
        parts.extend((self.switch).map(|switch| format!("{switch:?}").to_lowercase()));
        parts.extend(self.cascade.map(|policy| format!("cascade {policy}")));
        parts.extend(self.fails_open.then(|| "on_unavailable allow".to_owned()));
        parts.extend(self.exposes_a_window.then(|| exposed.to_owned()));
        out.write_str(&parts.join(", "))
    }
}

/// Such as "`rpm` of 10 refilled by 10 in 60 s".
fn describe(limit: &Limit) -> String {
    let mut words = format!("`{}` of {}", limit.name, limit.capacity);
    if limit.refill_amount > 0 {
        let (amount, seconds) = (limit.refill_amount, limit.refill_period);
        words += &format!(" refilled by {amount} in {seconds} s");
    }
    if let Some(seconds) = limit.reset_after {
        words += &format!(" reset after {seconds} s");
    }
    for entry in &limit.reset_schedule.entries {
        words += &format!(" reset at {}", entry.when);
    }
    for entry in &limit.schedule.entries {
        let capacity = InForce::of_entry(limit, Some(entry)).capacity as f64 / TOKEN as f64;
        words += &format!(" but {capacity} at {}", entry.when);
    }
    words + if limit.soft { " (soft)" } else { "" }
}

impl Entity {
    pub fn stored(item: &Item) -> Self {
        let entity::Entity { parent, cascade } = entity::Entity::read(item);
        let parent = parent.map(str::to_owned);
        Self { parent, cascade }
    }

    pub fn describe(record: &Option<Self>) -> String {
        record.as_ref().map_or("no record".to_owned(), |record| {
            let parent = record.parent.as_deref().unwrap_or("none");
            format!("parent {parent} and cascade {}", record.cascade)
        })
    }
}

impl Config {
    pub fn level(&self, level: &Level) -> Settings {
        self.levels.get(level).cloned().unwrap_or_default()
    }

    fn walk(&self, entity: &str, resource: &str) -> impl Iterator<Item = (&Level, &Settings)> {
        let levels = Level::walk(entity, resource).into_iter();
        levels.filter_map(|level| self.levels.get_key_value(&level))
    }

    /// The strongest level on which a release sees limits, and those limits.
    pub fn resolve(
        &self,
        release: Release,
        entity: &str,
        resource: &str,
    ) -> Option<(&Level, Vec<Limit>)> {
        self.walk(entity, resource)
            .map(|(level, settings)| (level, settings.limits_for(release)))
            .find(|(_, limits)| !limits.is_empty())
    }

    pub fn limits(&self, release: Release, entity: &str, resource: &str) -> Vec<Limit> {
        let resolved = self.resolve(release, entity, resource);
        resolved.map(|(_, limits)| limits).unwrap_or_default()
    }

    /// As the newest release sees them.
    pub fn stored_limits(&self, bucket: &BucketId) -> Vec<Limit> {
        self.limits(Release::NEWEST, &bucket.entity, &bucket.resource)
    }

    /// Whether a release is documented to fail on a level that this bucket may need.
    pub fn is_unreadable(&self, release: Release, entity: &str, resource: &str) -> bool {
        self.walk(entity, resource)
            .any(|(_, settings)| settings.is_unreadable(release))
    }

    /// The system level carries no flag.
    fn flag<T>(&self, entity: &str, resource: &str, read: fn(&Settings) -> Option<T>) -> Option<T> {
        let mut levels = self
            .walk(entity, resource)
            .filter(|(level, _)| **level != Level::System);
        levels.find_map(|(_, settings)| read(settings))
    }

    pub fn switch(&self, entity: &str, resource: &str) -> Switch {
        let found = self.flag(entity, resource, |level| level.switch);
        found.unwrap_or(Switch::Enabled)
    }

    /// Whether a limit is soft or bypassed.
    pub fn waives(&self, bucket: &BucketId, limit: &str) -> bool {
        terms::named(&self.stored_limits(bucket), limit).is_some_and(|limit| limit.soft)
            || self.switch(&bucket.entity, &bucket.resource) == Switch::Bypassed
    }

    /// Whether an outage lets requests through.
    pub fn fails_open(&self) -> bool {
        self.level(&Level::System).fails_open
    }

    /// The entity that an acquire also debits.
    pub fn debited_parent(&self, entity: &str, resource: &str) -> Option<&str> {
        let record = self.entities.get(entity)?;
        let policy = self.flag(entity, resource, |level| level.cascade);
        (record.parent.as_deref()).filter(|_| policy.unwrap_or(record.cascade))
    }

    /// Whether `entity` is `other` or one of its ancestors.
    pub fn is_at_or_above(&self, entity: &str, other: &str) -> bool {
        let parent = |child: &&str| self.entities.get(*child)?.parent.as_deref();
        let ancestors = std::iter::successors(Some(other), parent);
        (ancestors.take(self.entities.len() + 1)).any(|ancestor| ancestor == entity)
    }
}
