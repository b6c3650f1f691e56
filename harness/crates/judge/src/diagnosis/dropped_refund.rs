//! A lease that adds a session quota to a bucket cannot give any of it back.

use super::scene::Write;
use super::{Effect, Lead};
use domain::table::bucket::{MILLI, in_tokens};
use scenario::invariants::Cause;

pub fn find(write: &Write) -> Option<(Lead, Effect)> {
    let (name, acquire) = (&write.limit.name, write.author().acquire()?);
    let refund = match acquire.rollback {
        true => write.change.debit(name),
        false => -i64::from(*acquire.adjust.get(name)?) * MILLI,
    };
    let is_added = write.change.before.is_some() && matches!(write.balances(), [None, Some(_)]);
    let how = format!(
        "added the quota to the bucket, and its refund of {} was dropped",
        in_tokens(refund)
    );
    (is_added && write.limit.is_quota() && refund > 0).then(|| {
        (
            write.lead(Cause::DroppedRefund, how),
            Effect::Removed(refund),
        )
    })
}
