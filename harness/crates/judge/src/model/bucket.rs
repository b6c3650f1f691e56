//! The accounts of one entity on one resource, and what happens to all of them at once.

use std::collections::{BTreeMap, BTreeSet};

use super::Model;
use super::account::Account;
use super::allowances::rejection_cache::Changes;
use super::allowances::shard_draw::Grain;
use super::allowances::{Allowance, changed_default, new_shards, window_opening};
use super::config::Config;
use super::ids::{AccountId, BucketId};
use super::moment::Moment;
use super::states::States;
use super::terms::{self, Deadline};
use domain::history::{Exchange, Intent};
use domain::table::bucket::MAX_SHARDS;
use domain::table::config::Limit;
use domain::table::{Namespace, Table};

#[derive(Debug, Default)]
pub struct Bucket {
    pub accounts: BTreeMap<String, Account>,
    /// It never falls, since clients remember it after the bucket is gone.
    pub shards: i64,
    /// The count that its items have, if it has any.
    stored_shards: Option<i64>,
    pub is_heated: bool,
    writes: usize,
    /// The last time that something other than time gave it tokens.
    pub credited: Changes,
    pub debited: Changes,
    /// The case wrote its item directly, so it may hold anything.
    pub is_hand_edited: bool,
}

impl Bucket {
    /// When the terms that it has now must be gone.
    pub fn deadline(&self, now_ms: i64) -> Deadline {
        changed_default::deadline(self.accounts.values().filter_map(Account::limit), now_ms)
    }

    /// Gives it an account for each of these limits that it lacks.
    pub fn open<'l>(&mut self, limits: impl IntoIterator<Item = &'l Limit>, at: &Moment) {
        for limit in limits {
            let account = self.accounts.entry(limit.name.clone());
            account.or_insert_with(|| Account::new(States::unused(limit, at)));
        }
    }

    pub fn note_credit(&mut self, role: &str, now_ms: i64) {
        self.credited = [(role.to_owned(), now_ms)].into();
    }

    /// A slow pass may have happened.
    pub fn maybe_touch(&mut self, at: &Moment) {
        (self.accounts.values_mut()).for_each(|account| account.maybe_touch(at));
    }

    fn note_shard_count(&mut self, count: Option<i64>, now: Moment) {
        if self.shards == 1 && !new_shards::is_under_load(self.is_heated, self.writes) {
            return;
        }
        let known = self.stored_shards.or(count.filter(|_| self.shards > 1));
        let mut doubled = known.unwrap_or(1);
        while doubled < count.unwrap_or(0).min(MAX_SHARDS) {
            let at = now.on(self.shards);
            for account in self.accounts.values_mut() {
                account.adjust(&at, |balance| balance.double(&at));
            }
            doubled *= 2;
            self.shards = self.shards.max(doubled);
        }
        self.shards = self.shards.max(count.unwrap_or(1));
        self.stored_shards = count;
    }
}

