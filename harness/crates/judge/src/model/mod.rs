//! A reference limiter, fed by what callers asked for and what they saw. See docs/model.md.
//!
//! [`Model::step`] takes one entry of the history, and moves the [`balance`]s that it touches. Only the [`allowances`]
//! widen a balance. What moves it is [`admin`] calls, the [`request`] of an acquire, its [`admission`] or [`refusal`], its
//! [`parent`] and the end of its [`lease`]. The other files are state, or rules that only read.
//!
//! The model finds violations. It knows no mechanism and no defect: those only explain what it found.

mod account;
mod admin;
mod admission;
mod allowances;
mod balance;
mod bucket;
pub(crate) mod calls;
mod command;
mod config;
pub mod curve;
mod errors;
mod ids;
mod lease;
mod moment;
mod parent;
mod period;
mod precision;
mod readers;
mod refusal;
mod request;
mod spelling;
mod states;
mod tally;
mod terms;
#[cfg(test)]
pub(super) mod tests;
mod views;

use std::collections::{BTreeMap, BTreeSet};

use allowances::overlap::Overlap;
use allowances::shard_draw::stores_enough;
use bucket::Amounts;
use domain::build::PROVISIONER;
use domain::history::{Change, Entry, Exchange, History, Intent, Operation};
use domain::table::Table;
use domain::table::config::Limit;
pub use ids::AccountId;
pub(crate) use ids::BucketId;
use moment::Moment;
pub use precision::Precision;
use scenario::invariants::Invariant;
pub use tally::Tally;
pub(crate) use terms::{InForce, have_one_shape, recovery_ms};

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
    buckets: bucket::Buckets,
    running: Running,
    stack: admin::Stack,
    streak: allowances::shard_draw::Streak,
    ledger: tally::Ledger,
    findings: Findings,
}

/// The calls that have begun and not ended.
#[derive(Default)]
struct Running {
    /// All but the leases that are only being held.
    active: BTreeSet<usize>,
    leases: BTreeMap<usize, lease::Lease>,
    admin_calls: BTreeMap<usize, admin::Call>,
    /// Those that found the version record out of step with their build.
    out_of_step: BTreeSet<usize>,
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
        configs: Default::default(),
        buckets: Default::default(),
        running: Default::default(),
        stack: Default::default(),
        streak: Default::default(),
        ledger: Default::default(),
        findings: Default::default(),
    };
    history.replay(|entry, table| {
        model.step(entry, table);
        look(&model, entry, table);
        model.position += 1;
    });
    model.ledger.close(history, &mut model.findings);
    model.findings
}

impl<'a> Model<'a> {
    fn step(&mut self, entry: &Entry, table: &Table) {
        match entry {
            Entry::Began(id) => self.begin(*id, table),
            Entry::Exchange(exchange) => {
                self.now_ms = exchange.at_ms;
                self.begin_release(exchange.operation);
                self.note_config_writes(exchange, table);
                self.note_bucket_writes(exchange, table);
            }
            // It was another namespace's acquire.
            Entry::Admitted(id) if self.operation(*id).acquire().is_none() => {}
            Entry::Admitted(id) => {
                self.decide(*id, true);
                self.running.active.remove(id);
            }
            Entry::Code { function, .. } if *function != PROVISIONER => {}
            Entry::Code { player, .. } => self.stack.has_provisioner = player.is_some(),
            Entry::Ended(id) => self.end(*id, table),
        }
    }

    fn begin(&mut self, id: usize, table: &Table) {
        let operation = self.operation(id);
        self.now_ms = operation.began_ms;
        self.note_version_record(id, table);
        self.configs.note_call(self.history, id);
        match operation.intent {
            Intent::Sweep => self.buckets.drop_expired_terms(self.now_ms),
            Intent::Acquire(_) | Intent::Aggregate | Intent::Heat => {}
            _ => self.begin_admin_call(id),
        }
        self.running.active.insert(id);
    }

    fn end(&mut self, id: usize, table: &Table) {
        let operation = self.operation(id);
        self.now_ms = operation.ended_ms;
        self.note_version_record(id, table);
        if operation.acquire().is_some() {
            if !self.running.leases.contains_key(&id) {
                self.decide(id, operation.outcome.is_admitted());
            }
            self.begin_release(id);
            self.end_release(id);
        }
        self.report_any(id, errors::of_call(self, id));
        self.end_admin_call(id, table);
        self.running.active.remove(&id);
        self.running.out_of_step.remove(&id);
        if self.running.active.is_empty() && self.running.leases.is_empty() {
            self.configs.forget_replaced(self.now_ms);
        }
    }

    fn note_version_record(&mut self, id: usize, table: &Table) {
        if !errors::is_in_step(self.operation(id), table) || self.stack.is_version_seeded {
            self.running.out_of_step.insert(id);
        }
    }

