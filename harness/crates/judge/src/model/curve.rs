//! The model's balance beside the stored one, call by call, for the plot of a breach.
//!
//! It only illustrates. No verdict depends on it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::terms::{InForce, Milli, TOKEN, UNBOUNDED};
use super::{AccountId, Model, Violation, follow_with};
use base::text;
use domain::history::{Entry, History};
use domain::table::Table;
use domain::table::bucket::Bucket as Shard;
use domain::table::config::Limit;
use domain::time::START_MS;
use scenario::invariants::Invariant;

const MAX_CURVES: usize = 3;
const MAX_POINTS: usize = 60;
/// A smaller gap, in tokens, is rounding.
const TOLERANCE: f64 = 0.5;

/// One limit of one bucket, up to the step in which a caller saw it break.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Curve {
    /// Such as "`rpm` of alice on gpt-4".
    pub account: String,
    /// After each call that used the bucket. A long history is thinned out.
    pub points: Vec<Point>,
    /// The index of the point at which a caller saw the breach.
    pub breach: usize,
    /// That of the point from which the two balances differ until then, if they do.
    pub parting: Option<usize>,
}

/// In tokens.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Point {
    /// Counted from 1. None after the last step.
    pub step: Option<usize>,
    /// From the start of the case.
    pub at: String,
    /// The least that the model allows.
    pub low: f64,
    /// The most.
    pub high: f64,
    /// Over all shards, with the refill that is due. None while no item holds it.
    pub stored: Option<f64>,
}

impl Point {
    fn differs(&self) -> bool {
        (self.stored)
            .is_some_and(|held| held < self.low - TOLERANCE || held > self.high + TOLERANCE)
    }
}

/// One for each of the first accounts whose balance was broken. `rank` orders the violations, and
/// leaves out those for which it has none.
pub fn curves(history: &History, rank: impl Fn(&Violation) -> Option<usize>) -> Vec<Curve> {
    let mut samples: BTreeMap<AccountId, Vec<(usize, Point)>> = BTreeMap::new();
    let findings = follow_with(history, |model, entry, table| {
        if let Entry::Ended(id) = entry {
            for (account, point) in points_after(model, *id, table) {
                samples.entry(account).or_default().push((*id, point));
            }
        }
    });
    let is_of_a_balance = |found: &&Violation| {
        use Invariant::{Quota, Rate, Recovery, TooFew};
        [Quota, Rate, TooFew, Recovery].contains(&found.invariant) && rank(found).is_some()
    };
    let mut violations = Vec::from_iter(findings.violations.iter().filter(is_of_a_balance));
    violations.sort_by_key(|violation| rank(violation));
    let curve = |violation: &Violation| {
        let account = violation.account.as_ref()?;
        let (calls, points): (Vec<_>, _) = samples.remove(account)?.into_iter().unzip();
        let breach = calls.iter().position(|id| *id == violation.operation)?;
        Some(Curve::new(account.to_string(), points, breach))
    };
    let curves = violations.into_iter().filter_map(curve);
    curves.take(MAX_CURVES).collect()
}

impl Curve {
    fn new(account: String, mut points: Vec<Point>, breach: usize) -> Self {
        let step = points[breach].step;
        let rest_of_step = points[breach..]
            .iter()
            .take_while(|point| point.step == step);
        points.truncate(breach + rest_of_step.take(MAX_POINTS / 6).count());
        // The call that shows a breach may itself spend what was too much.
        let earlier = (0..breach)
            .rev()
            .take_while(|index| points[*index].differs());
        let parting = earlier
            .last()
            .or(points[breach].differs().then_some(breach));
        let stride = points.len().div_ceil(MAX_POINTS);
        let is_marked = |index| index == breach || Some(index) == parting;
        let is_kept = |index: &usize| {
            index.is_multiple_of(stride) || is_marked(*index) || is_marked(index + 1)
        };
        let kept: Vec<usize> = (0..points.len()).filter(is_kept).collect();
        let place = |index| kept.partition_point(|kept| *kept < index);
        Self {
            account,
            points: kept.iter().map(|index| points[*index].clone()).collect(),
            breach: place(breach),
            parting: parting.map(place),
        }
    }
}

