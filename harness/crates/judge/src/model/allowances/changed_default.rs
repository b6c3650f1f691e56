//! A bucket keeps the terms of a resource's or the system's earlier limit.
//!
//! Source: ADR-136.
//! Bound: until the first sweep after its TTL, which a caller with cached config can have renewed.

use super::config_cache;
use crate::model::terms::{self, Deadline};
use domain::table::config::Limit;

/// An idle bucket expires after this many times its time to recover.
const TTL_MULTIPLE: i64 = 7;

/// How long a bucket with this limit outlives its last slow pass.
pub fn ttl_ms(limit: &Limit, now_ms: i64) -> i64 {
    terms::recovery_ms(limit, now_ms).saturating_mul(TTL_MULTIPLE)
}

/// When a bucket that has these limits now must be rid of them.
pub fn deadline<'l>(limits: impl Iterator<Item = &'l Limit>, now_ms: i64) -> Deadline {
    let ttl_ms = limits.map(|limit| ttl_ms(limit, now_ms)).max();
    let renewed_ms = now_ms + config_cache::DEFAULT_TTL_MS;
    Deadline::FirstSweepFrom(renewed_ms.saturating_add(ttl_ms.unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use crate::model::tests::story::*;

    test_bound!(Rate, |past| {
        let story = Story::of(resource(), rate(10)).admit(10);
        let story = story.set(resource(), rate(2));
        story.wait(8 * MINUTE - 1 + past).sweep().admit(10)
    });
}
