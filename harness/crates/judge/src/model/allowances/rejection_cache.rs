//! A process refuses from memory after another has changed the balance.
//!
//! Source: ADR-147.
//! Bound: its `rejection_cache_ttl`, for a call that sent no request about a bucket.

use std::collections::BTreeMap;

use domain::history::History;
use domain::release::Capability;

const DEFAULT_TTL_MS: i64 = 1000;

/// When each role last changed a bucket in some way.
pub type Changes = BTreeMap<String, i64>;

/// Whether a call that has ended can have been refused without knowing of one of the changes.
pub fn may_hide(changes: &Changes, history: &History, id: usize, ttl: Option<u32>) -> bool {
    let call = &history.operations[id];
    let ttl_ms = ttl.map_or(DEFAULT_TTL_MS, |seconds| i64::from(seconds) * 1000);
    let is_unseen =
        |(role, ms): (&String, &i64)| *role != call.role && call.ended_ms - ms <= ttl_ms;
    let mut requests = history.exchanges(id);
    ttl_ms > 0
        && !call.lacks(Capability::RejectionCache)
        && !requests.any(|request| request.traits.contains(&"bucket"))
        && changes.iter().any(is_unseen)
}

#[cfg(test)]
mod tests {
    use crate::model::tests::story::*;

    test_bound!(TooFew, |past| {
        let story = ten().admit(10).on_alice("reset_bucket", json!({}));
        let mut story = story.wait(SECOND + past);
        let id = story.begin_acquire(1);
        story.end(id, limited(0))
    });

    mod after_a_reset_by_another_clock {
        use super::*;

        test_bound!(TooFew, |past| {
            let story = Story::of(entity(), session(10)).admit(10).wait(HOUR);
            let story = story.admit(1).wait(SECOND + past);
            let mut story = story.by("behind", "0.17.0", -2 * SECOND);
            let id = story.begin_acquire(1);
            story.end(id, limited(0))
        });
    }
}
