//! Resets and top-ups (ADR-149).

use super::Model;
use super::account::Account;
use super::admin::{Call, has_succeeded};
use super::allowance::Allowance;
use super::balance::Moment;
use super::bucket::BucketId;
use super::command::{Command, Credit};
use super::states::States;
use super::terms::{Milli, TOKEN};
use domain::release::Release;

impl Model<'_> {
    pub(super) fn begin_credit(&mut self, id: usize, call: &Call) {
        let is_certain = self.is_certain(id, call);
        if !is_certain || has_succeeded(self.operation(id)) {
            self.credit(id, call, is_certain);
        }
    }

    /// Among other calls it can land at either end of its span.
    pub(super) fn end_credit(&mut self, id: usize, call: &Call) {
        if self.history.overlapping(id).next().is_some() {
            self.credit(id, call, false);
        }
    }

    fn is_certain(&self, id: usize, call: &Call) -> bool {
        call.is_alone && self.history.overlapping(id).next().is_none()
    }

    fn credit(&mut self, id: usize, call: &Call, is_certain: bool) {
        let Some(Command::Credit {
            entity,
            resource,
            credit,
        }) = &call.command
        else {
            return;
        };
        let (operation, bucket) = (self.operation(id), BucketId::new(entity, resource));
        self.open_accounts(&bucket);
        let shards = self.bucket(&bucket).shards;
        let at = Moment {
            skew_ms: operation.skew_ms,
            ..self.now(shards)
        };
        let bucket = self.bucket(&bucket);
        bucket.credited = Some((at.now_ms, operation.role.clone()));
        bucket.maybe_touch(&at);
        let why = if call.is_alone {
            Allowance::Overlap
        } else {
            Allowance::Fault
        };
        for (name, account) in &mut bucket.accounts {
            // It acts only on limits that config holds.
            let is_certain = is_certain && account.limit().is_some();
            if matches!(credit, Credit::TopUp(amounts) if amounts.contains_key(name)) {
                account.forget_grain();
            }
            for states in account.each() {
                match credit {
                    Credit::Reset(Some(names)) if !names.contains(name) => {}
                    Credit::Reset(_) => states.reset((!is_certain).then_some(why), &at),
                    Credit::TopUp(amounts) => match amounts
                        .get(name)
                        .map(|own| Milli::from(*own) * TOKEN)
                    {
                        None => {}
                        Some(amount) if is_certain => states.write(&at, |b| b.top_up(amount, &at)),
                        Some(amount) => states.maybe_write(&at, why, |b| b.top_up(amount, &at)),
                    },
                }
                states.adjust(&at, |balance| balance.lose_an_instant(&at));
            }
        }
    }

    /// Gives a bucket an account for each limit that config has for it.
    pub(super) fn open_accounts(&mut self, id: &BucketId) {
        let limits = self
            .configs
            .current
            .limits(Release::NEWEST, &id.entity, &id.resource);
        let at = self.now(1);
        for limit in limits {
            let account = self.bucket(id).accounts.entry(limit.name.clone());
            account.or_insert_with(|| Account::new(States::unused(&limit, &at)));
        }
    }
}
