//! Explains the model's violations: which write, by which build, through which mechanism.
//!
//! It only shares each violation out among causes. What no mechanism claims is `unexplained`, so
//! adding or removing one changes no total.

mod blamed_child;
mod child_made_bucket;
mod clamped_top_up;
mod dropped_refund;
mod false_outage;
mod inherited_schedule;
mod late_refund;
mod leftover;
mod lost_reset;
mod missed_clamp;
mod missing_balance;
mod mixed_override;
mod old_split;
mod pending_default;
mod punctuated_name;
mod raced_cut;
mod raw_error;
mod refunded_work;
mod remembered_policy;
mod removed_limit;
mod rewound_refill;
mod scene;
mod scheduled_wait;
mod share_too_small;
mod skipped_reset;
mod stale_count;
mod stale_stamp;
mod stale_terms;
mod stranded_refill;
mod stuck_window;
mod swept;
mod trail;
mod unenforced;
mod uneven_counts;
mod unmade_shard;
mod unreadable;
mod unrecorded_grant;
mod untrimmed_shard;

/// What the mechanisms are written with.
mod prelude {
    pub use super::Blame;
    pub use super::scene::{Scene, Write, has_reset_between};
    pub use crate::model::AccountId;
    pub use domain::history::{Intent, Operation};
    pub use domain::release::Capability;
    pub use domain::table::bucket::{Bucket, MILLI, in_tokens};
    pub use scenario::invariants::{Cause, Invariant};
}

use std::collections::BTreeMap;

use crate::breach::{Breach, Subject};
use crate::model::{self, Violation};
use Mechanism::{InState, InWrite};
use domain::history::{Entry, Exchange, History};
use domain::table::Table;
use prelude::*;
use trail::Trail;

#[derive(Clone, Copy)]
pub enum Mechanism {
    /// Looks at the bucket as a violation found it. It accounts for all of that violation.
    InState(fn(&Scene) -> Option<Blame>),
    /// Looks at one write. It accounts for as many tokens as that write put in or took out.
    InWrite(fn(&Write) -> Option<Blame>),
}

pub const MECHANISMS: &[Mechanism] = &[
    InState(blamed_child::find),
    InState(child_made_bucket::find),
    InWrite(clamped_top_up::find),
    InWrite(dropped_refund::find),
    InState(false_outage::find),
    InState(inherited_schedule::find),
    InWrite(late_refund::find),
    InWrite(leftover::find),
    InState(lost_reset::find),
    InWrite(missed_clamp::find),
    InState(missing_balance::find),
    InWrite(mixed_override::find),
    InWrite(old_split::find),
    InState(pending_default::find),
    InState(punctuated_name::find),
    InWrite(raced_cut::find),
    InState(raw_error::find),
    InWrite(refunded_work::find),
    InState(remembered_policy::find),
    InState(removed_limit::find),
    InWrite(rewound_refill::find),
    InState(scheduled_wait::find),
    InState(share_too_small::find),
    InWrite(skipped_reset::find),
    InWrite(stale_count::find),
    InState(stale_stamp::find),
    InState(stale_terms::find),
    InState(stranded_refill::find),
    InState(stuck_window::find),
    InWrite(swept::find),
    InState(unenforced::find),
    InWrite(uneven_counts::find),
    InState(unmade_shard::find),
    InState(unreadable::find),
    InWrite(unrecorded_grant::find),
    InState(untrimmed_shard::find),
];

#[derive(Debug, Clone)]
pub struct Blame {
    cause: Cause,
    /// The operation to blame.
    culprit: usize,
    /// What it did. This follows its name.
    how: String,
    /// For a write, the whole tokens that it put in and took out, and has yet to account for.
    extra: i64,
    missing: i64,
}

impl Blame {
    fn new(cause: Cause, culprit: usize, how: impl Into<String>) -> Self {
        Self {
            cause,
            culprit,
            how: how.into(),
            extra: 0,
            missing: 0,
        }
    }

    /// In thousandths of a token.
    fn adding(self, amount: i64) -> Self {
        let extra = amount.saturating_add(MILLI - 1) / MILLI;
        Self { extra, ..self }
    }

    fn removing(self, amount: i64) -> Self {
        let missing = amount.saturating_add(MILLI - 1) / MILLI;
        Self { missing, ..self }
    }

    /// It moved a period, so tokens can come too early and then too late.
    fn shifting(self, amount: i64) -> Self {
        self.adding(amount).removing(amount)
    }

    fn take(&mut self, invariant: Invariant, wanted: i64) -> i64 {
        let left = match invariant {
            Invariant::Quota | Invariant::Rate => &mut self.extra,
            Invariant::TooFew => &mut self.missing,
            // A wait is wrong for as long as the balance is.
            Invariant::RetryAfter => return wanted,
            _ => return 0,
        };
        let share = wanted.min(*left).max(0);
        *left -= share;
        share
    }
}

/// A write that can account for later violations of one account.
struct Suspect<'a> {
    account: &'a AccountId,
    blame: Blame,
    until_ms: i64,
}

/// What the shares that make one breach have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Suspect(usize, Invariant),
    /// What a bucket gives out at one instant is held to a bound as a whole.
    Burst(AccountId, Cause, i64),
    Violation(usize),
}

struct Diagnosis<'a> {
    history: &'a History,
    mechanisms: &'a [Mechanism],
    /// Those that are yet to come.
    violations: &'a [Violation],
    trail: Trail,
    suspects: Vec<Suspect<'a>>,
    breaches: Vec<Breach>,
    /// The place of each in `breaches`.
    sources: BTreeMap<Source, usize>,
}

