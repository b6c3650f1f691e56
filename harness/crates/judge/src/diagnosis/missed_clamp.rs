//! The one slow pass that follows a cut is taken by a writer that does not cut that limit's balance.

use super::prelude::*;

pub fn find(write: &Write) -> Option<Blame> {
    let is_closed = |shard: Option<Bucket>| shard.and_then(Bucket::valid_until_ms) == Some(0);
    let [was_closed, is_closed] = write.shards().map(is_closed);
    let above = write.above_its_share()? - write.after?.topped_up;
    let tokens = in_tokens(above);
    let how = format!("reopened the fast path after a cut, and left {tokens} above the new limit");
    (was_closed && !is_closed && above > 0 && write.minted() == 0)
        .then(|| write.blame(Cause::MissedClamp, how).adding(above))
}
