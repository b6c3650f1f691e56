//! Explains the model's violations: which write, by which build, through which mechanism.
//!
//! It only shares each violation out among causes. What no mechanism claims is `unexplained`, so
//! adding or removing one changes no total.

mod blamed_child;
mod child_made_bucket;
mod clamped_top_up;
mod dropped_refund;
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

use std::collections::{BTreeMap, VecDeque};

use crate::breach::{Breach, Subject};
use crate::model::{self, AccountId, Violation};
use domain::history::{Entry, Exchange, History};
use domain::table::Table;
use domain::table::bucket::MILLI;
use scenario::invariants::{Cause, Invariant};
use scene::{Scene, Write};
use trail::Trail;

#[derive(Clone, Copy)]
pub enum Mechanism {
    /// Looks at the bucket as a violation found it. It accounts for all of that violation.
    State(fn(&Scene) -> Option<Lead>),
    /// Looks at one write. It accounts for as many tokens as that write put in or took out.
    Write(fn(&Write) -> Option<(Lead, Effect)>),
}

pub const MECHANISMS: &[Mechanism] = &[
    Mechanism::State(blamed_child::find),
    Mechanism::State(child_made_bucket::find),
    Mechanism::Write(clamped_top_up::find),
    Mechanism::Write(dropped_refund::find),
    Mechanism::State(inherited_schedule::find),
    Mechanism::Write(late_refund::find),
    Mechanism::Write(leftover::find),
    Mechanism::State(lost_reset::find),
    Mechanism::Write(missed_clamp::find),
    Mechanism::State(missing_balance::find),
    Mechanism::Write(mixed_override::find),
    Mechanism::Write(old_split::find),
    Mechanism::State(pending_default::find),
    Mechanism::State(punctuated_name::find),
    Mechanism::Write(raced_cut::find),
    Mechanism::State(raw_error::find),
    Mechanism::Write(refunded_work::find),
    Mechanism::State(remembered_policy::find),
    Mechanism::State(removed_limit::find),
    Mechanism::Write(rewound_refill::find),
    Mechanism::State(scheduled_wait::find),
    Mechanism::State(share_too_small::find),
    Mechanism::Write(skipped_reset::find),
    Mechanism::Write(stale_count::find),
    Mechanism::State(stale_stamp::find),
    Mechanism::State(stale_terms::find),
    Mechanism::State(stranded_refill::find),
    Mechanism::State(stuck_window::find),
    Mechanism::Write(swept::find),
    Mechanism::State(unenforced::find),
    Mechanism::Write(uneven_counts::find),
    Mechanism::State(unmade_shard::find),
    Mechanism::State(unreadable::find),
    Mechanism::Write(unrecorded_grant::find),
];

#[derive(Debug, Clone)]
pub struct Lead {
    cause: Cause,
    /// The operation to blame.
    culprit: usize,
    /// What it did. This follows its name.
    how: String,
}

/// In thousandths of a token.
#[derive(Debug, Clone, Copy)]
pub enum Effect {
    Added(i64),
    Removed(i64),
    /// It moved a period, so tokens can come too early and then too late.
    Shifted(i64),
}

/// A write's lead, and how much it has yet to account for.
struct Open {
    lead: Lead,
    extra: i64,
    missing: i64,
    until_ms: i64,
    /// Its breach under each invariant, once it has one.
    breaches: BTreeMap<Invariant, usize>,
}

struct Inquiry<'a> {
    history: &'a History,
    mechanisms: &'a [Mechanism],
    trail: Trail,
    /// For each account, the violations that are yet to come.
    ahead: BTreeMap<&'a AccountId, VecDeque<&'a Violation>>,
    open: BTreeMap<&'a AccountId, Vec<Open>>,
    /// The breach of each account, cause and instant.
    bursts: BTreeMap<(AccountId, Cause, i64), usize>,
    breaches: Vec<Breach>,
}

impl Lead {
    /// Whether the excess was taken from a bucket. What is let through without a debit has only its requests for a bound.
    fn is_from_a_balance(&self, violation: &Violation) -> bool {
        [Invariant::Quota, Invariant::Rate].contains(&violation.invariant)
            && self.cause != Cause::Unenforced
    }

    fn new(cause: Cause, culprit: usize, how: impl Into<String>) -> Self {
        let how = how.into();
        Self {
            cause,
            culprit,
            how,
        }
    }
}

pub fn explain(
    history: &History,
    violations: &[Violation],
    mechanisms: &[Mechanism],
) -> Vec<Breach> {
    if violations.is_empty() {
        return Vec::new();
    }
    let mut inquiry = Inquiry {
        history,
        mechanisms,
        trail: Trail::default(),
        ahead: BTreeMap::new(),
        open: BTreeMap::new(),
        bursts: BTreeMap::new(),
        breaches: Vec::new(),
    };
    for violation in violations {
        if let Some(account) = &violation.account {
            inquiry
                .ahead
                .entry(account)
                .or_default()
                .push_back(violation);
        }
    }
    let (mut position, mut rest) = (0, violations.iter().peekable());
    history.replay(|entry, table| {
        if let Entry::Exchange(exchange) = entry {
            inquiry.examine(exchange, table);
        }
        inquiry.trail.follow(history, entry, table);
        while let Some(violation) = rest.next_if(|violation| violation.position == position) {
            inquiry.share_out(violation, table);
        }
        position += 1;
    });
    inquiry.breaches
}

