//! A quota's shard that a client before 0.15 filled has no record of its grant (ADR-145).

use super::prelude::*;

pub fn find(write: &Write) -> Option<Blame> {
    let (after, [old_count, count]) = (write.before.and(write.after)?, write.shard_counts());
    let (cause, culprit, what) = match write.provenance().old_reset {
        Some(culprit) => (Cause::UnrecordedReset, culprit, "reset"),
        None if after.records_grant => return None,
        None => (
            Cause::UnrecordedGrant,
            write.provenance().old_writer?,
            "left",
        ),
    };
    let uncovered = after.terms.capacity / old_count - after.terms.capacity / count;
    let how = format!(
        "{what} a shard with no record of its grant, so a split granted part of its share again"
    );
    (write.limit.is_quota() && count > old_count)
        .then(|| Blame::new(cause, culprit, how).adding(uncovered))
}
