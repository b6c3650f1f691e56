//! What a mechanism is shown: a violation with its bucket, or one write.

use super::Blame;
use super::trail::{Provenance, Trail};
use crate::model::{AccountId, Violation};
use domain::action::Acquire;
use domain::emulate;
use domain::history::{Change, Exchange, History, Operation};
use domain::release::{Capability, Release};
use domain::table::bucket::{Balance, Bucket, MILLI};
use domain::table::config::Limit;
use domain::table::{Key, Level, Namespace, Table};
use scenario::invariants::{Cause, Invariant};

pub struct Scene<'a> {
    pub history: &'a History,
    pub violation: &'a Violation,
    pub operation: &'a Operation,
    pub acquire: Option<&'a Acquire>,
    pub account: Option<&'a AccountId>,
    pub limit: Option<&'a Limit>,
    /// As the violation left it.
    pub namespace: Namespace<'a>,
    pub trail: &'a Trail,
    /// The shards of the account's bucket.
    pub shards: Vec<(&'a Key, Bucket<'a>)>,
}

pub struct Write<'a> {
    pub history: &'a History,
    pub exchange: &'a Exchange,
    pub author: &'a Operation,
    pub change: &'a Change,
    pub account: &'a AccountId,
    /// As the account's next violation has it.
    pub limit: &'a Limit,
    /// The limit's balance on the shard.
    pub before: Option<Balance>,
    pub after: Option<Balance>,
    /// As the write left it.
    pub namespace: Namespace<'a>,
    /// As the write found it.
    pub trail: &'a Trail,
}

impl<'a> Scene<'a> {
    pub fn new(
        history: &'a History,
        violation: &'a Violation,
        table: &'a Table,
        trail: &'a Trail,
    ) -> Self {
        let (operation, namespace) = (
            &history.operations[violation.operation],
            table.default_namespace(),
        );
        let of_account = |account: &AccountId| namespace.shards(&account.entity, &account.resource);
        Self {
            history,
            violation,
            operation,
            acquire: operation.acquire(),
            account: violation.account.as_ref(),
            limit: violation.limit.as_ref(),
            namespace,
            trail,
            shards: violation.account.iter().flat_map(of_account).collect(),
        }
    }

    /// The call that showed the violation.
    pub fn blame(&self, cause: Cause, how: impl Into<String>) -> Blame {
        Blame::new(cause, self.violation.operation, how)
    }

    pub fn breaks(&self, any_of: &[Invariant]) -> bool {
        any_of.contains(&self.violation.invariant)
    }