impl Inquiry<'_> {
    fn examine(&mut self, exchange: &Exchange, table: &Table) {
        for change in &exchange.changes {
            for (account, ahead) in &self.ahead {
                let is_own = change.bucket() == Some((&account.entity, &account.resource));
                let Some(limit) = ahead
                    .iter()
                    .find_map(|own| own.limit.as_ref())
                    .filter(|_| is_own)
                else {
                    continue;
                };
                let write = Write {
                    history: self.history,
                    exchange,
                    change,
                    account,
                    limit,
                    namespace: table.default_namespace(),
                    trail: &self.trail,
                };
                let mut found: Vec<(Lead, Effect)> = (self.mechanisms.iter())
                    .filter_map(|mechanism| match mechanism {
                        Mechanism::Write(find) => find(&write),
                        Mechanism::State(_) => None,
                    })
                    .collect();
                found.sort_by_key(|(lead, _)| lead.cause);
                // What a write does to a quota is gone after the next period. A rate limit can carry it on.
                let lasts_ms = match limit.is_quota() {
                    true => model::recovery_ms(limit, exchange.at_ms).saturating_mul(2),
                    false => i64::MAX,
                };
                let open = found.into_iter().map(|(lead, effect)| {
                    Open::new(lead, effect, exchange.at_ms.saturating_add(lasts_ms))
                });
                self.open.entry(account).or_default().extend(open);
            }
        }
    }

    fn share_out(&mut self, violation: &Violation, table: &Table) {
        let scene = Scene::new(
            self.history,
            violation,
            table.default_namespace(),
            &self.trail,
        );
        let leads = self
            .mechanisms
            .iter()
            .filter_map(|mechanism| match mechanism {
                Mechanism::State(find) => find(&scene),
                Mechanism::Write(_) => None,
            });
        let lead = leads.min_by_key(|lead| lead.cause);
        let mut left = violation.amount;
        let account = violation.account.as_ref();
        let open = account
            .and_then(|account| self.open.get_mut(account))
            .filter(|_| lead.is_none());
        for open in open.into_iter().flat_map(|all| all.iter_mut().rev()) {
            let share = open.take(violation.invariant, left, scene.operation.began_ms);
            if share > 0 {
                let index = *open.breaches.entry(violation.invariant).or_insert_with(|| {
                    self.breaches.push(breach(&scene, Some(&open.lead), 0));
                    self.breaches.len() - 1
                });
                self.breaches[index].add(scene.operation.step, share);
                left -= share;
            }
        }
        match (&lead, account) {
            // What a bucket gives out at one instant is held to a bound as a whole.
            (Some(lead), Some(account)) if lead.is_from_a_balance(violation) => {
                let key = (account.clone(), lead.cause, scene.operation.ended_ms);
                let index = *self.bursts.entry(key).or_insert_with(|| {
                    self.breaches.push(breach(&scene, Some(lead), 0));
                    self.breaches.len() - 1
                });
                self.breaches[index].add(scene.operation.step, left);
            }
            _ if left > 0 => self.breaches.push(breach(&scene, lead.as_ref(), left)),
            _ => {}
        }
        if let Some(ahead) = account.and_then(|account| self.ahead.get_mut(account)) {
            ahead.pop_front();
        }
    }
}

impl Open {
    fn new(lead: Lead, effect: Effect, until_ms: i64) -> Self {
        let (extra, missing) = match effect {
            Effect::Added(amount) => (amount, 0),
            Effect::Removed(amount) => (0, amount),
            Effect::Shifted(amount) => (amount, amount),
        };
        let in_tokens = |amount: i64| amount.saturating_add(MILLI - 1) / MILLI;
        Self {
            lead,
            extra: in_tokens(extra),
            missing: in_tokens(missing),
            until_ms,
            breaches: BTreeMap::new(),
        }
    }

    fn take(&mut self, invariant: Invariant, wanted: i64, now_ms: i64) -> i64 {
        let left = match invariant {
            _ if now_ms > self.until_ms => return 0,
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

fn breach(scene: &Scene, lead: Option<&Lead>, amount: i64) -> Breach {
    let violation = scene.violation;
    let culprit = lead.map_or(scene.operation, |lead| {
        &scene.history.operations[lead.culprit]
    });
    let message = match lead {
        None => violation.message.clone(),
        Some(lead) if lead.culprit == violation.operation => {
            format!("{} It {}.", violation.message, lead.how)
        }
        Some(lead) => format!("{} {} {}.", violation.message, culprit.in_step(), lead.how),
    };
    let cause = lead.map_or(Cause::Unexplained, |lead| lead.cause);
    Breach {
        subject: (violation.account.clone())
            .map_or(Subject::Step(scene.operation.step), Subject::Account),
        capacity: scene.largest_capacity(),
        shown: [(scene.operation.step, amount)].into(),
        ..Breach::new(violation.invariant, cause, amount, culprit, message)
    }
}
