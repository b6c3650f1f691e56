//! Resets and top-ups (ADR-149).

use super::Model;
use super::allowances::Allowance;
use super::allowances::shard_draw::Grain;
use super::command::Credit;
use super::ids::BucketId;
use super::terms::{Milli, TOKEN};

impl Model<'_> {
    /// With a doubt, it may not have landed.
    pub(super) fn credit(
        &mut self,
        id: usize,
        bucket: &BucketId,
        credit: &Credit,
        doubt: Option<Allowance>,
    ) {
        let operation = self.operation(id);
        self.open_accounts(bucket);
        let at = self.now_on(bucket).skewed(operation.skew_ms);
        let bucket = self.bucket(bucket);
        bucket.note_credit(&operation.role, at.now_ms);
        bucket.maybe_touch(&at);
        for (name, account) in &mut bucket.accounts {
            // It acts only on limits that config holds.
            let doubt = doubt.or(account.limit().is_none().then_some(Allowance::Overlap));
            match credit {
                Credit::Reset(Some(names)) if !names.contains(name) => {}
                Credit::Reset(_) => account.each().for_each(|states| states.reset(doubt, &at)),
                Credit::TopUp(amounts) if !amounts.contains_key(name) => {}
                Credit::TopUp(amounts) => {
                    let amount = Milli::from(amounts[name]) * TOKEN;
                    account.grain = Grain::ANY;
                    for states in account.each() {
                        states.write(&at, doubt, |balance| balance.top_up(amount, &at));
                    }
                }
            }
            account.adjust(&at, |balance| balance.lose_an_instant(&at));
        }
    }
}
