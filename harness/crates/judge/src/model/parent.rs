//! A cascading acquire debits its parent by what it kept, and no acquire debits anyone else.
//!
//! No caller sees a parent's balance, so this reads the counter of consumption that its request moved.

use std::collections::BTreeMap;

use super::Model;
use super::allowances::Allowance;
use super::ids::{AccountId, BucketId};
use super::lease::change_at_end;
use super::request::{Enforcement, Request};
use super::terms::{Milli, TOKEN};
use domain::action::Path;
use scenario::invariants::Invariant;

impl Model<'_> {
    pub(super) fn check_parent(&mut self, request: &mut Request, is_admitted: bool) {
        let (mut taken, acquire) = (self.taken_from_others(request), request.acquire);
        let child = self
            .buckets
            .bucket(&BucketId::new(&acquire.entity, &acquire.resource));
        let obeys_a_seeded_stamp = child.is_hand_edited && acquire.path == Path::Fast;
        let is_excused = obeys_a_seeded_stamp || request.overlap.has_a_change();
        let is_judged = !is_excused && request.disturbance != Some(Allowance::Fault);
        // A refund that comes after its period has ended is dropped.
        let may_be_late = acquire.held_for.is_some() || request.disturbance.is_some();
        let mut wrong = Vec::new();
        for debit in &mut request.debits {
            let account = &debit.account;
            let Some(amount) = debit.amount.filter(|_| account.entity != acquire.entity) else {
                continue;
            };
            let actual = taken.remove(account).unwrap_or(0);
            let kept = Milli::from(is_admitted) * (amount + change_at_end(acquire, debit));
            let is_right =
                actual == kept || may_be_late && is_admitted && (kept..=amount).contains(&actual);
            if (is_judged || is_excused) && debit.is_sure() && !is_right {
                let what = format!("the parent's {account}, where {} was due", kept / TOKEN);
                wrong.push((account.clone(), debit.at, actual, what));
                debit.enforcement = Enforcement::Uncertain(Allowance::OldClient);
            }
        }
        let owners = request.possible_owners();
        taken.retain(|account, actual| *actual != 0 && !owners.contains(account.entity.as_str()));
        for (account, actual) in taken {
            let at = (self.now_on(&account.bucket())).skewed(request.operation.skew_ms);
            let what = format!("{account}, to which it does not cascade");
            wrong.push((account, at, actual, what));
        }
        for (account, at, actual, _) in &wrong {
            // What was really taken is not held against later callers.
            let (config, now) = (&self.configs.current, self.now());
            (self.buckets.opened(&account.bucket(), config, &now)).maybe_touch(at);
            if let Some(account) = self.buckets.kept(account) {
                account.debit(*actual.max(&0), at, Some(Allowance::OldClient));
            }
        }
        if let Some((account, _, actual, what)) = wrong.into_iter().next().filter(|_| is_judged) {
            let (child, tokens) = (&acquire.entity, actual / TOKEN);
            let what = format!("acquired for {child} and took {tokens} from {what}");
            self.report(request.id, Invariant::Cascade, &what).account = Some(account);
        }
    }

    /// What the whole call took from each account of any other entity.
    fn taken_from_others(&self, request: &Request) -> BTreeMap<AccountId, Milli> {
        let mut taken = BTreeMap::new();
        for change in self.history.changes(request.id) {
            if let Some((owner, resource)) = change.bucket()
                && owner != request.acquire.entity
                && !request.is_beside(resource)
            {
                for limit in request.acquire.consume.keys() {
                    let account = BucketId::new(owner, resource).account(limit);
                    *taken.entry(account).or_default() += Milli::from(change.debit(limit));
                }
            }
        }
        taken
    }
}
