//! A refund lands after the balance that it was taken from has come back (zae-limiter #721).

use super::prelude::*;

pub fn find(write: &Write) -> Option<Blame> {
    let (name, before, after) = (&write.limit.name, write.before?, write.after?);
    let refund = (-write.debit()).min(after.tokens - before.tokens);
    let mut changes = write.history.changes(write.exchange.operation);
    let debit = changes.find(|change| change.key == write.change.key && change.debit(name) > 0)?;
    let ([_, then_ms], [now_ms, _]) = (debit.refill_times_ms(), write.change.refill_times_ms());
    let has_come_back = match write.limit.is_quota() {
        true => {
            debit.balances(name)[1]?.applied_window_ms != before.applied_window_ms
                || has_reset_between(write.limit, then_ms, now_ms)
                || after.tokens > after.terms.capacity
        }
        false => write.above_its_share()? > 0 || then_ms != now_ms,
    };
    let tokens = in_tokens(refund);
    let how = format!("gave back {tokens} after the balance had been restored");
    (refund > 0 && has_come_back).then(|| write.blame(Cause::LateRefund, how).adding(refund))
}
