//! A reference limiter, fed by what callers asked for and what they saw. See docs/model.md.
//!
//! It finds violations. It knows no mechanism and no defect: those only explain what it found.

mod account;
mod acquire;
mod admin;
mod allowance;
mod balance;
mod bucket;
mod command;
mod config;
mod contest;
mod credit;
pub mod curve;
mod errors;
mod lease;
mod loaded;
mod parent;
mod period;
mod readers;
mod refusal;
mod spelling;
mod states;
mod tally;
mod terms;
#[cfg(test)]
pub(super) mod tests;
mod views;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

pub use allowance::{Allowance, Precision};
use balance::Moment;
use bucket::{Bucket, BucketId};
use domain::build::PROVISIONER;
use domain::history::{Entry, Exchange, History, Intent, Operation};
use domain::release::Release;
use domain::table::config::Limit;
use domain::table::{Level, Table};
use scenario::invariants::Invariant;
pub use tally::Tally;
pub use terms::{InForce, recovery_ms};

/// One limit of one entity on one resource.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct AccountId {
    pub entity: String,
    pub resource: String,
    pub limit: String,
}

/// One call whose outcome the model does not allow.
#[derive(Debug, Clone)]
pub struct Violation {
    pub invariant: Invariant,
    /// In the invariant's own unit.
    pub amount: i64,
    pub operation: usize,
    /// Where in the log the caller saw it.
    pub position: usize,
    pub account: Option<AccountId>,
    /// What the account's limit should have been.
    pub limit: Option<Limit>,
    /// It fits a default that has been changed, on a bucket that need not have expired yet.
    pub is_within_ttl: bool,
    /// What happened, in a sentence.
    pub message: String,
    /// The period that it belongs to, until its message is written.
    tally: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Findings {
    /// In the order of the log.
    pub violations: Vec<Violation>,
    pub tallies: Vec<Tally>,
    pub precision: Precision,
}

struct Model<'a> {
    history: &'a History,
    now_ms: i64,
    position: usize,
    configs: views::Configs,
    buckets: BTreeMap<BucketId, Bucket>,
    /// The calls that have begun and not ended, but for leases that are only being held.
    active: BTreeSet<usize>,
    leases: BTreeMap<usize, lease::Lease>,
    admin_calls: BTreeMap<usize, admin::Call>,
    /// The levels that the provisioner manages, if that is known.
    managed: Option<BTreeSet<Level>>,
    has_provisioner: bool,
    /// The case wrote the version record directly.
    is_version_seeded: bool,
    /// The running calls that found the version record out of step with their build.
    out_of_step: BTreeSet<usize>,
    streak: refusal::Streak,
    books: tally::Books,
    violations: Vec<Violation>,
    precision: Precision,
}

pub fn follow(history: &History) -> Findings {
    follow_with(history, |_, _, _| {})
}

/// Lets `look` see the model and the table as each entry leaves them.
fn follow_with(history: &History, mut look: impl FnMut(&Model, &Entry, &Table)) -> Findings {
    let mut model = Model {
        history,
        now_ms: 0,
        position: 0,
        configs: views::Configs::default(),
        buckets: BTreeMap::new(),
        active: BTreeSet::new(),
        leases: BTreeMap::new(),
        admin_calls: BTreeMap::new(),
        managed: Some(BTreeSet::new()),
        has_provisioner: false,
        is_version_seeded: false,
        out_of_step: BTreeSet::new(),
        streak: refusal::Streak::default(),
        books: tally::Books::default(),
        violations: Vec::new(),
        precision: Precision::default(),
    };
    history.replay(|entry, table| {
        model.take(entry, table);
        look(&model, entry, table);
        model.position += 1;
    });
    model.books.word(history, &mut model.violations);
    Findings {
        violations: model.violations,
        tallies: model.books.tallies(history),
        precision: model.precision,
    }
}

