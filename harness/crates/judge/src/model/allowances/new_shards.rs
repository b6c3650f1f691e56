//! A rate limit's new shards start full.
//!
//! Source: ADR-133.
//! Bound: half the capacity for each doubling under load, until it is spent or the limit changes. A request that the limit
//! has no room for splits nothing (zae-limiter #480).

use crate::model::terms::Milli;

/// A shard is split once it has used this much of its 1,000 writes a second.
const BUSY_WRITES: usize = 800;

/// Only a bucket that was short of write capacity is entitled to more shards.
pub fn is_under_load(is_heated: bool, writes: usize) -> bool {
    is_heated || writes >= BUSY_WRITES
}

/// What one doubling adds.
pub fn burst(capacity: Milli, is_by_a_refused_request: bool) -> Milli {
    match is_by_a_refused_request {
        true => 0,
        false => capacity / 2,
    }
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
    fn a_request_that_does_not_fit_gains_nothing_by_splitting() {
        let splitting = |spent, consume| {
            let heat = shard(json!({"shard_count": 1}));
            let story = ten()
                .admit(spent)
                .act(Intent::Heat, heat, returned(Value::Null));
            let mut story = story.with(json!({"consume": consume}));
            let id = story.begin_acquire(1);
            story.send(id, None, shard(json!({"shard_count": 2})));
            story.end(id, admitted()).admit(3).breaches()
        };
        assert_eq!(splitting(9, json!({"x": 1})), []);
        assert_eq!(splitting(10, json!({"x": 1})), [(Rate, 4)]);
        // Only a slow pass can judge a limit that the bucket lacks, and the split comes first.
        assert_eq!(splitting(10, json!({"x": 1, "new": 1})), []);
    }

    #[test]
    fn a_cut_ends_the_burst() {
        let cut = || ten().admit(1).split(true).set(entity(), rate(4));
        let admitting = |times| cut().by("fresh", "0.17.0", 0).admit(times).breaches();
        assert_eq!([admitting(4), admitting(5)], [vec![], vec![(Rate, 1)]]);
    }
}
