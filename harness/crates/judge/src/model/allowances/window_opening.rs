//! A request that does not name a session quota may open its window.
//!
//! Source: `guide/session-quotas.md`.
//! Bound: the window begins during one of those requests, and not before the last one has ended.

use crate::model::moment::{Between, Moment};
use domain::table::config::Limit;

/// When a period that a call opens can begin.
pub fn start(last_end: Option<Between<i64>>, at: &Moment) -> Between<i64> {
    let first_ms = at.first_clock_ms();
    let earliest = last_end.map_or(first_ms, |end| end.earliest.max(first_ms));
    Between::new(earliest, at.clock_ms())
}

/// The aggregator credits refill and applies resets, but opens no window.
pub fn needs_a_client(limit: &Limit) -> bool {
    limit.reset_after.is_some()
}

#[cfg(test)]
mod tests {
    use crate::model::tests::story::*;

    test_bound!(Quota, |past| {
        let story = Story::of(entity(), session_and_rate());
        let story = story.with(json!({"consume": {"y": 1}})).admit(1);
        let story = story.with(json!({})).wait(30 * MINUTE).admit(10);
        story.wait(30 * MINUTE - past).admit(1)
    });
}
