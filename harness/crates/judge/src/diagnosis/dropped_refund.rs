//! A lease that adds a session quota to a bucket cannot give any of it back.

use super::prelude::*;

pub fn find(write: &Write) -> Option<Blame> {
    let acquire = write.author.acquire()?;
    let refund = match acquire.rollback {
        true => write.debit(),
        false => -i64::from(*acquire.adjust.get(&write.limit.name)?) * MILLI,
    };
    let is_added = write.change.before.is_some() && write.before.is_none() && write.after.is_some();
    let tokens = in_tokens(refund);
    let how = format!("added the quota to the bucket, and its refund of {tokens} was dropped");
    (is_added && write.limit.is_quota() && refund > 0)
        .then(|| write.blame(Cause::DroppedRefund, how).removing(refund))
}
