//! Who last did what to each shard, kept up while a history is replayed.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{AccountId, BucketId};
use domain::emulate;
use domain::history::{Change, Entry, Exchange, History, Intent, Operation};
use domain::release::{Capability, Release};
use domain::table::bucket::{Bucket, Terms};
use domain::table::config::{self, Switch};
use domain::table::{Key, Level, Place, Table};

/// Each number but the time is an operation.
#[derive(Debug, Clone, Copy, Default)]
pub struct Provenance {
    pub maker: Option<usize>,
    /// The last from before 0.15 to write the shard, or the one that it was copied from.
    pub old_writer: Option<usize>,
    /// Set while a quota's last reset is one that such a build made.
    pub old_reset: Option<usize>,
    /// When its shard count last rose.
    pub split_ms: Option<i64>,
    /// Set while the shard's TTL is one that a build from before 0.15 wrote.
    pub old_ttl: Option<usize>,
    /// Set while the shard awaits no edge, though it once did.
    pub dropped_edge: Option<usize>,
    /// The last to write the shard's schedules.
    pub scheduler: Option<usize>,
    /// Set while the shard's stamps differ from config. This made them differ.
    pub stamper: Option<usize>,
}

#[derive(Default)]
pub struct Trail {
    shards: BTreeMap<Key, Provenance>,
    /// The operation that last changed each level's limits.
    setters: BTreeMap<Level, usize>,
    /// All the terms that each account's shards have had.
    terms: BTreeMap<AccountId, BTreeSet<Terms>>,
    /// For each role and bucket, the highest shard count that its process has met.
    remembered: BTreeMap<(String, BucketId), i64>,
    /// When each bucket was swept, and by which operation.
    pub sweeps: BTreeMap<BucketId, Vec<(i64, usize)>>,
}

impl Trail {
    pub fn provenance(&self, key: &Key) -> Provenance {
        self.shards.get(key).copied().unwrap_or_default()
    }

    pub fn setter(&self, level: &Level) -> Option<usize> {
        self.setters.get(level).copied()
    }

    pub fn terms(&self, account: &AccountId) -> impl Iterator<Item = &Terms> {
        self.terms.get(account).into_iter().flatten()
    }

    pub fn remembered_shards(&self, role: &str, bucket: BucketId) -> i64 {
        let count = self.remembered.get(&(role.to_owned(), bucket));
        count.copied().unwrap_or(1)
    }

    pub fn follow(&mut self, history: &History, entry: &Entry, table: &Table) {
        let namespace = table.default_namespace();
        match entry {
            Entry::Exchange(exchange) => {
                for change in &exchange.changes {
                    self.note_change(history, exchange, change, table);
                }
                self.note_stamps(exchange, table);
            }
            Entry::Ended(id) => {
                let Operation { role, intent, .. } = &history.operations[*id];
                if let Intent::Open(_) = intent {
                    self.remembered.retain(|(other, _), _| other != role);
                }
                let Intent::Acquire(acquire) = intent else {
                    return;
                };
                let parent = namespace.entity(&acquire.entity).parent;
                for owner in [acquire.entity.as_str()].into_iter().chain(parent) {
                    let key = (role.clone(), BucketId::new(owner, &acquire.resource));
                    let count = self.remembered.entry(key).or_default();
                    *count = namespace.shard_count(owner, &acquire.resource).max(*count);
                }
            }
            Entry::Began(_) | Entry::Admitted(_) | Entry::Code { .. } => {}
        }
    }

    fn note_change(&mut self, history: &History, sent: &Exchange, change: &Change, table: &Table) {
        let (id, writer) = (sent.operation, &history.operations[sent.operation]);
        let [old, new] = [&change.before, &change.after].map(|item| {
            let attributes = item.iter().flat_map(|item| config::limit_attributes(item));
            attributes.map(|found| (found.limit, found.field, found.value))
        });
        if let Place::Config { level, .. } = change.key.place()
            && old.ne(new)
        {
            self.setters.insert(level, id);
        }
        let Some((entity, resource)) = change.bucket() else {
            return;
        };
        let Some(after) = change.after.as_deref().map(Bucket) else {
            let sweeps = self.sweeps.entry(BucketId::new(entity, resource));
            sweeps.or_default().push((sent.at_ms, id));
            self.shards.remove(&change.key);
            return;
        };
        let before = change.before.as_deref().map(Bucket);
        let mut shard = self.provenance(&change.key);
        if before.is_none() && writer.intent == Intent::Aggregate {
            // The aggregator copies a sibling, and with it what others left there.
            let mut siblings = table.default_namespace().shards(entity, resource);
            let sibling = siblings.find(|(key, _)| **key != change.key);
            shard = sibling.map_or_else(Provenance::default, |(key, _)| self.provenance(key));
        }
        let is_old = writer.lacks(Capability::SessionQuotas);
        shard.maker = before.map_or(Some(id), |_| shard.maker);
        shard.old_writer = is_old.then_some(id).or(shard.old_writer);
        if before.is_some_and(|before| before.0.expires_at_ms() != after.0.expires_at_ms())
            || before.is_none() && writer.intent != Intent::Aggregate
        {
            shard.old_ttl = is_old.then_some(id);
        }
        if after.awaits_an_edge() {
            shard.dropped_edge = None;
        } else if before.is_some_and(Bucket::awaits_an_edge) {
            shard.dropped_edge = Some(id);
        }
        if before.is_some_and(|before| before.shard_count() < after.shard_count()) {
            shard.split_ms = Some(sent.at_ms);
        }
        for name in after.limits() {
            if let [Some(old), Some(new)] = change.balances(name)
                && new.terms.refill_amount == 0
                && new.tokens.saturating_add(new.consumed) > old.tokens.saturating_add(old.consumed)
            {
                shard.old_reset = is_old.then_some(id);
            }
            if before.is_some_and(|before| before.schedules(name) != after.schedules(name)) {
                shard.scheduler = Some(id);
            }
            let account = BucketId::new(entity, resource).account(name);
            let terms = after.balance(name).map(|held| held.terms);
            self.terms.entry(account).or_default().extend(terms);
        }
        self.shards.insert(change.key.clone(), shard);
    }

    fn note_stamps(&mut self, exchange: &Exchange, table: &Table) {
        let namespace = table.default_namespace();
        let changed = || exchange.changes.iter().map(|change| &change.key);
        let moves_policy =
            changed().any(|key| matches!(key.place(), Place::Config { .. } | Place::Entity { .. }));
        let keys: Vec<Key> = match moves_policy {
            true => self.shards.keys().cloned().collect(),
            false => changed().cloned().collect(),
        };
        for key in keys {
            let Place::Bucket {
                entity, resource, ..
            } = key.place()
            else {
                continue;
            };
            let (Some(item), Some(shard)) = (table.get(&key), self.shards.get_mut(&key)) else {
                continue;
            };
            let parent =
                emulate::cascade::debited_parent(Release::NEWEST, namespace, entity, resource);
            let mut levels = Level::walk(entity, resource).into_iter();
            let switch = levels.find_map(|level| config::switch(namespace.config(&level)?));
            let is_right = Bucket(item).owner().debited_parent() == parent
                && Bucket(item).switch() == switch.unwrap_or(Switch::Enabled);
            shard.stamper = (!is_right).then(|| shard.stamper.unwrap_or(exchange.operation));
        }
    }
}