    fn note_bucket_writes(&mut self, exchange: &Exchange, table: &Table) {
        let (id, now) = (exchange.operation, self.now());
        let (operation, namespace) = (self.operation(id), table.default_namespace());
        let changes = exchange.changes.iter();
        let changes = changes.filter(|change| change.key.namespace() == Some(namespace.id));
        for (entity, resource) in BTreeSet::from_iter(changes.filter_map(Change::bucket)) {
            let bucket = BucketId::new(entity, resource);
            let shards = namespace.shards(entity, resource);
            let count = shards.map(|(_, shard)| shard.shard_count()).max();
            let asked = match count > Some(self.buckets.bucket(&bucket).shards) {
                true => self.asked_of(id, &bucket),
                false => Amounts::new(),
            };
            (self.buckets.bucket(&bucket)).note_write(operation, count, &asked, now);
            if let Some(call) = self.running.admin_calls.get_mut(&id) {
                call.buckets.insert(bucket);
                if call.fills_the_cache() {
                    self.configs.cache_current(&operation.role, self.now_ms);
                }
            }
        }
        let has_failed = exchange.traits.contains(&"write") && exchange.changes.is_empty();
        if let Some(acquire) = operation.acquire().filter(|_| has_failed) {
            let mut shards = namespace.shards(&acquire.entity, &acquire.resource);
            if shards
                .any(|(key, shard)| exchange.shards.contains(key) && stores_enough(shard, acquire))
            {
                let bucket = BucketId::new(&acquire.entity, &acquire.resource);
                self.buckets.bucket(&bucket).passed_over_by = Some(id);
            }
        }
    }

    /// What a calm acquire asks of a bucket's hard limits. Nothing, if the fast path could not have refused it.
    fn asked_of(&self, id: usize, bucket: &BucketId) -> Amounts {
        let (operation, accounts) = (self.operation(id), &self.buckets.all[bucket].accounts);
        let is_calm = !self.history.is_disturbed(id)
            && self.overlap(id, operation.span.start).others.is_empty();
        let is_stored = |limit| {
            accounts
                .get(limit)
                .is_some_and(|account| account.is_on_bucket)
        };
        let acquire = operation.acquire().filter(|acquire| {
            let is_plain = acquire.limits.is_none() && acquire.resource == bucket.resource;
            is_calm && is_plain && acquire.consume.keys().all(is_stored)
        });
        let mut asked = acquire.map_or_else(Amounts::new, |acquire| acquire.consume.clone());
        asked.retain(|limit, _| !self.configs.current.waives(bucket, limit));
        asked
    }

    fn operation(&self, id: usize) -> &'a Operation {
        &self.history.operations[id]
    }

    /// With the calls that are running, or have sent a request since `from` in the log.
    fn overlap(&self, id: usize, from: usize) -> Overlap<'a> {
        let (history, mut others) = (self.history, self.running.active.clone());
        for entry in &history.log[from..self.position] {
            if let Entry::Exchange(exchange) = entry {
                others.insert(exchange.operation);
            }
        }
        others.retain(|other| self.operation(*other).step != self.operation(id).step);
        Overlap {
            history,
            id,
            others,
        }
    }

    /// By the true clock, on a bucket that is not split.
    fn now(&self) -> Moment {
        let mut now = Moment::default().moved_to(self.now_ms).on(1);
        now.position = self.position;
        now
    }

    /// By the true clock.
    fn now_on(&mut self, id: &BucketId) -> Moment {
        self.now().on(self.buckets.bucket(id).shards)
    }

    fn report_any(&mut self, id: usize, wrong: Option<errors::Wrong>) {
        if let Some((invariant, what)) = wrong {
            self.report(id, invariant, &what);
        }
    }

    /// `what` follows the name of the caller.
    fn report(&mut self, id: usize, invariant: Invariant, what: &str) -> &mut Violation {
        let message = format!("{} {what}.", self.operation(id).in_step());
        let violations = &mut self.findings.violations;
        violations.push(Violation {
            invariant,
            amount: 1,
            operation: id,
            position: self.position,
            account: None,
            limit: None,
            is_within_ttl: false,
            message,
            tally: None,
        });
        violations.last_mut().expect("one was just added")
    }

    /// The same, for a violation of one account's limit.
    fn report_on(
        &mut self,
        account: &AccountId,
        id: usize,
        invariant: Invariant,
        what: &str,
    ) -> &mut Violation {
        let limit = self
            .buckets
            .kept(account)
            .and_then(|kept| kept.limit().cloned());
        let violation = self.report(id, invariant, what);
        (violation.account, violation.limit) = (Some(account.clone()), limit);
        violation
    }
}