pub fn explain(
    history: &History,
    violations: &[Violation],
    mechanisms: &[Mechanism],
) -> Vec<Breach> {
    if violations.is_empty() {
        return Vec::new();
    }
    let mut diagnosis = Diagnosis {
        history,
        mechanisms,
        violations,
        trail: Trail::default(),
        suspects: Vec::new(),
        breaches: Vec::new(),
        sources: BTreeMap::new(),
    };
    let mut position = 0;
    history.replay(|entry, table| {
        if let Entry::Exchange(exchange) = entry {
            diagnosis.examine(exchange, table);
        }
        diagnosis.trail.follow(history, entry, table);
        while let [next, rest @ ..] = diagnosis.violations
            && next.position == position
        {
            diagnosis.violations = rest;
            diagnosis.share_out(next, table);
        }
        position += 1;
    });
    diagnosis.breaches
}

impl Diagnosis<'_> {
    fn examine(&mut self, exchange: &Exchange, table: &Table) {
        for change in &exchange.changes {
            // Each of the bucket's accounts, with the limit of its next violation.
            let (bucket, mut limits) = (change.bucket(), BTreeMap::new());
            for violation in self.violations {
                if let (Some(account), Some(limit)) = (&violation.account, &violation.limit)
                    && bucket == Some((&account.entity, &account.resource))
                {
                    limits.entry(account).or_insert(limit);
                }
            }
            for (account, limit) in limits {
                let [before, after] = change.balances(&limit.name);
                let write = Write {
                    history: self.history,
                    exchange,
                    author: &self.history.operations[exchange.operation],
                    change,
                    account,
                    limit,
                    before,
                    after,
                    namespace: table.default_namespace(),
                    trail: &self.trail,
                };
                let found = self
                    .mechanisms
                    .iter()
                    .filter_map(|mechanism| match mechanism {
                        InWrite(find) => find(&write),
                        InState(_) => None,
                    });
                let mut found = Vec::from_iter(found);
                found.sort_by_key(|blame| blame.cause);
                // What a write does to a quota is gone after the next period. A rate limit can carry it on.
                let lasts_ms = match limit.is_quota() {
                    true => model::recovery_ms(limit, exchange.at_ms).saturating_mul(2),
                    false => i64::MAX,
                };
                let until_ms = exchange.at_ms.saturating_add(lasts_ms);
                let suspect = |blame| Suspect {
                    account,
                    blame,
                    until_ms,
                };
                self.suspects.extend(found.into_iter().map(suspect));
            }
        }
    }

    fn share_out(&mut self, violation: &Violation, table: &Table) {
        let scene = Scene::new(self.history, violation, table, &self.trail);
        let (invariant, operation) = (violation.invariant, scene.operation);
        let found = self
            .mechanisms
            .iter()
            .filter_map(|mechanism| match mechanism {
                InState(find) => find(&scene),
                InWrite(_) => None,
            });
        let blame = found.min_by_key(|blame| blame.cause);
        let mut add = |source, blame: Option<&Blame>, share| {
            let index = *self.sources.entry(source).or_insert_with(|| {
                self.breaches.push(breach(&scene, blame));
                self.breaches.len() - 1
            });
            self.breaches[index].add(operation.step, share);
        };
        let mut left = violation.amount;
        for (index, suspect) in self.suspects.iter_mut().enumerate().rev() {
            if blame.is_none()
                && scene.account == Some(suspect.account)
                && operation.began_ms <= suspect.until_ms
                && let share @ 1.. = suspect.blame.take(invariant, left)
            {
                let source = match invariant {
                    // Each refusal repeats a wrong wait, so their number is no measure of the write.
                    Invariant::RetryAfter => Source::Violation(self.violations.len()),
                    _ => Source::Suspect(index, invariant),
                };
                add(source, Some(&suspect.blame), share);
                left -= share;
            }
        }
        let source = match (blame.as_ref().map(|blame| blame.cause), scene.account) {
            // What is let through without a debit has only its requests for a bound.
            (Some(cause), Some(account))
                if cause != Cause::Unenforced
                    && scene.breaks(&[Invariant::Quota, Invariant::Rate]) =>
            {
                Source::Burst(account.clone(), cause, operation.ended_ms)
            }
            _ => Source::Violation(self.violations.len()),
        };
        if left > 0 {
            add(source, blame.as_ref(), left);
        }
    }
}

/// With no amount yet.
fn breach(scene: &Scene, blame: Option<&Blame>) -> Breach {
    let (violation, step) = (scene.violation, scene.operation.step);
    let id = blame.map_or(violation.operation, |blame| blame.culprit);
    let culprit = &scene.history.operations[id];
    let message = match blame {
        None => violation.message.clone(),
        Some(blame) if id == violation.operation => {
            format!("{} It {}.", violation.message, blame.how)
        }
        Some(blame) => format!("{} {} {}.", violation.message, culprit.in_step(), blame.how),
    };
    let cause = blame.map_or(Cause::Unexplained, |blame| blame.cause);
    Breach {
        subject: (scene.account.cloned()).map_or(Subject::Step(step), Subject::Account),
        capacity: scene.largest_capacity(),
        shown: BTreeMap::new(),
        ..Breach::new(violation.invariant, cause, 0, culprit, message)
    }
}