impl<'a> Model<'a> {
    fn take(&mut self, entry: &Entry, table: &Table) {
        match entry {
            Entry::Began(id) => self.begin(*id, table),
            Entry::Exchange(exchange) => self.note_exchange(exchange, table),
            // It was another namespace's acquire.
            Entry::Admitted(id) if self.operation(*id).acquire().is_none() => {}
            Entry::Admitted(id) => {
                self.decide(*id, true);
                self.active.remove(id);
            }
            Entry::Code {
                function, player, ..
            } => {
                if *function == PROVISIONER {
                    self.has_provisioner = player.is_some();
                }
            }
            Entry::Ended(id) => self.end(*id, table),
        }
    }

    fn begin(&mut self, id: usize, table: &Table) {
        let operation = self.operation(id);
        self.now_ms = operation.began_ms;
        self.note_version_record(id, table);
        self.configs.note_call(self.history, id);
        match operation.intent {
            Intent::Sweep => self.drop_expired_terms(),
            Intent::Acquire(_) | Intent::Aggregate | Intent::Heat => {}
            _ => self.begin_admin_call(id),
        }
        self.active.insert(id);
    }

    fn note_exchange(&mut self, exchange: &Exchange, table: &Table) {
        self.now_ms = exchange.at_ms;
        self.begin_release(exchange.operation);
        self.note_config_writes(exchange, table);
        self.note_bucket_writes(exchange, table);
    }

    fn end(&mut self, id: usize, table: &Table) {
        let operation = self.operation(id);
        self.now_ms = operation.ended_ms;
        self.note_version_record(id, table);
        if operation.acquire().is_some() {
            if !self.leases.contains_key(&id) {
                self.decide(id, operation.outcome.is_admitted());
            }
            self.begin_release(id);
            self.end_release(id);
        }
        self.judge_failure(id);
        self.end_admin_call(id, table);
        self.active.remove(&id);
        self.out_of_step.remove(&id);
        if self.active.is_empty() && self.leases.is_empty() {
            self.configs.forget_replaced(self.now_ms);
        }
    }

    fn operation(&self, id: usize) -> &'a Operation {
        &self.history.operations[id]
    }

    /// The calls of other steps that are running, or have sent a request since `from` in the log.
    fn rivals(&self, id: usize, from: usize) -> Vec<&'a Operation> {
        let rivals = self.numbered_rivals(id, from).into_iter();
        rivals.map(|(_, rival)| rival).collect()
    }

    fn numbered_rivals(&self, id: usize, from: usize) -> Vec<(usize, &'a Operation)> {
        let senders = self.history.log[from..self.position].iter();
        let senders = senders.filter_map(|entry| match entry {
            Entry::Exchange(exchange) => Some(exchange.operation),
            _ => None,
        });
        let others: BTreeSet<usize> = senders.chain(self.active.iter().copied()).collect();
        let others = others
            .into_iter()
            .map(|other| (other, self.operation(other)));
        let step = self.operation(id).step;
        others.filter(|(_, other)| other.step != step).collect()
    }

    /// Now, by the true clock, for what is not a client's doing.
    fn now(&self, shards: i64) -> Moment {
        Moment {
            began_ms: self.now_ms,
            now_ms: self.now_ms,
            skew_ms: 0,
            position: self.position,
            shards,
            is_calm: false,
            is_slow_path: false,
        }
    }

    /// `what` follows the name of the caller.
    fn report(&mut self, id: usize, invariant: Invariant, what: &str) -> &mut Violation {
        self.violations.push(Violation {
            invariant,
            amount: 1,
            operation: id,
            position: self.position,
            account: None,
            limit: None,
            is_within_ttl: false,
            message: format!("{} {what}.", self.operation(id).in_step()),
            tally: None,
        });
        self.violations.last_mut().expect("one was just added")
    }
}

fn release_of(operation: &Operation) -> Release {
    operation.version().map_or(Release::NEWEST, Release::of)
}

impl AccountId {
    fn bucket(&self) -> BucketId {
        BucketId::new(&self.entity, &self.resource)
    }
}

impl Display for AccountId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "`{}` of {} on {}",
            self.limit, self.entity, self.resource
        )
    }
}