impl Model<'_> {
    pub(super) fn bucket(&mut self, id: &BucketId) -> &mut Bucket {
        let bucket = self.buckets.entry(id.clone()).or_default();
        bucket.shards = bucket.shards.max(1);
        bucket
    }

    /// By the true clock.
    pub(super) fn now_on(&mut self, id: &BucketId) -> Moment {
        self.now().on(self.bucket(id).shards)
    }

    /// None if it was never opened, or a sweep has taken it.
    pub(super) fn kept(&mut self, id: &AccountId) -> Option<&mut Account> {
        let bucket = self.buckets.get_mut(&id.bucket())?;
        bucket.accounts.get_mut(&id.limit)
    }

    /// One of those of the request that is being judged.
    pub(super) fn account(&mut self, id: &AccountId) -> &mut Account {
        self.kept(id).expect("a request opens its accounts")
    }

    /// Gives a bucket an account for each limit that config has for it.
    pub(super) fn open_accounts(&mut self, id: &BucketId) {
        let (limits, now) = (self.configs.current.stored_limits(id), self.now());
        self.bucket(id).open(&limits, &now);
    }

    pub(super) fn note_bucket_writes(&mut self, exchange: &Exchange, table: &Table) {
        let operation = self.operation(exchange.operation);
        let namespace = table.default_namespace();
        let changes = exchange.changes.iter();
        let changes = changes.filter(|change| change.key.namespace() == Some(namespace.id));
        let written = BTreeSet::from_iter(changes.filter_map(|change| change.bucket()));
        for (entity, resource) in written {
            let id = BucketId::new(entity, resource);
            if let Some(call) = self.running.admin_calls.get_mut(&exchange.operation) {
                call.buckets.insert(id.clone());
            }
            let (at, bucket) = (self.now_on(&id), self.bucket(&id));
            let shards = namespace.shards(entity, resource);
            let count = shards.map(|(_, shard)| shard.shard_count()).max();
            bucket.writes += 1;
            match operation.intent {
                Intent::Heat => bucket.is_heated = true,
                Intent::Aggregate => (bucket.accounts.values_mut().flat_map(Account::each))
                    .filter(|states| !window_opening::needs_a_client(&states.limit))
                    .for_each(|states| states.maybe_touch(&at)),
                Intent::Sweep => {
                    bucket.note_credit(&operation.role, at.now_ms);
                    bucket.accounts.retain(|_, account| {
                        account.note_sweep(count.is_none(), &at);
                        count.is_some() || account.limit().is_some()
                    });
                }
                _ => {}
            }
            bucket.note_shard_count(count, at);
        }
    }

    pub(super) fn drop_expired_terms(&mut self) {
        let buckets = self.buckets.values_mut();
        let accounts = buckets.flat_map(|bucket| bucket.accounts.values_mut());
        accounts.for_each(|account| account.drop_expired_terms(self.now_ms, true));
    }

    /// Gives every bucket the limits that config now has for it.
    pub(super) fn follow_config(&mut self, role: &str, before: &Config, reaches_all_shards: bool) {
        let (config, now) = (&self.configs.current, self.now());
        for (id, bucket) in &mut self.buckets {
            let (limits, until) = (config.stored_limits(id), bucket.deadline(now.now_ms));
            for (name, account) in &mut bucket.accounts {
                if !reaches_all_shards {
                    let is_waived = [before, config].map(|config| config.waives(id, name));
                    account.stamp.note_change(is_waived, now.now_ms);
                }
                let (limit, at) = (terms::named(&limits, name), now.on(bucket.shards));
                account.change(limit, until, Allowance::ChangedDefault, &at);
            }
            bucket.note_credit(role, now.now_ms);
        }
    }

    /// For a bucket that only its items can tell of.
    pub(super) fn load_bucket(&mut self, writer: usize, id: &BucketId, namespace: Namespace) {
        let operation = self.operation(writer);
        let is_hand_edit =
            operation.intent == Intent::Seed && self.history.changes(writer).count() == 1;
        let (limits, now) = (self.configs.current.stored_limits(id), self.now());
        let items = namespace.shards(&id.entity, &id.resource);
        let (items, bucket) = (Vec::from_iter(items.map(|(_, item)| item)), self.bucket(id));
        bucket.shards = (bucket.shards).max(namespace.shard_count(&id.entity, &id.resource));
        bucket.is_hand_edited = (bucket.is_hand_edited || is_hand_edit) && !items.is_empty();
        bucket.note_credit(&operation.role, now.now_ms);
        let at = now.on(bucket.shards);
        let account = |name: &str| {
            let states = States::stored(name, terms::named(&limits, name), &items, at)?;
            Some((name.to_owned(), Account::new(states)))
        };
        let names = BTreeSet::from_iter(items.iter().flat_map(|item| item.limits()));
        bucket.accounts = names.into_iter().filter_map(account).collect();
        let until = bucket.deadline(at.now_ms);
        for (name, account) in &mut bucket.accounts {
            account.grain = Grain::ANY;
            account.change(terms::named(&limits, name), until, Allowance::Loaded, &at);
        }
    }
}
