//! The fast path spends the stored balance, and the refill that is due is credited afterwards.
//!
//! Source: ADR-115; `performance.md`, speculative writes.
//! Bound: one capacity more than the stored balance, which is at most a capacity itself.

use crate::model::terms::{Milli, UNBOUNDED};

#[derive(Debug, Clone, Copy, Default)]
pub struct FastPath {
    /// The most that it can spend before refill is credited.
    pub stored: Milli,
    /// Refill that the balance had no room for. It is still uncredited, so it can absorb a debt.
    pub overflow: Milli,
}

impl FastPath {
    /// How far above its capacity the balance can be.
    pub fn headroom(self) -> Milli {
        self.stored.max(0)
    }

    /// A slow pass may have stored this balance.
    pub fn credit(&mut self, balance: Milli, capacity: Milli) {
        self.stored = self.stored.max(balance.min(capacity));
    }

    pub fn refund(&mut self, amount: Milli, capacity: Milli) {
        self.stored = (self.stored + amount).min(capacity);
    }

    pub fn spill(&mut self, refill: Milli) {
        self.overflow = (self.overflow + refill).min(UNBOUNDED);
    }

    /// The balance is below its capacity, so no refill has been spilt.
    pub fn narrow_to(&mut self, balance: Milli) {
        (self.stored, self.overflow) = (self.stored.min(balance), 0);
    }

    pub fn cover(&mut self, other: Self) {
        self.stored = self.stored.max(other.stored);
        self.overflow = self.overflow.max(other.overflow);
    }
}

#[cfg(test)]
mod tests {
    use crate::model::tests::story::*;

    test_bound!(Rate, |past| ten().admit(1).wait(HOUR).admit(19 + past));

    #[test]
    fn refill_from_before_an_expired_override_still_absorbs_a_debt() {
        let story = ten().with(json!({"limits": rate(20)})).admit(1);
        let story = story.with(json!({})).admit(1).wait(HOUR).sweep();
        let mut story = story.with(json!({"adjust": {"x": 9}}));
        let lease = story.begin_acquire(1);
        story.enter_lease(lease);
        let story = story.set(entity(), rate(4)).end(lease, admitted());
        let story = story.with(json!({})).by("fresh", "0.17.0", 0);
        assert_eq!(story.admit(5).breaches(), [(Rate, 1)]);
    }
}
