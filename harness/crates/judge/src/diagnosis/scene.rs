//! What a mechanism is shown: a violation with its bucket, or one write.

use super::Lead;
use super::trail::{Provenance, Trail};
use crate::model::{AccountId, Violation};
use domain::emulate;
use domain::history::{Change, Exchange, History, Operation};
use domain::release::{Capability, Release};
use domain::table::bucket::{Balance, Bucket, MILLI};
use domain::table::config::Limit;
use domain::table::{Key, Level, Namespace};
use scenario::invariants::{Cause, Invariant};

pub struct Scene<'a> {
    pub history: &'a History,
    pub violation: &'a Violation,
    pub operation: &'a Operation,
    /// As the violation left it.
    pub namespace: Namespace<'a>,
    pub trail: &'a Trail,
    /// The shards of the account's bucket.
    pub shards: Vec<(&'a Key, Bucket<'a>)>,
}

pub struct Write<'a> {
    pub history: &'a History,
    pub exchange: &'a Exchange,
    pub change: &'a Change,
    pub account: &'a AccountId,
    /// As the account's next violation has it.
    pub limit: &'a Limit,
    /// As the write left it.
    pub namespace: Namespace<'a>,
    /// As the write found it.
    pub trail: &'a Trail,
}

impl<'a> Scene<'a> {
    pub fn new(
        history: &'a History,
        violation: &'a Violation,
        namespace: Namespace<'a>,
        trail: &'a Trail,
    ) -> Self {
        let of_account = |account: &AccountId| namespace.shards(&account.entity, &account.resource);
        Self {
            history,
            violation,
            operation: &history.operations[violation.operation],
            namespace,
            trail,
            shards: violation.account.iter().flat_map(of_account).collect(),
        }
    }

    /// A lead that blames the call that showed the violation.
    pub fn lead(&self, cause: Cause, how: impl Into<String>) -> Lead {
        Lead::new(cause, self.violation.operation, how)
    }

    /// The name of the limit, if a request was refused by it or told to wait for it.
    pub fn refusing_limit(&self) -> Option<&'a str> {
        let refusals = [
            Invariant::TooFew,
            Invariant::Recovery,
            Invariant::RetryAfter,
        ];
        let account = self.violation.account.as_ref();
        account
            .filter(|_| refusals.contains(&self.violation.invariant))
            .map(|own| own.limit.as_str())
    }

    /// The limit's balance on each shard that has one.
    pub fn balances(&self) -> impl Iterator<Item = Balance> {
        let name = self
            .violation
            .account
            .as_ref()
            .map_or("", |own| own.limit.as_str());
        self.shards
            .iter()
            .filter_map(move |(_, shard)| shard.balance(name))
    }

    pub fn provenances(&self) -> impl Iterator<Item = Provenance> {
        self.shards
            .iter()
            .map(|(key, _)| self.trail.provenance(key))
    }

    /// The account's limit as the table's config has it, and its level.
    pub fn configured(&self) -> Option<(Level, Limit)> {
        let AccountId {
            entity,
            resource,
            limit,
        } = self.violation.account.as_ref()?;
        let (level, limits) =
            emulate::client::resolve(Release::NEWEST, self.namespace, entity, resource).ok()??;
        Some((level, limits.into_iter().find(|own| own.name == *limit)?))
    }

    /// The operation that left a stamp at odds with config, on the caller's bucket or its parent's.
    pub fn stamper(&self) -> Option<usize> {
        let acquire = self.operation.acquire()?;
        let parent = self.namespace.entity(&acquire.entity).parent;
        let owners = [acquire.entity.as_str()].into_iter().chain(parent);
        let mut shards = owners.flat_map(|owner| self.namespace.shards(owner, &acquire.resource));
        shards.find_map(|(key, _)| self.trail.provenance(key).stamper)
    }

    /// Whether an operation met no fault and no other call.
    pub fn was_alone(&self, id: usize) -> bool {
        let own = &self.history.operations[id];
        let overlaps = |other: &Operation| {
            other.step != own.step
                && other.span.start < own.span.end
                && own.span.start < other.span.end
        };
        !self.history.is_disturbed(id) && !self.history.operations.iter().any(overlaps)
    }

    /// Whether the caller predates session quotas.
    pub fn is_old_client(&self) -> bool {
        self.operation.lacks(Capability::SessionQuotas)
    }

    pub fn largest_capacity(&self) -> Option<i64> {
        let configured = self
            .violation
            .limit
            .iter()
            .map(|limit| limit.peak_capacity().ceil() as i64);
        let account = self.violation.account.as_ref();
        let stored = account.and_then(|account| self.trail.largest_capacity(account));
        configured
            .chain(stored.map(|capacity| capacity / MILLI))
            .max()
    }
}

impl Write<'_> {
    pub fn author(&self) -> &Operation {
        &self.history.operations[self.exchange.operation]
    }

    /// A lead that blames its author.
    pub fn lead(&self, cause: Cause, how: impl Into<String>) -> Lead {
        Lead::new(cause, self.exchange.operation, how)
    }

    pub fn balances(&self) -> [Option<Balance>; 2] {
        self.change.balances(&self.limit.name)
    }

    pub fn shard_counts(&self) -> [i64; 2] {
        let items = [&self.change.before, &self.change.after];
        items.map(|item| item.as_ref().map_or(1, |item| Bucket(item).shard_count()))
    }

    /// What it added to the balance, beside its own debit.
    pub fn minted(&self) -> i64 {
        let held = |balance: Option<Balance>| {
            balance.map_or(0, |own| own.tokens.saturating_add(own.consumed))
        };
        let [before, after] = self.balances();
        held(after).saturating_sub(held(before))
    }

    /// Whether a reset falls between two times of refill.
    pub fn has_edge_between(&self, earlier_ms: Option<i64>, later_ms: Option<i64>) -> bool {
        let edge_ms = earlier_ms.and_then(|ms| self.limit.reset_schedule.next_edge_ms(ms));
        edge_ms
            .zip(later_ms)
            .is_some_and(|(edge_ms, later_ms)| edge_ms <= later_ms)
    }

    /// Whether it took the shard into a new period.
    pub fn turns_the_period(&self) -> bool {
        let ([Some(before), Some(after)], [from_ms, to_ms]) =
            (self.balances(), self.change.refill_times_ms())
        else {
            return false;
        };
        before.applied_window_ms != after.applied_window_ms || self.has_edge_between(from_ms, to_ms)
    }
}
