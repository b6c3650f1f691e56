//! The accounts of one entity on one resource, and what happens to all of them at once.

use std::collections::{BTreeMap, BTreeSet};

use super::account::Account;
use super::allowances::rejection_cache::Changes;
use super::allowances::shard_draw::Grain;
use super::allowances::{Allowance, changed_default, new_shards, window_opening};
use super::command::Credit;
use super::config::Config;
use super::ids::{AccountId, BucketId};
use super::moment::Moment;
use super::states::States;
use super::terms::{self, Deadline, Milli, TOKEN};
use domain::history::{Intent, Operation};
use domain::table::Namespace;
use domain::table::bucket::MAX_SHARDS;
use domain::table::config::Limit;

/// Whole tokens, by limit.
pub type Amounts = BTreeMap<String, u32>;

#[derive(Default)]
pub struct Buckets {
    pub all: BTreeMap<BucketId, Bucket>,
}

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
    /// The last acquire whose write failed on a shard that stored enough for it.
    pub passed_over_by: Option<usize>,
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

    /// Its account is short of what an acquire asks, whatever that acquire can have read.
    fn lacks(account: &Account, amount: Option<&u32>, at: &Moment) -> bool {
        let is_short = |amount: &u32| account.room(at).high < Milli::from(*amount) * TOKEN;
        account.has_one_definition()
            && !account.is_broken
            && !account.stamp.may_waive(at)
            && amount.is_some_and(is_short)
    }

    /// Its items now have this count of shards, if there are any. `asked` is what a calm acquire that wrote them asks of its hard limits.
    pub fn note_write(
        &mut self,
        writer: &Operation,
        count: Option<i64>,
        asked: &Amounts,
        now: Moment,
    ) {
        // The aggregator goes by the item, which has every limit.
        let at = Moment {
            knows_the_limit: true,
            ..now.on(self.shards)
        };
        self.writes += 1;
        match writer.intent {
            Intent::Heat => self.is_heated = true,
            Intent::Aggregate => (self.accounts.values_mut().flat_map(Account::each))
                .filter(|states| !window_opening::needs_a_client(&states.limit))
                .for_each(|states| states.maybe_touch(&at)),
            Intent::Sweep => {
                self.note_credit(&writer.role, at.now_ms);
                self.accounts.retain(|_, account| {
                    account.note_sweep(count.is_none(), &at);
                    count.is_some() || account.limit().is_some()
                });
            }
            _ => {}
        }
        if self.shards == 1 && !new_shards::is_under_load(self.is_heated, self.writes) {
            return;
        }
        let known = self.stored_shards.or(count.filter(|_| self.shards > 1));
        let mut doubled = known.unwrap_or(1);
        while doubled < count.unwrap_or(0).min(MAX_SHARDS) {
            let at = now.on(self.shards);
            for (name, account) in &mut self.accounts {
                let is_spent = Self::lacks(account, asked.get(name), &at.skewed(writer.skew_ms));
                account.adjust(&at, |balance| balance.double(is_spent, &at));
            }
            doubled *= 2;
            self.shards = self.shards.max(doubled);
        }
        self.shards = self.shards.max(count.unwrap_or(1));
        self.stored_shards = count;
    }

    /// A reset or a top-up (ADR-149). With a doubt, it may not have landed.
    pub fn credit(
        &mut self,
        by: &Operation,
        credit: &Credit,
        doubt: Option<Allowance>,
        now: Moment,
    ) {
        let at = now.on(self.shards).skewed(by.skew_ms);
        self.note_credit(&by.role, at.now_ms);
        self.maybe_touch(&at);
        for (name, account) in &mut self.accounts {
            // It acts only on limits that config holds.
            let doubt = doubt.or(account.limit().is_none().then_some(Allowance::Overlap));
            match credit {
                Credit::Reset(Some(names)) if !names.contains(name) => {}
                Credit::Reset(_) => account.each().for_each(|states| states.reset(doubt, &at)),
                Credit::TopUp(amounts) if !amounts.contains_key(name) => {}
                Credit::TopUp(amounts) => {
                    let amount = Milli::from(amounts[name]) * TOKEN;
                    account.grain = Grain::ANY;
                    for states in account.each() {
                        states.write(&at, doubt, |balance| balance.top_up(amount, &at));
                    }
                }
            }
            account.adjust(&at, |balance| balance.lose_an_instant(&at));
        }
    }
}

impl Buckets {
    pub fn bucket(&mut self, id: &BucketId) -> &mut Bucket {
        let bucket = self.all.entry(id.clone()).or_default();
        bucket.shards = bucket.shards.max(1);
        bucket
    }

    /// With an account for each limit that config has for it.
    pub fn opened(&mut self, id: &BucketId, config: &Config, now: &Moment) -> &mut Bucket {
        let bucket = self.bucket(id);
        bucket.open(&config.stored_limits(id), now);
        bucket
    }

    /// None if it was never opened, or a sweep has taken it.
    pub fn kept(&mut self, id: &AccountId) -> Option<&mut Account> {
        let bucket = self.all.get_mut(&id.bucket())?;
        bucket.accounts.get_mut(&id.limit)
    }

    /// One of those of the request that is being judged.
    pub fn account(&mut self, id: &AccountId) -> &mut Account {
        self.kept(id).expect("a request opens its accounts")
    }

    pub fn drop_expired_terms(&mut self, now_ms: i64) {
        let accounts = self
            .all
            .values_mut()
            .flat_map(|bucket| bucket.accounts.values_mut());
        accounts.for_each(|account| account.drop_expired_terms(now_ms, true));
    }

    /// Gives every bucket the limits that the second config has for it.
    pub fn follow_config(
        &mut self,
        role: &str,
        configs: [&Config; 2],
        reaches_all_shards: bool,
        now: Moment,
    ) {
        for (id, bucket) in &mut self.all {
            let (limits, until) = (configs[1].stored_limits(id), bucket.deadline(now.now_ms));
            for (name, account) in &mut bucket.accounts {
                if !reaches_all_shards {
                    let is_waived = configs.map(|config| config.waives(id, name));
                    account.stamp.note_change(is_waived, now.now_ms);
                }
                let (limit, at) = (terms::named(&limits, name), now.on(bucket.shards));
                account.change(limit, until, Allowance::ChangedDefault, &at);
            }
            bucket.note_credit(role, now.now_ms);
        }
    }

    /// For a bucket that only its items can tell of.
    pub fn load(
        &mut self,
        id: &BucketId,
        config: &Config,
        namespace: Namespace,
        now: Moment,
    ) -> &mut Bucket {
        let (limits, bucket) = (config.stored_limits(id), self.bucket(id));
        let items = namespace.shards(&id.entity, &id.resource);
        let items = Vec::from_iter(items.map(|(_, item)| item));
        bucket.shards = (bucket.shards).max(namespace.shard_count(&id.entity, &id.resource));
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
        bucket
    }
}
