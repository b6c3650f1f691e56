//! A call takes effect at any instant between its beginning and its end.
//!
//! Source: `guide/session-quotas.md`, clocks.
//! Bound: the refill of that time, and any period that the call overlaps.

use crate::model::moment::{Between, Moment};
use crate::model::terms::{Milli, Rate};

/// How much refill a debit can have missed or made room for. It is no more than the `amount` at stake.
pub fn drift(rate: Rate, amount: Milli, at: &Moment) -> Milli {
    rate.at_most(at.took_ms()).min(amount)
}

pub fn may_fall_after(end: Between<i64>, at: &Moment) -> bool {
    at.clock_ms() >= end.earliest
}

pub fn may_fall_before(end: Between<i64>, at: &Moment) -> bool {
    at.first_clock_ms() < end.latest
}

#[cfg(test)]
mod tests {
    use crate::model::tests::story::*;

    test_bound!(Quota, |past| {
        let mut story = Story::of(entity(), session(10));
        let id = story.begin_acquire(10);
        let story = story.wait(5 * SECOND).end(id, admitted());
        story.wait(HOUR - 5 * SECOND - past).admit(1)
    });
}
