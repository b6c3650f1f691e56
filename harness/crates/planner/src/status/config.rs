//! How a table's config stands to a plan: how much of the change it has, and what else has changed.

use std::collections::{BTreeMap, BTreeSet};

use super::{Progress, abridged};
use crate::change::UNREGISTERED;
use crate::expected::{Expected, managed_in, name_of};
use base::text;
use domain::table::registry::Listing;
use domain::table::{Key, Level, Place};
use inspector::Survey;

pub struct Config<'a> {
    expected: &'a Expected,
    survey: &'a Survey,
    /// Each level's key and digest, by the name that the plan has for it.
    present: BTreeMap<u64, (&'a Key, u64)>,
}

#[derive(Default)]
pub struct Drift {
    pub lines: Vec<String>,
    pub outdates_the_plan: bool,
}

impl<'a> Config<'a> {
    pub fn new(expected: &'a Expected, survey: &'a Survey) -> Self {
        let is_planned = |namespace: &str| expected.namespaces.contains_key(namespace);
        // A namespace that the manifest makes had no id yet.
        let known_as = |key: &Key| match key.place() {
            Place::Config { namespace, level }
                if !is_planned(namespace) && is_planned(UNREGISTERED) =>
            {
                Some(name_of(&Key::config(UNREGISTERED, &level)))
                    .filter(|name| expected.applied.contains_key(name))
            }
            _ => None,
        };
        let present = survey.levels.iter().map(|(key, facts)| {
            let name = known_as(key).unwrap_or_else(|| name_of(key));
            (name, (key, facts.digest))
        });
        Self {
            expected,
            survey,
            present: present.collect(),
        }
    }

    fn digest(&self, name: &u64) -> Option<u64> {
        self.present.get(name).map(|(_, digest)| *digest)
    }

    pub fn progress(&self) -> Progress {
        let Expected {
            levels,
            applied,
            minimum,
            ..
        } = self.expected;
        let changing =
            (applied.iter()).filter(|(name, after)| **after != levels.get(name).copied());
        let changed = changing.map(|(name, after)| self.digest(name) == *after);
        let record = self.survey.record.as_ref();
        let stored = record.and_then(|record| record.versions.minimum.as_ref());
        let lowered = minimum.iter().map(|minimum| stored == Some(minimum));
        let done = Vec::from_iter(changed.chain(lowered));
        match (done.contains(&true), done.contains(&false)) {
            (true, false) => Progress::Done,
            (true, true) => Progress::Partial,
            (false, true) => Progress::NotBegun,
            (false, false) => Progress::Unknown,
        }
    }

    /// An entity's new level that repeats one which the plan has seen does not outdate it.
    pub fn drift(&self) -> Drift {
        let Expected {
            levels, applied, ..
        } = self.expected;
        let is_expected = |name: &u64| {
            let now = self.digest(name);
            now == levels.get(name).copied() || applied.get(name) == Some(&now)
        };
        let (familiar, mut drift) = (self.familiar(), Drift::default());
        for (name, (key, digest)) in self.present.iter().filter(|(name, _)| !is_expected(name)) {
            let is_an_entitys = matches!(
                key.place(),
                Place::Config {
                    level: Level::Entity { .. },
                    ..
                }
            );
            let is_new = !levels.contains_key(name);
            drift.outdates_the_plan |= !is_new
                || applied.contains_key(name)
                || !is_an_entitys
                || !familiar.contains(digest);
            let what = if is_new { "is new" } else { "has changed" };
            drift.lines.push(format!("The {key} {what}."));
        }
        drift.lines.sort();
        drift.lines = abridged(drift.lines);
        let is_deleted = |name: &&u64| self.digest(name).is_none() && !is_expected(name);
        let deleted = levels.keys().filter(is_deleted).count();
        let deleted =
            (deleted > 0).then(|| format!("Deleted: {}.", text::count(deleted, "config level")));
        for line in deleted.into_iter().chain(self.changed_namespaces()) {
            drift.outdates_the_plan = true;
            drift.lines.push(line);
        }
        drift
    }

    /// The digests of the levels that the plan has seen.
    fn familiar(&self) -> BTreeSet<&u64> {
        let Expected {
            levels,
            applied,
            clients,
            ..
        } = self.expected;
        let mut familiar = BTreeSet::from_iter(levels.values().chain(applied.values().flatten()));
        if clients.first() > clients.last() {
            // A rollback rewrites what the old build cannot read, and would miss a new copy of it.
            for (name, after) in applied {
                let before = levels.get(name).filter(|before| Some(**before) != *after);
                before.map(|before| familiar.remove(before));
            }
        }
        familiar
    }

    fn changed_namespaces(&self) -> impl Iterator<Item = String> {
        let has_begun = self.progress() != Progress::NotBegun;
        self.expected
            .managed
            .iter()
            .filter_map(move |(id, planned)| {
                let deleted = (id.clone(), Listing::Namespace { is_active: false });
                let why = if self.survey.listings.contains(&deleted) {
                    "has been deleted"
                } else if !has_begun && managed_in(self.survey, id) != *planned {
                    "has had another manifest applied"
                } else {
                    return None;
                };
                Some(format!(
                    "The namespace `{}` {why}.",
                    self.expected.namespaces[id]
                ))
            })
    }
}
