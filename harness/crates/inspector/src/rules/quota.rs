//! Quotas that will give more than their allowance, or stop giving it.

use super::Reporter;
use super::config::Config;
use crate::facts::{FastPath, Held, QuotaFacts, ShardFacts};
use crate::survey::Shard;
use base::text;
use domain::emulate::gate::Stamp;
use domain::hazard;
use domain::release::Capability;
use domain::table::bucket::MILLI;

/// Only the slow path renews a quota. The fast path hands over at an edge, or when a window ends.
/// Returns whether it found the quota stuck.
pub fn stuck(config: &Config, shard: &ShardFacts, held: &Held, reporter: &mut Reporter) -> bool {
    let is_stuck = shard.fast_path == FastPath::Endless
        && !shard.is_bypassed
        && !held.limit.is_soft
        && (held.quota.as_ref()).is_some_and(|quota| !quota.has_opened_a_window);
    if is_stuck {
        let what = format!(
            "nothing will make the fast path renew `{}`, so callers that declare it are refused for good once it is spent",
            held.limit.name
        );
        config.for_all(held, &hazard::STUCK_QUOTA, &what, reporter);
    }
    is_stuck
}

pub fn short_ttl(config: &Config, held: &Held, reporter: &mut Reporter) {
    // A TTL is stored in whole seconds.
    let Some(quota) = (held.quota.as_ref()).filter(|quota| quota.swept_early_ms >= 1000) else {
        return;
    };
    if !is_left_over(config, held, reporter) {
        let what = format!(
            "it may be swept {} before the window of `{}` ends, which would give a second allowance",
            text::duration(quota.swept_early_ms),
            held.limit.name
        );
        config.for_all(held, &hazard::SHORT_TTL, &what, reporter);
    }
}

/// Whether a session quota is neither in config nor something that the fleet could pass in a call.
fn is_left_over(config: &Config, held: &Held, reporter: &Reporter) -> bool {
    config.limit(&held.limit.name).is_none() && reporter.fleet.all_lack(Capability::SessionQuotas)
}

/// The aggregator is old if the record says so, or will be if the whole fleet is.
pub fn minting(config: &Config, shard: &ShardFacts, reporter: &mut Reporter) {
    let is_stamped_old = || {
        let stamp = Stamp::parse(reporter.survey.record.as_ref()?.versions.stamp.as_ref()?)?;
        Some(!stamp.has(Capability::SessionQuotas))
    };
    for held in &shard.balances {
        let Some(quota) = held.quota.as_ref().filter(|quota| quota.mintable > 0) else {
            continue;
        };
        let is_old =
            reporter.fleet.all_lack(Capability::SessionQuotas) || is_stamped_old() == Some(true);
        if is_old && !is_left_over(config, held, reporter) {
            let what = format!(
                "an aggregator from before 0.15 would mint {} tokens of `{}` when it doubles the shards (#587)",
                quota.mintable as f64 / MILLI as f64,
                held.limit.name
            );
            config.for_all(held, &hazard::MINTING_AGGREGATOR, &what, reporter);
        }
    }
}

/// One shard's part of a quota.
struct Part<'a> {
    shard: &'a ShardFacts,
    held: &'a Held,
    quota: &'a QuotaFacts,
}

impl Part<'_> {
    fn peak_capacity(&self) -> i64 {
        self.held.limit.capacities().into_iter().max().unwrap_or(0)
    }

    /// What the slow path trims the balance to, at most.
    fn ceiling(&self) -> i64 {
        let count = self.quota.grant_count.map_or(self.shard.count, i64::from);
        (self.peak_capacity() / count.max(1)).saturating_add(self.quota.topped_up)
    }

    fn spendable(&self) -> i64 {
        let tokens = self.held.tokens.max(0);
        match self.shard.fast_path {
            FastPath::Closed => tokens.min(self.ceiling()),
            FastPath::Endless | FastPath::UntilAnEdge => tokens,
        }
    }
}

pub fn allowances(config: &Config, shards: &[Shard], reporter: &mut Reporter) {
    let mut parts = Vec::new();
    for (_, shard) in shards {
        parts.extend(shard.balances.iter().filter_map(|held| {
            let quota = held.quota.as_deref()?;
            Some(Part { shard, held, quota })
        }));
    }
    parts.sort_by_key(|part| &part.held.limit.name);
    for parts in parts.chunk_by(|one, other| one.held.limit.name == other.held.limit.name) {
        allowance(config, parts, reporter);
    }
}

fn allowance(config: &Config, parts: &[Part], reporter: &mut Reporter) {
    let sum = |amounts: &mut dyn Iterator<Item = i64>| amounts.fold(0, i64::saturating_add);
    let held = parts[0].held;
    // Most quotas end here, before any schedule is decoded.
    if sum(&mut parts.iter().map(|part| part.held.tokens.max(0))) <= held.limit.capacity {
        return;
    }
    // Shards of an earlier period are reset before they are spent.
    let latest = parts.iter().map(|part| part.held.period()).max();
    let current = (parts.iter()).filter(|part| Some(part.held.period()) == latest);
    let current: Vec<&Part> = current.collect();
    let capacity = parts.iter().map(Part::peak_capacity).max().unwrap_or(0);
    let topped_up = sum(&mut current.iter().map(|part| part.quota.topped_up));
    let allowance = capacity.saturating_add(topped_up);
    let tokens = sum(&mut current.iter().map(|part| part.spendable()));
    if tokens <= allowance {
        return;
    }
    let what = format!(
        "its shards hold {} tokens of `{}`, against an allowance of {}",
        tokens as f64 / MILLI as f64,
        held.limit.name,
        allowance / MILLI
    );
    config.for_all(held, &hazard::OVER_ALLOWANCE, &what, reporter);
}