/// For each account of the buckets that a call named or wrote.
fn points_after(model: &Model, id: usize, table: &Table) -> Vec<(AccountId, Point)> {
    let operation = model.operation(id);
    let mut points = Vec::new();
    for (owner, bucket) in &model.buckets.all {
        let name = (owner.entity.as_str(), owner.resource.as_str());
        let is_named = operation.acquire().is_some_and(|acquire| {
            let parent = (model.configs.current).debited_parent(&acquire.entity, name.1);
            acquire.resource == name.1 && (acquire.entity == name.0 || parent == Some(name.0))
        });
        let mut written = model.history.changes(id).map(|change| change.bucket());
        if !is_named && !written.any(|bucket| bucket == Some(name)) {
            continue;
        }
        let shards = table.default_namespace().shards(name.0, name.1);
        let shards: Vec<Shard> = shards.map(|(_, shard)| shard).collect();
        let at = model.now().on(bucket.shards).skewed(operation.skew_ms);
        for (limit, account) in &bucket.accounts {
            let room = account.room_on_current_terms(&at);
            let Some(terms) = account.limit().filter(|_| room.high < UNBOUNDED) else {
                continue;
            };
            let held = (shards.iter()).filter_map(|item| with_refill(*item, terms, at.clock_ms()));
            let point = Point {
                step: operation.step.map(|step| step + 1),
                at: text::duration(model.now_ms - START_MS),
                // After a breach the model writes tokens off, which is no debt of the bucket's.
                low: in_tokens(room.low.max(-account.debt).min(room.high)),
                high: in_tokens(room.high),
                stored: held.reduce(|sum, held| sum + held).map(in_tokens),
            };
            points.push((owner.account(limit), point));
        }
    }
    points
}

/// A shard is credited its refill only by the next slow pass, whereas the model counts it at once.
fn with_refill(shard: Shard, limit: &Limit, clock_ms: i64) -> Option<Milli> {
    let balance = shard.balance(&limit.name)?;
    let elapsed_ms = clock_ms.saturating_sub(shard.refilled_at_ms().unwrap_or(clock_ms));
    let elapsed_ms = elapsed_ms.clamp(0, 1 << 48);
    let (capacity, refill) = if limit.schedule.entries.is_empty() {
        let refill = Milli::from(balance.terms.refill_amount) * Milli::from(elapsed_ms);
        let period_ms = Milli::from(balance.terms.refill_period_ms.max(1));
        (Milli::from(balance.terms.capacity), refill / period_ms)
    } else {
        let terms = InForce::at(limit, clock_ms);
        (terms.capacity, terms.rate.at_least(elapsed_ms))
    };
    let [tokens, count] = [balance.tokens, shard.shard_count()].map(Milli::from);
    Some(tokens.max((tokens + refill / count).min(capacity / count)))
}

fn in_tokens(amount: Milli) -> f64 {
    amount as f64 / TOKEN as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The model has 5 tokens throughout, and each call is a step.
    fn curve(stored: &[f64], breach: usize) -> Curve {
        let point = |(index, stored): (usize, &f64)| Point {
            step: Some(index),
            at: String::new(),
            low: 5.0,
            high: 5.0,
            stored: Some(*stored),
        };
        let points = stored.iter().enumerate().map(point).collect();
        Curve::new(String::new(), points, breach)
    }

    #[test]
    fn they_part_where_the_gap_that_leads_to_the_breach_opens() {
        assert_eq!(curve(&[9.0, 5.0, 7.0, 6.0, 5.0], 4).parting, Some(2));
        assert_eq!(curve(&[5.0, 5.4, 2.0], 2).parting, Some(2));
        assert_eq!(curve(&[9.0, 5.0, 5.0], 2).parting, None);
    }

    #[test]
    fn thinning_keeps_the_parting_and_the_breach() {
        let thinned = curve(&[[5.0; 503], [8.0; 503]].concat(), 1001);
        let step = |index: usize| thinned.points[index].step;
        assert!(thinned.points.len() <= MAX_POINTS + 4);
        assert_eq!(thinned.parting.and_then(step), Some(503));
        assert_eq!(step(thinned.breach), Some(1001));
    }
}
