//! A lease whose adjustment cannot be written is rolled back (zae-limiter #682).

use super::scene::Write;
use super::{Effect, Lead};
use domain::table::bucket::{MILLI, in_tokens};
use scenario::invariants::Cause;

pub fn find(write: &Write) -> Option<(Lead, Effect)> {
    let (name, author) = (&write.limit.name, write.author());
    let (acquire, refund) = (author.acquire()?, -write.change.debit(name));
    let has_failed_at_its_end =
        write.history.was_admitted(write.exchange.operation) && !author.outcome.is_admitted();
    let is_whole = refund > 0 && refund == i64::from(*acquire.consume.get(name)?) * MILLI;
    let how = format!(
        "could not write its adjustment, and gave back all {} of its lease",
        in_tokens(refund)
    );
    (has_failed_at_its_end && is_whole && !acquire.rollback)
        .then(|| (write.lead(Cause::RefundedWork, how), Effect::Added(refund)))
}
