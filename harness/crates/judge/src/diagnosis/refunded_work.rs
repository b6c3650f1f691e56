//! A lease whose adjustment cannot be written is rolled back (zae-limiter #682).

use super::prelude::*;

pub fn find(write: &Write) -> Option<Blame> {
    let (acquire, refund) = (write.author.acquire()?, -write.debit());
    let has_failed_at_its_end =
        write.history.was_admitted(write.exchange.operation) && !write.author.outcome.is_admitted();
    let is_whole = refund == i64::from(*acquire.consume.get(&write.limit.name)?) * MILLI;
    let tokens = in_tokens(refund);
    let how = format!("could not write its adjustment, and gave back all {tokens} of its lease");
    (has_failed_at_its_end && refund > 0 && is_whole && !acquire.rollback)
        .then(|| write.blame(Cause::RefundedWork, how).adding(refund))
}
