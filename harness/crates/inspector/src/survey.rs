//! What is known of a table, and the order in which the rules see it.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use crate::facts::{EntityFacts, LevelFacts, RecordFacts, Seen, ShardFacts};
use crate::originals::Originals;
use crate::reread;
use crate::{Collector, Finding, Fleet, Reporter, Rule, Severity};
use crate::{bucket_rules, gaps, level_rules, version_rules};
use base::error::Result;
use domain::release::{Capability, Release};
use domain::table::key::{bucket_prefix, is_same_bucket};
use domain::table::registry::Listing;
use domain::table::{Item, Key, Level, Table};

/// A shard's partition key, and its facts.
pub type Shard = (Box<str>, ShardFacts);

/// An item that the rules cannot take as it is.
pub(super) struct Oddity {
    pub key: Key,
    pub severity: Severity,
    pub why: String,
    pub rule: &'static Rule,
}

/// Each list is sorted by key, so a bucket's shards are neighbours.
#[derive(Default)]
pub struct Survey {
    pub items: usize,
    /// How many of them have a key that zae-limiter writes.
    pub own_items: usize,
    /// Whether the items are known to be all that the table has.
    pub is_whole: bool,
    /// Whether it is from files that nothing counts or numbers.
    pub(super) may_lack_a_file: bool,
    /// Whether every item is of the same moment.
    pub(super) is_snapshot: bool,
    /// The buckets that were read again, together with their config.
    pub(super) reread: HashSet<String>,
    pub(super) record: Option<RecordFacts>,
    pub levels: Vec<(Key, Arc<LevelFacts>)>,
    pub entities: Vec<(Key, EntityFacts)>,
    pub shards: Vec<Shard>,
    /// By namespace.
    pub listings: Vec<(String, Listing)>,
    pub(super) odd: Vec<Oddity>,
    /// The latest time at which a shard was refilled.
    pub latest_ms: Option<i64>,
    /// None for a dump.
    pub origin: Option<Origin>,
    /// One for each collector that kept the items.
    pub(super) originals: Vec<Originals>,
}

impl Survey {
    pub fn of_whole_table(table: &Table) -> Self {
        let mut collector = Collector::default();
        table.iter().for_each(|(_, item)| collector.add(item));
        Self {
            is_whole: true,
            is_snapshot: true,
            ..Collector::finish([collector])
        }
    }

    /// Hands over the findings one by one, in an order that depends only on the table.
    pub fn examine(&self, fleet: &Fleet, found: &mut dyn FnMut(Finding)) {
        let record_key = Key::version_record();
        let reporter = &mut Reporter::new(fleet, found);
        if !self.is_whole {
            gaps::check(self, reporter);
        }
        version_rules::check_record(self, reporter.at(&record_key));
        for (key, level) in &self.levels {
            level_rules::check(self, level, reporter.at(key));
        }
        for (key, _) in self.entities.iter().filter(|(_, entity)| entity.was_moved) {
            let feature = "move to another parent";
            version_rules::check_feature(self, feature, Capability::MovedParents, reporter.at(key));
        }
        for shards in self.buckets() {
            bucket_rules::check(self, shards, reporter);
        }
        for odd in &self.odd {
            (reporter.at(&odd.key)).for_all(odd.rule, odd.severity, &odd.why);
        }
    }

    pub(super) fn examine_bucket(
        &self,
        shards: &[Shard],
        fleet: &Fleet,
        found: &mut dyn FnMut(Finding),
    ) {
        bucket_rules::check(self, shards, &mut Reporter::new(fleet, found));
    }

    /// Whether a shard's siblings and config may have been read long before or after it.
    pub(super) fn may_be_torn(&self, pk: &str) -> bool {
        !self.is_snapshot && !self.reread.contains(reread::bucket_of(pk))
    }

