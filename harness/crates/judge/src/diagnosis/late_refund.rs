//! A refund lands after the balance that it was taken from has come back (zae-limiter #721).

use super::scene::Write;
use super::{Effect, Lead};
use domain::table::bucket::in_tokens;
use scenario::invariants::Cause;

pub fn find(write: &Write) -> Option<(Lead, Effect)> {
    let [Some(before), Some(after)] = write.balances() else {
        return None;
    };
    let refund = (-write.change.debit(&write.limit.name)).min(after.tokens - before.tokens);
    let own = write.history.changes(write.exchange.operation);
    let debit = own
        .filter(|own| own.key == write.change.key)
        .find(|own| own.debit(&write.limit.name) > 0)?;
    let ([_, debited], [_, then_ms], [now_ms, _]) = (
        debit.balances(&write.limit.name),
        debit.refill_times_ms(),
        write.change.refill_times_ms(),
    );
    let has_come_back = match write.limit.is_quota() {
        true => {
            debited?.applied_window_ms != before.applied_window_ms
                || write.has_edge_between(then_ms, now_ms)
                || after.tokens > after.terms.capacity
        }
        false => after.tokens > after.terms.capacity / write.shard_counts()[1] || then_ms != now_ms,
    };
    let how = format!(
        "gave back {} after the balance had been restored",
        in_tokens(refund)
    );
    (refund > 0 && has_come_back)
        .then(|| (write.lead(Cause::LateRefund, how), Effect::Added(refund)))
}