    pub fn earlier(&self) -> &'a [Operation] {
        &self.history.operations[..self.violation.operation]
    }

    /// The caller's, when it began.
    pub fn clock_ms(&self) -> i64 {
        self.operation.began_ms + self.operation.skew_ms
    }

    /// The name of the limit, if a request was refused by it or told to wait for it.
    pub fn refusing_limit(&self) -> Option<&'a str> {
        use Invariant::{Recovery, RetryAfter, TooFew};
        (self.breaks(&[TooFew, Recovery, RetryAfter])).then_some(&self.account?.limit)
    }

    /// Whether it is about another entity than the caller's, whose limit had no say.
    pub fn is_about_a_parent(&self) -> bool {
        let both = self.account.zip(self.acquire);
        self.limit.is_none() && both.is_some_and(|(account, asked)| account.entity != asked.entity)
    }

    /// The limit's balance on each shard that has one.
    pub fn balances(&self) -> impl Iterator<Item = Balance> {
        (self.shards.iter()).filter_map(|(_, shard)| shard.balance(&self.account?.limit))
    }

    pub fn provenances(&self) -> impl Iterator<Item = Provenance> {
        (self.shards.iter()).map(|(key, _)| self.trail.provenance(key))
    }

    /// The stored count, or a higher one that the caller remembers.
    pub fn shards_drawn_from(&self) -> Option<i64> {
        let bucket = self.account?.bucket();
        let stored = self.namespace.shard_count(&bucket.entity, &bucket.resource);
        Some(stored.max(self.trail.remembered_shards(&self.operation.role, bucket)))
    }

    /// The account's limit as the table's config has it, and its level.
    pub fn configured(&self) -> Option<(Level, Limit)> {
        let (entity, resource) = (&self.account?.entity, &self.account?.resource);
        let resolved = emulate::client::resolve(Release::NEWEST, self.namespace, entity, resource);
        let (name, (level, limits)) = (&self.account?.limit, resolved.ok()??);
        Some((level, limits.into_iter().find(|limit| limit.name == *name)?))
    }

    /// Those of the caller's bucket and of its parent's.
    pub fn cascaded_shards(&self) -> impl Iterator<Item = (&'a Key, Bucket<'a>)> {
        let namespace = self.namespace;
        self.acquire.into_iter().flat_map(move |acquire| {
            let parent = namespace.entity(&acquire.entity).parent;
            let owners = [acquire.entity.as_str()].into_iter().chain(parent);
            owners.flat_map(move |owner| namespace.shards(owner, &acquire.resource))
        })
    }

    /// The operation that left a stamp at odds with config on one of those.
    pub fn stamper(&self) -> Option<usize> {
        (self.cascaded_shards()).find_map(|(key, _)| self.trail.provenance(key).stamper)
    }

    /// Whether an operation met no fault and no other call.
    pub fn was_alone(&self, id: usize) -> bool {
        let Operation { step, span, .. } = &self.history.operations[id];
        let overlaps = |other: &Operation| {
            other.step != *step && other.span.start < span.end && span.start < other.span.end
        };
        !self.history.is_disturbed(id) && !self.history.operations.iter().any(overlaps)
    }

    /// Whether the caller predates session quotas.
    pub fn is_old_client(&self) -> bool {
        self.operation.lacks(Capability::SessionQuotas)
    }

    /// That the limit has, or that its shards have had. In tokens.
    pub fn largest_capacity(&self) -> Option<i64> {
        let configured = self.limit.map(|limit| limit.peak_capacity().ceil() as i64);
        let stored = self.trail.terms(self.account?);
        configured.max(stored.map(|terms| terms.capacity / MILLI).max())
    }
}

impl Write<'_> {
    /// Its author.
    pub fn blame(&self, cause: Cause, how: impl Into<String>) -> Blame {
        Blame::new(cause, self.exchange.operation, how)
    }

    pub fn provenance(&self) -> Provenance {
        self.trail.provenance(&self.change.key)
    }

    /// Before and after.
    pub fn shards(&self) -> [Option<Bucket<'_>>; 2] {
        [&self.change.before, &self.change.after].map(|item| item.as_deref().map(Bucket))
    }

    pub fn shard_counts(&self) -> [i64; 2] {
        (self.shards()).map(|shard| shard.map_or(1, Bucket::shard_count))
    }

    pub fn debit(&self) -> i64 {
        self.change.debit(&self.limit.name)
    }

    /// What it added to the balance, beside its own debit.
    pub fn minted(&self) -> i64 {
        let granted = |held: Balance| held.tokens.saturating_add(held.consumed);
        (self.after.map_or(0, granted)).saturating_sub(self.before.map_or(0, granted))
    }

    /// How far it left the shard's balance above that.
    pub fn above_its_share(&self) -> Option<i64> {
        Some(self.after?.tokens - self.after?.terms.capacity / self.shard_counts()[1])
    }

    /// Whether it took the shard into a new period.
    pub fn turns_the_period(&self) -> bool {
        let [from_ms, to_ms] = self.change.refill_times_ms();
        self.before.zip(self.after).is_some_and(|(before, after)| {
            before.applied_window_ms != after.applied_window_ms
                || has_reset_between(self.limit, from_ms, to_ms)
        })
    }
}

pub fn has_reset_between(limit: &Limit, earlier_ms: Option<i64>, later_ms: Option<i64>) -> bool {
    let edge_ms = earlier_ms.and_then(|ms| limit.reset_schedule.next_edge_ms(ms));
    edge_ms.is_some() && edge_ms <= later_ms
}
