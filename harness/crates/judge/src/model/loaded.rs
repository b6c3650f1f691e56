//! Buckets that a fixture, a `seed` step or an unknown call has written. Only their items tell what they hold.

use std::collections::BTreeSet;

use super::Model;
use super::account::Account;
use super::allowance::Allowance;
use super::balance::{Balance, Moment};
use super::bucket::BucketId;
use super::period::Between;
use super::states::States;
use super::terms::{InForce, Milli, TOKEN};
use domain::history::Intent;
use domain::release::Release;
use domain::table::Table;
use domain::table::bucket::{Bucket as Shard, Terms};
use domain::table::config::Limit;

impl Model<'_> {
    pub(super) fn load_buckets(&mut self, id: usize, buckets: &BTreeSet<BucketId>, table: &Table) {
        let (operation, namespace) = (self.operation(id), table.default_namespace());
        let is_hand_edit =
            operation.intent == Intent::Seed && self.history.changes(id).count() == 1;
        for id in buckets {
            let configured = self
                .configs
                .current
                .limits(Release::NEWEST, &id.entity, &id.resource);
            let shards: Vec<Shard> = namespace
                .shards(&id.entity, &id.resource)
                .map(|(_, own)| own)
                .collect();
            let count = self
                .bucket(id)
                .shards
                .max(namespace.shard_count(&id.entity, &id.resource));
            let at = self.now(count);
            let bucket = self.bucket(id);
            bucket.shards = count;
            bucket.is_hand_edited = (bucket.is_hand_edited || is_hand_edit) && !shards.is_empty();
            bucket.credited = Some((at.now_ms, operation.role.clone()));
            let names: BTreeSet<&str> = shards.iter().flat_map(|shard| shard.limits()).collect();
            let configured = |name: &str| configured.iter().find(|limit| limit.name == name);
            let account = |name: &str| {
                Some((
                    name.to_owned(),
                    Account::new(stored(name, configured(name), &shards, &at)?),
                ))
            };
            bucket.accounts = names.into_iter().filter_map(account).collect();
            let until = bucket.expiry(at.now_ms);
            for (name, account) in &mut bucket.accounts {
                account.forget_grain();
                account.change(configured(name), until, Allowance::Loaded, &at);
            }
        }
    }
}

fn stored(name: &str, configured: Option<&Limit>, shards: &[Shard], at: &Moment) -> Option<States> {
    let balances: Vec<_> = shards
        .iter()
        .filter_map(|shard| shard.balance(name))
        .collect();
    let limit = with_terms(name, configured, balances.first()?.terms)?;
    let tokens = || balances.iter().map(|balance| Milli::from(balance.tokens));
    let passed = span(shards.iter().filter_map(|shard| shard.refilled_at_ms()));
    let passed = passed.unwrap_or(Between::exactly(at.now_ms));
    let lags = balances
        .iter()
        .any(|own| own.window_start_ms != own.applied_window_ms);
    let (low, high) = if at.shards == 1 && !lags {
        (tokens().sum(), tokens().sum())
    } else {
        // A shard that is missing, or has yet to reset, has its share to come.
        let held: Milli = tokens().map(|own| own.max(0)).sum();
        (
            tokens().map(|own| own.min(0)).sum(),
            held + InForce::at(&limit, at.now_ms).capacity,
        )
    };
    let then = Moment {
        began_ms: passed.earliest,
        now_ms: passed.earliest,
        ..*at
    };
    let mut balance = Balance::between(&limit, low, high, &then, Allowance::Loaded);
    balance.period.passed = Some(passed);
    balance.period.window = span(balances.iter().filter_map(|own| own.window_start_ms));
    Some(States {
        limit,
        balances: vec![balance],
    })
}

/// The configured limit with the numbers that the item has.
fn with_terms(name: &str, configured: Option<&Limit>, terms: Terms) -> Option<Limit> {
    if terms.capacity <= 0 || terms.refill_period_ms <= 0 || terms.refill_amount < 0 {
        return configured.cloned();
    }
    let unconfigured = || Limit {
        name: name.to_owned(),
        reset_after: terms.window_ms.map(|ms| i128::from(ms / 1000)),
        ..Limit::default()
    };
    Some(Limit {
        capacity: Milli::from(terms.capacity) / TOKEN,
        refill_amount: Milli::from(terms.refill_amount) / TOKEN,
        refill_period: i128::from(terms.refill_period_ms / 1000),
        ..configured.cloned().unwrap_or_else(unconfigured)
    })
}

fn span(times: impl Iterator<Item = i64> + Clone) -> Option<Between<i64>> {
    // Beyond this a time is not one that zae-limiter wrote, and sums with it would overflow.
    let times = times.map(|ms| ms.clamp(0, 1 << 48));
    Some(Between {
        earliest: times.clone().min()?,
        latest: times.max()?,
    })
}
