//! The fast path obeys a bucket's soft and bypass stamps, so a bucket that missed a change keeps its old meaning.
//!
//! Source: ADR-151.
//! Bound: it enforces a waived limit until a slow pass, and waives an enforced one for 60 s after a read that can have missed the change.

use crate::model::moment::Moment;

const STAMP_TTL_MS: i64 = 60_000;

#[derive(Debug, Clone, Copy, Default)]
pub struct Stamp {
    pub may_be_missing: bool,
    may_stay_until_ms: Option<i64>,
}

impl Stamp {
    /// Config waived the limit or not, before and after a change that a setter need not have brought to every shard, or that an acquire need not have read.
    pub fn note_change(&mut self, is_waived: [bool; 2], now_ms: i64) {
        match is_waived {
            [true, false] => self.may_stay_until_ms = Some(now_ms + STAMP_TTL_MS),
            [false, true] => self.may_be_missing = true,
            _ => {}
        }
    }

    /// Whether a caller that enforces the limit can find it waived.
    pub fn may_waive(self, at: &Moment) -> bool {
        Some(at.began_ms + at.skew_ms.min(0)) <= self.may_stay_until_ms
    }

    /// Whether a caller that waives the limit can find it enforced. Its slow pass then writes the stamp.
    pub fn may_enforce(&mut self, at: &Moment) -> bool {
        let may_be_missing = self.may_be_missing;
        self.may_be_missing &= !(at.is_slow_path && at.is_telling());
        may_be_missing
    }
}

#[cfg(test)]
mod tests {
    use crate::model::tests::story::*;

    test_bound!(TooFew, |past| {
        let story = Story::of(entity(), json!({"x": {"capacity": 1, "soft": true}}));
        let story = story.by("old", "0.16.0", 0).admit(1).by("app", "0.17.0", 0);
        let story = story.with(json!({"path": "slow"})).admit(past);
        story.with(json!({})).refuse(1)
    });

    mod from_a_stale_read {
        use super::*;
        use domain::script::Injection::StaleRead;

        test_bound!(Rate, |past| {
            let soft = json!({"x": {"capacity": 1, "soft": true}});
            let story = Story::of(entity(), soft).set(entity(), rate(1));
            let mut story = story.by("ahead", "0.17.0", SECOND);
            let id = story.begin_acquire(1);
            story.send(id, Some(StaleRead), Vec::new());
            let story = story.end(id, admitted()).wait(MINUTE + SECOND + past);
            story.by("fresh", "0.17.0", 0).admit(3)
        });
    }
}
