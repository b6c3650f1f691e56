//! A rate limit's new shards start full.
//!
//! Source: ADR-133.
//! Bound: half the capacity for each doubling under load, until it is spent or the limit changes.

use crate::model::terms::Milli;

/// A shard is split once it has used this much of its 1,000 writes a second.
const BUSY_WRITES: usize = 800;

/// Only a bucket that was short of write capacity is entitled to more shards.
pub fn is_under_load(is_heated: bool, writes: usize) -> bool {
    is_heated || writes >= BUSY_WRITES
}

/// What one doubling adds.
pub fn burst(capacity: Milli) -> Milli {
    capacity / 2
}

#[cfg(test)]
mod tests {
    use crate::model::tests::story::*;

    test_bound!(Rate, |past| ten().admit(10).split(true).admit(5 + past));

    #[test]
    fn shards_that_no_load_called_for_bring_no_burst() {
        let story = ten().admit(10).split(false);
        assert_eq!(story.admit(5).breaches(), [(Rate, 5)]);
    }

    #[test]
    fn a_cut_ends_the_burst() {
        let cut = || ten().admit(1).split(true).set(entity(), rate(4));
        let admitting = |times| cut().by("fresh", "0.17.0", 0).admit(times).breaches();
        assert_eq!([admitting(4), admitting(5)], [vec![], vec![(Rate, 1)]]);
    }
}
