//! A quota's shard that a client before 0.15 filled has no record of its grant (ADR-145).

use super::scene::Write;
use super::{Effect, Lead};
use scenario::invariants::Cause;

pub fn find(write: &Write) -> Option<(Lead, Effect)> {
    let ([Some(_), Some(after)], [old_count, count]) = (write.balances(), write.shard_counts())
    else {
        return None;
    };
    let provenance = write.trail.provenance(&write.change.key);
    let (cause, culprit, what) = match provenance.old_reset {
        Some(culprit) => (Cause::UnrecordedReset, culprit, "reset"),
        None if after.records_grant => return None,
        None => (Cause::UnrecordedGrant, provenance.old_writer?, "left"),
    };
    let uncovered = after.terms.capacity / old_count - after.terms.capacity / count;
    let how = format!(
        "{what} a shard with no record of its grant, so a split granted part of its share again"
    );
    (write.limit.is_quota() && count > old_count)
        .then(|| (Lead::new(cause, culprit, how), Effect::Added(uncovered)))
}
