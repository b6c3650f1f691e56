//! How a lease ends: with an adjustment, a rollback, or nothing more.

use super::Model;
use super::account::Account;
use super::acquire::{Duty, Request, Stake, amounts, may_change_a_balance};
use super::allowance::Allowance;
use super::balance::{Balance, Moment};
use super::terms::{Milli, TOKEN};
use domain::action::Acquire;
use domain::history::{Entry, Operation};
use domain::steps::lease::LeaseMethod;

#[derive(Default)]
pub struct Lease {
    /// Each stake that the lease's end changes, and by how much. A refund is negative.
    changes: Vec<(Stake, Milli)>,
    /// Where in the log its end began.
    release: Option<usize>,
}

/// What the end of a lease adds to the consumption of one limit.
pub fn change_at_end(acquire: &Acquire, stake: &Stake) -> Milli {
    let adjustment = acquire.adjust.get(&stake.account.limit).copied();
    match stake.amount {
        None => 0,
        Some(amount) if acquire.rollback => -amount,
        Some(_) => Milli::from(adjustment.unwrap_or(0)) * TOKEN,
    }
}

impl Model<'_> {
    pub(super) fn open_lease(&mut self, request: Request) {
        let changes = request.stakes.into_iter().map(|stake| {
            let change = change_at_end(request.acquire, &stake);
            (stake, change)
        });
        let changes =
            changes.filter(|(stake, change)| *change != 0 && stake.duty != Duty::Bypassed);
        self.leases
            .entry(request.id)
            .or_default()
            .changes
            .extend(changes);
    }

    /// From its first request on, the change may have landed.
    pub(super) fn begin_release(&mut self, id: usize) {
        let Some(lease) = self.leases.get_mut(&id).filter(|own| own.release.is_none()) else {
            return;
        };
        lease.release = Some(self.position);
        let changes = lease.changes.clone();
        self.active.insert(id);
        let times = 1 + self.lost_replies(id);
        for (stake, change) in changes {
            let at = self.moment_of_release(&stake);
            if change > 0 {
                self.maybe_charge(&stake, change * times, &at);
            }
            // The work is done, so an adjustment that fails is not rolled back (zae-limiter #682).
            let change = match is_adjustment_known(self.operation(id)) {
                true if change > 0 => continue,
                true => change,
                false => -amounts(self.operation(id), &stake.account.limit).sum::<Milli>(),
            };
            let never_taken = if is_debited(&stake) {
                0
            } else {
                stake.amount.unwrap_or(0)
            };
            let refund = (-change * times - never_taken).max(0);
            let role = self.operation(id).role.clone();
            self.bucket(&stake.account.bucket()).credited = Some((at.now_ms, role));
            for states in self
                .account(&stake.account)
                .into_iter()
                .flat_map(Account::each)
            {
                let is_quota = states.limit.is_quota();
                states.adjust(&at, |balance| {
                    // A refund belongs to the period of its debit (zae-limiter #721).
                    if !is_quota || balance.period.began.earliest <= stake.at.position {
                        balance.raise(refund);
                    }
                });
            }
        }
    }

    fn maybe_charge(&mut self, stake: &Stake, amount: Milli, at: &Moment) {
        let Some(account) = self.account(&stake.account) else {
            return;
        };
        account.debt += amount;
        for states in account.each() {
            states.maybe_write(at, Allowance::WindowOpening, |b| b.lower(amount, at));
        }
    }

    /// Once the caller is back, and met no fault, the change has landed. After a fault, a debit that was written stays.
    pub(super) fn end_release(&mut self, id: usize) {
        let Some(Lease { changes, release }) = self.leases.remove(&id) else {
            return;
        };
        let release = release.unwrap_or(self.position);
        if self
            .rivals(id, release)
            .into_iter()
            .any(may_change_a_balance)
        {
            return;
        }
        let is_whole = self.operation(id).outcome.is_admitted() && !self.history.is_disturbed(id);
        for (stake, change) in changes.iter().filter(|(stake, _)| is_debited(stake)) {
            let change = match is_whole {
                true => *change,
                false => self.debited_since(id, release, stake).min(*change).max(0),
            };
            if change == 0 {
                continue;
            }
            let at = self.moment_of_release(stake);
            // A shard's room for a refund is known only if nothing has happened since the debit.
            let is_undisturbed = stake.at.is_calm && self.rivals(id, stake.at.position).is_empty();
            let has_room = at.shards == 1 || is_undisturbed && at.now_ms == stake.at.now_ms;
            for states in self
                .account(&stake.account)
                .into_iter()
                .flat_map(Account::each)
            {
                let is_quota = states.limit.is_quota();
                let is_same_period = |balance: &Balance| {
                    let turned = balance.period.began.latest;
                    turned <= stake.at.position
                        && (stake.at.is_telling() || !balance.period.may_serve_previous(&stake.at))
                };
                states.adjust(&at, |balance| match change {
                    _ if is_quota && !is_same_period(balance) => {}
                    debit @ 1.. => balance.charge(debit, &at),
                    refund if has_room => balance.refund(-refund, stake.amount.unwrap_or(0), &at),
                    _ => drop(balance.doubts.insert(Allowance::ShardDraw)),
                });
            }
            let is_recent = |account: &mut Account| account.period_began() <= stake.at.position;
            if change < 0 && self.account(&stake.account).is_some_and(is_recent) {
                self.books.refund(id, &stake.account, -change);
            }
        }
    }

    fn debited_since(&self, id: usize, position: usize, stake: &Stake) -> Milli {
        let account = &stake.account;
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

    fn moment_of_release(&mut self, stake: &Stake) -> Moment {
        let shards = self.bucket(&stake.account.bucket()).shards;
        Moment {
            skew_ms: stake.at.skew_ms,
            ..self.now(shards)
        }
    }
}

/// A lease whose end fails does not tell which of its calls of `consume` were refused.
fn is_adjustment_known(operation: &Operation) -> bool {
    let mut calls = operation
        .acquire()
        .into_iter()
        .flat_map(|whole| &whole.within);
    operation.outcome.is_admitted()
        || !calls.any(|call| matches!(call.method, LeaseMethod::Consume))
}

fn is_debited(stake: &Stake) -> bool {
    matches!(stake.duty, Duty::Enforced | Duty::Soft)
}
