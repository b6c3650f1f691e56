//! What a shape is made of.

use std::cmp::Ordering;
use std::sync::Arc;

use domain::release::Release;
use domain::table::Level;
use domain::table::bucket::MILLI;
use inspector::Shard;
use inspector::facts::{LevelFacts, Seen};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape<'a> {
    /// None for one of the many that are taken to be alike.
    pub namespace: Option<&'a str>,
    pub own: Traits<'a>,
    /// Those of the parent's bucket, if it is debited before or after the change.
    pub parent: Option<Arc<Traits<'a>>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Traits<'a> {
    pub setting: Setting<'a>,
    /// None if the bucket does not exist.
    pub stored: Option<Stored>,
}

/// What config and the entity's record make of a bucket.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Setting<'a> {
    pub before: Rules<'a>,
    /// None if the change touches no level of it.
    pub after: Option<Rules<'a>>,
    /// How the change moves the capacity of each limit that stays.
    pub capacities: Vec<Ordering>,
    pub has_parent: bool,
    pub cascades: bool,
    pub is_parent: bool,
    pub was_moved: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rules<'a> {
    /// The kind of level that gives the limits.
    pub level: Option<&'static str>,
    pub limits: Vec<Kind<'a>>,
    pub is_unreadable: bool,
    pub policy: Option<bool>,
    pub disabling: Option<bool>,
    pub is_bypassed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kind<'a> {
    pub name: &'a str,
    pub has_window: bool,
    pub is_quota: bool,
    pub is_scheduled: bool,
    pub is_soft: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stored {
    pub shards: i64,
    pub lacks_shards: bool,
    pub lacks_a_balance: bool,
    pub has_other_balances: bool,
    pub is_topped_up: bool,
    /// A limit, as the change leaves it, has less than a token for each shard.
    pub is_too_split: bool,
}

impl<'a> Rules<'a> {
    /// With the limits that they resolve to.
    pub fn of(levels: &[Level; 4], facts: [Option<&'a LevelFacts>; 4]) -> (Self, &'a [Seen]) {
        let views = levels.iter().zip(facts);
        let mut views = views.filter_map(|(level, own)| Some((level, own?.view(Release::NEWEST))));
        let found = views.find(|(_, view)| !view.is_ok_and(<[_]>::is_empty));
        let limits = found.and_then(|(_, view)| view.ok()).unwrap_or_default();
        let owned = || facts[..3].iter().flatten();
        let switch = owned().find(|own| own.disabling.is_some());
        let kind = |limit: &'a Seen| Kind {
            name: &limit.name,
            has_window: limit.has_window,
            is_quota: limit.is_quota,
            is_scheduled: limit.is_scheduled,
            is_soft: limit.is_soft,
        };
        let rules = Self {
            level: found.map(|(level, _)| level.kind()),
            limits: limits.iter().map(kind).collect(),
            is_unreadable: found.is_some_and(|(_, view)| view.is_err()),
            policy: owned().find_map(|own| own.cascade),
            disabling: switch.and_then(|own| own.disabling),
            is_bypassed: switch.is_some_and(|own| own.is_bypassed),
        };
        (rules, limits)
    }
}

impl Setting<'_> {
    fn all_rules(&self) -> impl Iterator<Item = &Rules<'_>> {
        [&self.before].into_iter().chain(&self.after)
    }

    pub fn ever_cascades(&self) -> bool {
        self.has_parent && (self.all_rules()).any(|rules| rules.policy.unwrap_or(self.cascades))
    }

    pub fn has_limits(&self) -> bool {
        self.all_rules().any(|rules| !rules.limits.is_empty())
    }

    /// Without the hierarchy, unless a policy makes it a matter of config.
    pub fn as_configured(&self) -> Self {
        let has_policy = self.all_rules().any(|rules| rules.policy.is_some());
        Self {
            has_parent: self.has_parent && has_policy,
            cascades: self.cascades && has_policy,
            is_parent: false,
            was_moved: false,
            ..self.clone()
        }
    }
}

impl Stored {
    pub fn of(shards: &[Shard], limits: &[Seen], final_limits: &[Seen]) -> Option<Self> {
        let facts = || shards.iter().map(|(_, facts)| facts);
        let count = facts().map(|shard| shard.count).max()?;
        let held = || facts().flat_map(|shard| shard.whole_balances());
        let is_configured = |name: &str| limits.iter().any(|limit| *limit.name == *name);
        Some(Self {
            shards: count,
            lacks_shards: (shards.len() as i64) < count,
            lacks_a_balance: facts()
                .any(|shard| limits.iter().any(|limit| shard.held(&limit.name).is_none())),
            has_other_balances: held().any(|own| !is_configured(&own.limit.name)),
            is_topped_up: held().any(|own| own.quota.as_ref().is_some_and(|q| q.topped_up > 0)),
            is_too_split: (final_limits.iter()).any(|limit| limit.capacity / count < MILLI),
        })
    }
}
