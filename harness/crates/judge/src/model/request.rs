//! What an acquire asks of one resource, and which limits it is held to.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Model;
use super::account::{Account, Room};
use super::allowances::fault::Modes;
use super::allowances::overlap::Overlap;
use super::allowances::shard_draw::Grain;
use super::allowances::{Allowance, Doubts, config_cache, old_client, r#override, shard_draw};
use super::calls::{self, release_of};
use super::config::Config;
use super::ids::{AccountId, BucketId};
use super::moment::Moment;
use super::terms::{self, Milli, TOKEN};
use super::views::Views;
use domain::action::{Acquire, Path};
use domain::history::Operation;
use domain::message::Exceeded;
use domain::release::Release;
use domain::table::config::{Limit, Switch};

/// One acquire at the moment when its caller learns the answer.
pub struct Request<'a> {
    pub id: usize,
    pub operation: &'a Operation,
    pub acquire: &'a Acquire,
    pub views: Views,
    pub modes: Modes,
    /// Why it is not calm.
    pub disturbance: Option<Allowance>,
    pub overlap: Overlap<'a>,
    pub debits: Vec<Debit>,
}

/// What one acquire owes one account.
#[derive(Debug, Clone)]
pub struct Debit {
    pub account: AccountId,
    /// None if the request does not name the limit.
    pub amount: Option<Milli>,
    pub enforcement: Enforcement,
    pub at: Moment,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Enforcement {
    Hard,
    /// Debited, and never a reason to refuse.
    Soft,
    Bypassed,
    /// A session quota, which this client is too old to see.
    Hidden,
    /// It may be debited and may refuse, or not.
    Uncertain(Allowance),
}

impl Enforcement {
    fn is_waived(self) -> bool {
        matches!(self, Self::Soft | Self::Bypassed)
    }

    /// A caller that does not waive what config waives can leave the bucket's stamp off.
    fn with_stamp(self, account: &mut Account, is_waived_by_config: bool, at: &Moment) -> Self {
        account.stamp.may_be_missing |= is_waived_by_config && !self.is_waived();
        let is_unsure = match self {
            Self::Soft | Self::Bypassed => account.stamp.may_enforce(at) && is_waived_by_config,
            Self::Hard => account.stamp.may_waive(at),
            Self::Hidden | Self::Uncertain(_) => false,
        };
        match is_unsure {
            true => Self::Uncertain(Allowance::MissedStamp),
            false => self,
        }
    }
}

impl Debit {
    /// Whether an admission is sure to make it.
    pub fn is_sure(&self) -> bool {
        matches!(self.enforcement, Enforcement::Hard | Enforcement::Soft)
    }

    /// The amount, if the limit may refuse it.
    pub fn refusable(&self) -> Option<Milli> {
        self.amount.filter(|_| !self.enforcement.is_waived())
    }

    /// None if it surely fits. Otherwise the allowances that have a part in that.
    pub fn doubts(&self, room: &Room) -> Option<Doubts> {
        let (amount, shards) = (self.amount.unwrap_or(0), self.at.shards);
        let fits = shard_draw::fits_any_shard(amount, room.spent, room.ceiling, shards);
        let draw = (shards > 1).then_some(Allowance::ShardDraw);
        (room.low < amount || !fits).then(|| room.doubts.iter().copied().chain(draw).collect())
    }
}

impl Request<'_> {
    /// As the call was made, with its other resources.
    pub fn whole(&self) -> &Acquire {
        self.operation.acquire().expect("it is an acquire")
    }

    /// Whether its call takes this resource too, as another request.
    pub fn is_beside(&self, resource: &str) -> bool {
        let whole = self.whole();
        resource != self.acquire.resource
            && (whole.resource == resource || whole.also.contains_key(resource))
    }

    /// The limits that its refusal names: first its own, then those of the call's other resources.
    pub fn exceeded(&self) -> (Vec<&Exceeded>, Vec<&Exceeded>) {
        let raised = self.operation.outcome.raised();
        let all = raised.into_iter().flat_map(|raised| &raised.exceeded);
        all.partition(|exceeded| !self.is_beside(&exceeded.resource))
    }

    /// The limits that the caller takes one bucket to have, if it reads this config.
    pub fn limits(&self, config: &Config, entity: &str) -> Vec<Limit> {
        let stored = || config.limits(release_of(self.operation), entity, &self.acquire.resource);
        r#override::limits(self.acquire).unwrap_or_else(stored)
    }

    /// The entity, and the parent that it cascades to in this config.
    pub fn owners<'c>(&'c self, config: &'c Config) -> impl Iterator<Item = &'c str> {
        let parent = config.debited_parent(&self.acquire.entity, &self.acquire.resource);
        [self.acquire.entity.as_str()].into_iter().chain(parent)
    }

    pub fn possible_owners(&self) -> BTreeSet<&str> {
        let configs = self.views.uncached.iter();
        configs.flat_map(|config| self.owners(config)).collect()
    }

    /// None if the configs that it can have read disagree.
    pub fn is_disabled(&self) -> Option<bool> {
        agreed(self.views.uncached.iter().map(|config| {
            let switch = |owner| config.switch(owner, &self.acquire.resource);
            self.owners(config)
                .map(switch)
                .any(|switch| switch == Switch::Disabled)
        }))
    }

