//! A cascading acquire debits its parent by what it kept, and no acquire debits anyone else.
//!
//! No caller sees a parent's balance, so this reads the counter of consumption that its request moved.

use std::collections::BTreeMap;

use super::acquire::{Duty, Request, Stake};
use super::allowance::Allowance;
use super::bucket::BucketId;
use super::lease::change_at_end;
use super::terms::{Milli, TOKEN};
use super::{AccountId, Model};
use domain::action::Path;
use scenario::invariants::Invariant;

impl Model<'_> {
    pub(super) fn check_parent(&mut self, request: &mut Request, is_admitted: bool) {
        let mut debits = self.debits_of_others(request);
        let own = BucketId::new(&request.acquire.entity, &request.acquire.resource);
        let obeys_a_seeded_stamp =
            self.bucket(&own).is_hand_edited && request.acquire.path == Path::Fast;
        let meets_a_change = request.meets_a_change();
        let is_judged = request.disturbance != Some(Allowance::Fault)
            && !meets_a_change
            && !obeys_a_seeded_stamp;
        let mut wrong = Vec::new();
        for stake in &mut request.stakes {
            let Some(amount) = stake
                .amount
                .filter(|_| stake.account.entity != request.acquire.entity)
            else {
                continue;
            };
            let debit = debits.remove(&stake.account).unwrap_or(0);
            let kept = if is_admitted {
                amount + change_at_end(request.acquire, stake)
            } else {
                0
            };
            // A refund that comes after its period has ended is dropped.
            let may_be_late = request.acquire.held_for.is_some() || request.disturbance.is_some();
            let is_right =
                debit == kept || may_be_late && is_admitted && kept < debit && debit <= amount;
            let is_due = matches!(stake.duty, Duty::Enforced | Duty::Soft);
            if (is_judged || obeys_a_seeded_stamp || meets_a_change) && is_due && !is_right {
                let what = format!(
                    "took {} from the parent's {}, where {} was due",
                    debit / TOKEN,
                    stake.account,
                    kept / TOKEN
                );
                wrong.push((stake.clone(), debit, what));
                stake.duty = Duty::Uncertain(Allowance::OldClient);
            }
        }
        let is_owner = |entity: &str| {
            let views = request.views.uncached.iter();
            views
                .flat_map(|config| request.owners(config))
                .any(|owner| owner == entity)
        };
        let strays = debits
            .into_iter()
            .filter(|(account, debit)| *debit != 0 && !is_owner(&account.entity));
        for (account, debit) in strays {
            let shards = self.bucket(&account.bucket()).shards;
            let what = format!(
                "took {} from {account}, to which it does not cascade",
                debit / TOKEN
            );
            let stake = Stake {
                account,
                amount: Some(debit),
                duty: Duty::Uncertain(Allowance::OldClient),
                at: super::Moment {
                    skew_ms: request.operation.skew_ms,
                    ..self.now(shards)
                },
            };
            wrong.push((stake, debit, what));
        }
        for (stake, debit, _) in &wrong {
            // What was really taken is not held against later callers.
            self.note_stray_debit(stake, *debit);
        }
        if let Some((stake, _, what)) = wrong.into_iter().next().filter(|_| is_judged) {
            let what = format!("acquired for {} and {what}", request.acquire.entity);
            self.report(request.id, Invariant::Cascade, &what).account = Some(stake.account);
        }
    }

    fn note_stray_debit(&mut self, stake: &Stake, debit: Milli) {
        self.open_accounts(&stake.account.bucket());
        self.bucket(&stake.account.bucket()).maybe_touch(&stake.at);
        self.maybe_debit(stake, debit.max(0), Allowance::OldClient);
    }

    /// What the whole call took from each account of any other entity.
    fn debits_of_others(&self, request: &Request) -> BTreeMap<AccountId, Milli> {
        let mut debits = BTreeMap::new();
        for change in self.history.changes(request.id) {
            let other = change.bucket().filter(|(owner, resource)| {
                *owner != request.acquire.entity && !request.is_beside(resource)
            });
            let Some((owner, resource)) = other else {
                continue;
            };
            for limit in request.acquire.consume.keys() {
                let account = BucketId::new(owner, resource).account(limit);
                *debits.entry(account).or_default() += Milli::from(change.debit(limit));
            }
        }
        debits
    }
}
