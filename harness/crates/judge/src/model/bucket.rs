//! The accounts of one entity on one resource, and what happens to all of them at once.

use std::collections::{BTreeMap, BTreeSet};

use super::account::{Account, Deadline};
use super::allowance::Allowance;
use super::balance::Moment;
use super::config::Config;
use super::views::CONFIG_CACHE_MS;
use super::{AccountId, Model, terms};
use domain::history::{Exchange, Intent};
use domain::release::Release;
use domain::table::bucket::MAX_SHARDS;
use domain::table::{Place, Table};

/// A shard is split once it has used this much of its 1,000 writes a second (ADR-133).
const BUSY_REQUESTS: usize = 800;
/// How long a soft or bypass stamp is trusted (ADR-151).
const STAMP_TTL_MS: i64 = 60_000;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct BucketId {
    pub entity: String,
    pub resource: String,
}

#[derive(Debug)]
pub struct Bucket {
    pub accounts: BTreeMap<String, Account>,
    /// It never falls, since clients remember it after the bucket is gone.
    pub shards: i64,
    /// The count that its items have, if it has any.
    stored_shards: Option<i64>,
    pub is_heated: bool,
    requests: usize,
    /// When something other than time last gave it tokens, and which role did.
    pub credited: Option<(i64, String)>,
    /// When each role last took tokens from it.
    pub debited: BTreeMap<String, i64>,
    /// The case wrote its item directly, so it may hold anything.
    pub is_hand_edited: bool,
}

impl BucketId {
    pub fn new(entity: &str, resource: &str) -> Self {
        Self {
            entity: entity.to_owned(),
            resource: resource.to_owned(),
        }
    }

    pub fn account(&self, limit: &str) -> AccountId {
        AccountId {
            entity: self.entity.clone(),
            resource: self.resource.clone(),
            limit: limit.to_owned(),
        }
    }
}

impl Default for Bucket {
    fn default() -> Self {
        Self {
            accounts: BTreeMap::new(),
            shards: 1,
            stored_shards: None,
            is_heated: false,
            requests: 0,
            credited: None,
            debited: BTreeMap::new(),
            is_hand_edited: false,
        }
    }
}

impl Bucket {
    /// When the terms that it has now must be gone: its TTL, renewed by a caller with old config.
    pub fn expiry(&self, now_ms: i64) -> Deadline {
        let limits = self.accounts.values().filter_map(Account::limit);
        let ttl_ms = limits.map(|limit| terms::ttl_ms(limit, now_ms)).max();
        Deadline::FirstSweepFrom((now_ms + CONFIG_CACHE_MS).saturating_add(ttl_ms.unwrap_or(0)))
    }

    /// A slow pass may have happened.
    pub fn maybe_touch(&mut self, at: &Moment) {
        for states in self.accounts.values_mut().flat_map(Account::each) {
            states.maybe_write(at, Allowance::WindowOpening, |balance| balance.touch(at));
        }
    }

    /// The aggregator credits refill and applies resets, but opens no window.
    fn note_aggregator(&mut self, at: &Moment) {
        for states in self.accounts.values_mut().flat_map(Account::each) {
            if states.limit.reset_after.is_none() {
                states.maybe_write(at, Allowance::WindowOpening, |balance| balance.touch(at));
            }
        }
    }

    /// Only a bucket that was short of write capacity is entitled to more shards.
    fn note_shard_count(&mut self, count: Option<i64>, at: Moment) {
        if !self.is_heated && self.requests < BUSY_REQUESTS && self.shards == 1 {
            return;
        }
        let mut doubled = self
            .stored_shards
            .or(count.filter(|_| self.shards > 1))
            .unwrap_or(1);
        while doubled < count.unwrap_or(0).min(MAX_SHARDS) {
            let at = Moment {
                shards: self.shards,
                ..at
            };
            for states in self.accounts.values_mut().flat_map(Account::each) {
                states.adjust(&at, |balance| balance.double(&at));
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
        self.buckets.entry(id.clone()).or_default()
    }

    pub(super) fn account(&mut self, id: &AccountId) -> Option<&mut Account> {
        let bucket = self.buckets.get_mut(&id.bucket())?;
        bucket.accounts.get_mut(&id.limit)
    }

    pub(super) fn note_bucket_writes(&mut self, exchange: &Exchange, table: &Table) {
        let (operation, default) = (
            self.operation(exchange.operation),
            table.default_namespace(),
        );
        let written = exchange
            .changes
            .iter()
            .filter_map(|change| match change.key.place() {
                Place::Bucket {
                    namespace,
                    entity,
                    resource,
                    ..
                } if namespace == default.id => Some(BucketId::new(entity, resource)),
                _ => None,
            });
        for id in written.collect::<BTreeSet<_>>() {
            let shards = self.bucket(&id).shards;
            let at = self.now(shards);
            if let Some(call) = self.admin_calls.get_mut(&exchange.operation) {
                call.buckets.insert(id.clone());
            }
            let bucket = self.bucket(&id);
            bucket.requests += 1;
            match operation.intent {
                Intent::Heat => bucket.is_heated = true,
                Intent::Aggregate => bucket.note_aggregator(&at),
                Intent::Sweep => {
                    let is_whole = default.shards(&id.entity, &id.resource).next().is_none();
                    bucket.credited = Some((at.now_ms, operation.role.clone()));
                    for account in bucket.accounts.values_mut() {
                        account.note_sweep(is_whole, &at);
                    }
                    (bucket.accounts).retain(|_, own| !is_whole || own.limit().is_some());
                }
                _ => {}
            }
            let counts = default
                .shards(&id.entity, &id.resource)
                .map(|(_, shard)| shard.shard_count());
            bucket.note_shard_count(counts.max(), at);
        }
    }

    pub(super) fn drop_expired_terms(&mut self) {
        let accounts = self
            .buckets
            .values_mut()
            .flat_map(|b| b.accounts.values_mut());
        accounts.for_each(|account| account.drop_expired_terms(self.now_ms, true));
    }

    /// Gives every bucket the limits that config now has for it.
    pub(super) fn follow_config(&mut self, setter: usize, before: &Config) {
        let role = &self.operation(setter).role;
        let reaches_every_shard = self
            .admin_calls
            .get(&setter)
            .is_some_and(|call| call.is_alone && call.is_understood)
            && self.history.overlapping(setter).next().is_none();
        let (config, now) = (self.configs.current.clone(), self.now(1));
        for (id, bucket) in &mut self.buckets {
            let limits = config.limits(Release::NEWEST, &id.entity, &id.resource);
            let (until, shards) = (bucket.expiry(now.now_ms), bucket.shards);
            for (name, account) in &mut bucket.accounts {
                let limit = limits.iter().find(|limit| limit.name == *name);
                match [before, &config].map(|own| own.waives(&id.account(name))) {
                    _ if reaches_every_shard => {}
                    [true, false] => account.may_keep_stamp_ms = now.now_ms + STAMP_TTL_MS,
                    [false, true] => account.may_lack_stamp = true,
                    _ => {}
                }
                account.change(
                    limit,
                    until,
                    Allowance::ChangedDefault,
                    &Moment { shards, ..now },
                );
            }
            bucket.credited = Some((now.now_ms, role.clone()));
        }
    }
}
