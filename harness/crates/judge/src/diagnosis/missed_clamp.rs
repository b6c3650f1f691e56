//! The one slow pass that follows a cut is taken by a writer that does not cut that limit's balance.

use super::scene::Write;
use super::{Effect, Lead};
use domain::table::bucket::{Bucket, in_tokens};
use scenario::invariants::Cause;

pub fn find(write: &Write) -> Option<(Lead, Effect)> {
    let items = [&write.change.before, &write.change.after];
    let [was_due, is_due] =
        items.map(|item| item.as_deref().and_then(|own| Bucket(own).valid_until_ms()) == Some(0));
    let after = write.balances()[1]?;
    let above = after.tokens - after.topped_up - after.terms.capacity / write.shard_counts()[1];
    let how = format!(
        "reopened the fast path after a cut, and left {} above the new limit",
        in_tokens(above)
    );
    (was_due && !is_due && above > 0 && write.minted() == 0)
        .then(|| (write.lead(Cause::MissedClamp, how), Effect::Added(above)))
}