    /// Takes the items with these keys from a later reading. One that it lacks has been deleted.
    pub(super) fn replace(&mut self, keys: &BTreeSet<Key>, later: Self) {
        let shards = keys.iter().filter(|key| key.is_bucket());
        let shards: HashSet<&str> = shards.map(|key| key.pk.as_str()).collect();
        renew(&mut self.shards, |pk| shards.contains(&**pk), later.shards);
        renew(&mut self.levels, |key| keys.contains(key), later.levels);
        renew(&mut self.entities, |key| keys.contains(key), later.entities);
        self.odd.retain(|odd| !keys.contains(&odd.key));
        self.odd.extend(later.odd);
        self.latest_ms = self.latest_ms.max(later.latest_ms);
        self.originals.splice(..0, later.originals);
    }

    /// An item as it was read, if the items were kept. Audit events and usage records never are.
    pub fn original(&self, key: &Key) -> Result<Option<Item>> {
        let mut found = self.originals.iter().map(|own| own.get(key));
        found.find_map(Result::transpose).transpose()
    }

    pub fn buckets(&self) -> impl Iterator<Item = &[Shard]> {
        (self.shards).chunk_by(|(one, _), (other, _)| is_same_bucket(one, other))
    }

    /// Empty if it does not exist.
    pub fn bucket(&self, namespace: &str, entity: &str, resource: &str) -> &[Shard] {
        self.shards_from(&bucket_prefix(namespace, entity, resource))
    }

    pub fn shards_in(&self, namespace: &str) -> usize {
        self.shards_from(&format!("{namespace}/")).len()
    }

    fn shards_from(&self, prefix: &str) -> &[Shard] {
        let rest = &self.shards[self.shards.partition_point(|(pk, _)| **pk < *prefix)..];
        &rest[..rest.partition_point(|(pk, _)| pk.starts_with(prefix))]
    }

    /// The levels that exist for a bucket, the strongest first.
    pub(super) fn walk(&self, namespace: &str, entity: &str, resource: &str) -> Walk<'_> {
        Walk(Level::walk(entity, resource).map(|level| self.level(namespace, &level)))
    }

    pub fn level(&self, namespace: &str, level: &Level) -> Option<&LevelFacts> {
        find(&self.levels, &Key::config(namespace, level)).map(Arc::as_ref)
    }

    pub fn entity(&self, namespace: &str, entity: &str) -> Option<&EntityFacts> {
        find(&self.entities, &Key::entity(namespace, entity))
    }
}

fn renew<K: Ord, Facts>(
    sorted: &mut Vec<(K, Facts)>,
    is_outdated: impl Fn(&K) -> bool,
    later: Vec<(K, Facts)>,
) {
    sorted.retain(|(key, _)| !is_outdated(key));
    sorted.extend(later);
    sorted.sort_by(|(one, _), (other, _)| one.cmp(other));
}

fn find<'a, Facts>(sorted: &'a [(Key, Facts)], wanted: &Key) -> Option<&'a Facts> {
    let index = sorted.binary_search_by(|(key, _)| key.cmp(wanted)).ok()?;
    Some(&sorted[index].1)
}

pub(super) struct Walk<'a>([Option<&'a LevelFacts>; 4]);

impl<'a> Walk<'a> {
    /// The limits that a release resolves. None if it fails on the way.
    pub fn limits(&self, release: Release) -> Option<&'a [Seen]> {
        let levels = self.0.iter().flatten();
        let mut views = levels.map(|level| level.view(release).ok());
        views
            .find(|view| view.is_none_or(|limits| !limits.is_empty()))
            .unwrap_or(Some(&[]))
    }

    pub fn cascade_policy(&self) -> Option<bool> {
        self.inherited(|level| level.cascade)
    }

    pub fn is_disabled(&self) -> bool {
        self.inherited(|level| level.disabling) == Some(true)
    }

    /// System config cannot carry these settings.
    fn inherited(&self, setting: fn(&LevelFacts) -> Option<bool>) -> Option<bool> {
        self.0[..3].iter().flatten().copied().find_map(setting)
    }
}

/// Where a live table was read, so that a command can name the same place from any shell.
#[derive(Debug, Clone, Default)]
pub struct Origin {
    pub region: Option<String>,
    /// None if no named profile gave the credentials.
    pub profile: Option<String>,
    pub endpoint_url: Option<String>,
}
