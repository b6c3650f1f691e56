//! How a lease ends: with an adjustment, a rollback, or nothing more.

use super::Model;
use super::allowances::{Allowance, fault};
use super::calls;
use super::ids::AccountId;
use super::request::{Debit, Enforcement, Request};
use super::terms::{Milli, TOKEN};
use domain::action::Acquire;
use domain::action::LeaseMethod;
use domain::history::{Entry, Operation};

#[derive(Default)]
pub struct Lease {
    /// Each debit that the lease's end changes, and by how much. A refund is negative.
    changes: Vec<(Debit, Milli)>,
    /// Where in the log its end began.
    release: Option<usize>,
}

/// What the end of a lease adds to the consumption of one limit.
pub fn change_at_end(acquire: &Acquire, debit: &Debit) -> Milli {
    let adjustment = acquire.adjust.get(&debit.account.limit).copied();
    match debit.amount {
        None => 0,
        Some(amount) if acquire.rollback => -amount,
        Some(_) => Milli::from(adjustment.unwrap_or(0)) * TOKEN,
    }
}

impl Model<'_> {
    pub(super) fn open_lease(&mut self, request: Request) {
        let lease = self.running.leases.entry(request.id).or_default();
        for debit in request.debits {
            let change = change_at_end(request.acquire, &debit);
            if change != 0 && debit.enforcement != Enforcement::Bypassed {
                lease.changes.push((debit, change));
            }
        }
    }

    /// From its first request on, the change may have landed.
    pub(super) fn begin_release(&mut self, id: usize) {
        let lease = self.running.leases.get_mut(&id);
        let Some(lease) = lease.filter(|lease| lease.release.is_none()) else {
            return;
        };
        lease.release = Some(self.position);
        self.running.active.insert(id);
        let (changes, operation) = (lease.changes.clone(), self.operation(id));
        let times = 1 + fault::repeats(self.history, id);
        for (debit, change) in changes {
            let bucket = debit.account.bucket();
            let at = self.now_on(&bucket).skewed(debit.at.skew_ms);
            if let Some(account) = self.buckets.kept(&debit.account).filter(|_| change > 0) {
                account.debt += change * times;
                (account.each()).for_each(|states| states.maybe_lower(change * times, &at));
            }
            // The work is done, so an adjustment that fails is not rolled back (zae-limiter #682).
            let refund = match is_adjustment_known(operation) {
                true if change > 0 => continue,
                true => -change,
                false => calls::amounts(operation, &debit.account.limit).sum(),
            };
            let never_taken = debit.amount.filter(|_| !debit.is_sure()).unwrap_or(0);
            self.buckets
                .bucket(&bucket)
                .note_credit(&operation.role, at.now_ms);
            let Some(account) = self.buckets.kept(&debit.account) else {
                continue;
            };
            account.adjust(&at, |balance| {
                // A refund belongs to the period of its debit (zae-limiter #721).
                if !balance.is_quota() || balance.period.began.earliest <= debit.at.position {
                    balance.raise((refund * times - never_taken).max(0));
                }
            });
        }
    }

    /// Once the caller is back, and met no fault, the change has landed. After a fault, a debit that was written stays.
    pub(super) fn end_release(&mut self, id: usize) {
        let Some(Lease { changes, release }) = self.running.leases.remove(&id) else {
            return;
        };
        let release = release.unwrap_or(self.position);
        if self.overlap(id, release).has_a_change() {
            return;
        }
        let is_whole = self.operation(id).outcome.is_admitted() && !self.history.is_disturbed(id);
        for (debit, change) in changes.iter().filter(|(debit, _)| debit.is_sure()) {
            let change = match is_whole {
                true => *change,
                false => self
                    .debited_since(id, release, &debit.account)
                    .min(*change)
                    .max(0),
            };
            let at = self
                .now_on(&debit.account.bucket())
                .skewed(debit.at.skew_ms);
            // A shard's room for a refund is known only if nothing has happened since the debit.
            let is_alone =
                debit.at.is_calm && self.overlap(id, debit.at.position).others.is_empty();
            let has_room = at.shards == 1 || is_alone && at.now_ms == debit.at.now_ms;
            let Some(account) = self.buckets.kept(&debit.account).filter(|_| change != 0) else {
                continue;
            };
            account.adjust(&at, |balance| match change {
                _ if balance.is_quota() && !balance.period.has_served(&debit.at) => {}
                1.. => balance.charge(change, &at),
                _ if has_room => balance.refund(-change, debit.amount.unwrap_or(0), &at),
                _ => drop(balance.doubts.insert(Allowance::ShardDraw)),
            });
            if change < 0 && account.period_began() <= debit.at.position {
                self.ledger.refund(id, &debit.account, -change);
            }
        }
    }

    fn debited_since(&self, id: usize, position: usize, account: &AccountId) -> Milli {
        let log = self.history.log[position..self.position].iter();
        let changes = log.flat_map(|entry| match entry {
            Entry::Exchange(exchange) if exchange.operation == id => &exchange.changes[..],
            _ => &[],
        });
        changes
            .filter(|change| change.bucket() == Some((&account.entity, &account.resource)))
            .map(|change| Milli::from(change.debit(&account.limit).max(0)))
            .sum()
    }
}

/// A lease whose end fails does not tell which of its calls of `consume` were refused.
fn is_adjustment_known(operation: &Operation) -> bool {
    let mut calls = operation.acquire().into_iter().flat_map(|all| &all.within);
    operation.outcome.is_admitted()
        || !calls.any(|call| matches!(call.method, LeaseMethod::Consume))
}
