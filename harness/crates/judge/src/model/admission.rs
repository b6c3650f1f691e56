//! The answer to an acquire, and whether an admission was right.

use super::allowances::{Allowance, Doubts, fault};
use super::request::{Debit, Enforcement, Request};
use super::{Model, Violation, errors, terms};
use domain::action::{Acquire, Path};
use domain::history::OutcomeKind;
use scenario::invariants::Invariant;

impl Model<'_> {
    pub(super) fn decide(&mut self, id: usize, is_admitted: bool) {
        let operation = self.operation(id);
        let acquire = operation.acquire().expect("only an acquire is decided");
        if !acquire.is_compound() {
            return self.decide_on(id, acquire, is_admitted);
        }
        let has_failed = !is_admitted && operation.outcome.kind() != OutcomeKind::Limited;
        let (parts, before) = (
            acquire.parts(&operation.outcome),
            self.findings.violations.len(),
        );
        for part in &parts {
            self.decide_on(id, part, is_admitted);
        }
        // All or none: one resource's good reason to fail is enough, and a bad one counts once.
        let is_failure =
            |found: &mut Violation| has_failed && found.invariant != Invariant::Cascade;
        let violations = &mut self.findings.violations;
        let mut failures = Vec::from_iter(violations.extract_if(before.., is_failure));
        if failures.len() == parts.len() {
            violations.push(failures.remove(0));
        }
    }

    /// For one resource.
    fn decide_on(&mut self, id: usize, acquire: &Acquire, is_admitted: bool) {
        let mut request = self.request(id, acquire);
        self.check_parent(&mut request, is_admitted);
        let (here, elsewhere) = request.exceeded();
        if is_admitted {
            self.judge_admission(&request);
        } else if request.operation.outcome.kind() != OutcomeKind::Limited {
            self.report_any(id, errors::of_acquire(self, &request));
        } else if !here.is_empty() || elsewhere.is_empty() {
            self.judge_refusal(&request);
        }
        if !is_admitted && !request.whole().also.is_empty() {
            // It may have been debited, and given back.
            for debit in &request.debits {
                self.buckets
                    .bucket(&debit.account.bucket())
                    .maybe_touch(&debit.at);
            }
        }
        if request.disturbance == Some(Allowance::Fault) {
            request
                .debits
                .iter()
                .for_each(|debit| self.allow_for_faults(id, debit));
        }
        if acquire.path == Path::Fast {
            let met =
                (request.debits.iter()).map(|debit| (debit.account.bucket(), debit.at.shards));
            let process = self.configs.process(&request.operation.role);
            process.shards.extend(met);
        }
        if is_admitted {
            self.open_lease(request);
        }
    }

    fn judge_admission(&mut self, request: &Request) {
        if request.is_disabled() == Some(true) {
            let (entity, resource) = (&request.acquire.entity, &request.acquire.resource);
            let what = format!("was admitted for {entity} on {resource}, which is disabled");
            self.report(request.id, Invariant::Disabled, &what);
        }
        let mut open_by = request.disturbance.map(|why| Doubts::from([why]));
        for debit in &request.debits {
            let account = self.buckets.account(&debit.account);
            let room = debit.refusable().map(|_| account.room(&debit.at));
            if let Some(doubts) = room.and_then(|room| debit.doubts(&room)) {
                open_by.get_or_insert_default().extend(doubts);
            }
            self.apply(request.id, debit);
            let (role, began) = (&request.operation.role, request.operation.span.start);
            let has_turned = self.buckets.account(&debit.account).period_began() > began;
            let bucket = self.buckets.bucket(&debit.account.bucket());
            bucket.debited.insert(role.clone(), debit.at.now_ms);
            if has_turned {
                // A process whose clock has yet to reach the reset cannot know of it.
                bucket.note_credit(role, debit.at.now_ms);
            }
        }
        self.count_decision(request, open_by);
    }

    fn apply(&mut self, id: usize, debit: &Debit) {
        let (is_probe, at) = (self.operation(id).step.is_none(), &debit.at);
        let account = self.buckets.account(&debit.account);
        account.is_on_bucket |= debit.amount.is_some() && debit.is_sure();
        let mut overdrafts = Vec::new();
        match (debit.amount, debit.enforcement) {
            (None, _) | (_, Enforcement::Bypassed) => account.maybe_touch(at),
            (_, Enforcement::Hard) => overdrafts = self.ledger.admit(id, debit, account, is_probe),
            (Some(amount), Enforcement::Soft) => account.debit(amount, at, None),
            (Some(amount), Enforcement::Uncertain(why)) => account.debit(amount, at, Some(why)),
            (Some(amount), Enforcement::Hidden) => {
                overdrafts.extend(self.ledger.admit_unseen(id, debit, account, is_probe));
                account.debit(amount, at, Some(Allowance::OldClient));
            }
        }
        let invariant = match account.limit() {
            Some(limit) if limit.is_quota() => Invariant::Quota,
            _ => Invariant::Rate,
        };
        for overdraft in overdrafts {
            let found = self.report_on(&debit.account, overdraft.call, invariant, "was admitted");
            found.amount = terms::in_tokens(overdraft.amount);
            (found.tally, found.is_within_ttl) = (Some(overdraft.line), overdraft.is_within_ttl);
        }
    }

    fn allow_for_faults(&mut self, id: usize, debit: &Debit) {
        let (amount, at) = (debit.amount.unwrap_or(0), &debit.at);
        let taken = amount * fault::stray_debits(self.history, id);
        let refunded = amount * fault::repeats(self.history, id);
        let account = self.buckets.account(&debit.account);
        account.debit(taken, at, Some(Allowance::Fault));
        account.adjust(at, |balance| balance.raise(refunded));
    }

    pub(super) fn count_decision(&mut self, request: &Request, open_by: Option<Doubts>) {
        if request.operation.step.is_some() {
            self.findings.precision.count(open_by);
        }
    }
}