    /// `seen` has the entity's limits in each config that the caller can have read.
    fn enforcement(
        &self,
        account: &AccountId,
        seen: &[Vec<Limit>],
        is_hidden: bool,
    ) -> Enforcement {
        use Enforcement::*;
        let is_bypassed = |config: &Rc<Config>| {
            let is_owner = self.owners(config).any(|owner| owner == account.entity);
            let is_bypassed = config.switch(&account.entity, &account.resource) == Switch::Bypassed;
            is_owner.then_some(is_bypassed && !old_client::ignores_bypass(self.operation))
        };
        let as_seen = |limits: &Vec<Limit>| match terms::named(limits, &account.limit) {
            Some(limit) if limit.soft => Soft,
            Some(_) => Hard,
            None if is_hidden => Hidden,
            None if self.acquire.limits.is_some() => Uncertain(Allowance::Override),
            None => Uncertain(Allowance::ChangedDefault),
        };
        match agreed(self.views.uncached.iter().map(is_bypassed)).flatten() {
            None => Uncertain(Allowance::Overlap),
            Some(true) => Bypassed,
            _ => agreed(seen.iter().map(as_seen)).unwrap_or(Uncertain(Allowance::ConfigCache)),
        }
    }
}

fn agreed<T: PartialEq>(mut answers: impl Iterator<Item = T>) -> Option<T> {
    (answers.next()).filter(|first| answers.all(|answer| answer == *first))
}

impl<'a: 'r, 'r> Model<'a> {
    pub(super) fn request(&mut self, id: usize, acquire: &'r Acquire) -> Request<'r> {
        let operation = self.operation(id);
        let overlap = self.overlap(id, operation.span.start);
        let overlap = overlap.about(&acquire.entity, &acquire.resource);
        let disturbance = if self.history.is_disturbed(id) {
            Some(Allowance::Fault)
        } else if !overlap.others.is_empty() {
            Some(Allowance::Overlap)
        } else {
            (self.now_ms > operation.began_ms).then_some(Allowance::SlowCall)
        };
        let views = self.configs.resolve(self.history, id, self.now_ms);
        let modes = match acquire.on_unavailable {
            Some(mode) => Modes::only(mode),
            None => self.configs.read_mode(self.history, id, &views),
        };
        let mut request = Request {
            id,
            operation,
            acquire,
            views,
            modes,
            disturbance,
            overlap,
            debits: Vec::new(),
        };
        let owners = request.possible_owners().into_iter();
        request.debits = owners
            .flat_map(|owner| self.debits(&request, owner))
            .collect();
        request
    }

    /// Also gives each account of the bucket the terms that this caller has for it.
    fn debits(&mut self, request: &Request, entity: &str) -> Vec<Debit> {
        let (operation, acquire) = (request.operation, request.acquire);
        let (id, config) = (
            BucketId::new(entity, &acquire.resource),
            self.configs.current.clone(),
        );
        let views = request.views.all.iter();
        let seen: Vec<Vec<Limit>> = views.map(|config| request.limits(config, entity)).collect();
        let stored = config.stored_limits(&id);
        let is_bypassed = config.switch(entity, &id.resource) == Switch::Bypassed;
        let at = Moment {
            began_ms: operation.began_ms,
            is_calm: request.disturbance.is_none(),
            is_slow_path: acquire.path == Path::Slow,
            ..self.now_on(&id).skewed(operation.skew_ms)
        };
        let bucket = self.buckets.bucket(&id);
        bucket.open(
            seen[0].iter().chain(&stored).chain(seen.iter().flatten()),
            &at,
        );
        let until = bucket.deadline(at.now_ms);
        let why = match acquire.limits {
            None if release_of(operation) < Release::NEWEST => Allowance::OldClient,
            _ => Allowance::Override,
        };
        let debit = |(name, account): (&String, &mut Account)| {
            let (id, stored) = (id.account(name), terms::named(&stored, name));
            account.drop_expired_terms(at.now_ms, false);
            account.change(terms::named(&seen[0], name).or(stored), until, why, &at);
            for stale in seen[1..]
                .iter()
                .filter_map(|limits| terms::named(limits, name))
            {
                if !account.is_settled() || at.shards > 1 {
                    account.allow(stale, until, &at);
                } else if (account.limit()).is_some_and(|new| !terms::have_one_shape(new, stale)) {
                    account.allow(stale, config_cache::deadline(at.now_ms), &at);
                }
            }
            account.grain = calls::amounts(operation, name).fold(account.grain, Grain::with);
            let is_waived = is_bypassed || stored.is_some_and(|limit| limit.soft);
            account.stamp.may_be_missing |= is_waived && acquire.limits.is_some();
            for replaced in &request.views.uncached[1..] {
                let was_waived = replaced.waives(&id.bucket(), name);
                let latest_ms = at.now_ms.max(at.clock_ms());
                (account.stamp).note_change([was_waived, is_waived], latest_ms);
            }
            let is_hidden = stored.is_some_and(|limit| old_client::overlooks(operation, limit));
            let has_changed = account.has_changed_since(operation.span.start);
            let enforcement = match request.overlap.may_reach_a_balance(has_changed) {
                true => Enforcement::Uncertain(Allowance::Overlap),
                false => request.enforcement(&id, &seen, is_hidden),
            };
            let knows_the_limit = matches!(enforcement, Enforcement::Hard | Enforcement::Soft);
            Debit {
                account: id,
                amount: acquire.consume.get(name).map(|n| Milli::from(*n) * TOKEN),
                enforcement: enforcement.with_stamp(account, is_waived, &at),
                at: Moment {
                    knows_the_limit,
                    ..at
                },
            }
        };
        bucket.accounts.iter_mut().map(debit).collect()
    }
}
