//! A limit that is put back, or given another kind of reset, keeps its old balance or starts full.
//!
//! Source: ADR-114 (one balance for each name); ADR-137.
//! Bound: from its debt to its capacity, at any point of a period, once.

use crate::model::moment::{Between, Moment};
use crate::model::terms::{InForce, Milli};
use domain::table::config::Limit;

pub fn applies(old: &Limit, new: &Limit) -> bool {
    old.reset_after.is_some() != new.reset_after.is_some()
        || old.reset_schedule != new.reset_schedule
}

pub fn balance(limit: &Limit, debt: Milli, at: &Moment) -> [Milli; 2] {
    [-debt, InForce::at(limit, at.clock_ms()).capacity]
}

/// When the window of a session quota can have opened.
pub fn window(limit: &Limit, at: &Moment) -> Option<Between<i64>> {
    let window_ms = limit.terms().window_ms?;
    Some(Between::new(at.clock_ms() - window_ms, at.clock_ms()))
}

#[cfg(test)]
mod tests {
    use crate::model::tests::story::*;

    test_bound!(Quota, |past| {
        let story = ten().admit(10).set(entity(), session(5));
        story.wait(HOUR + 2 * MINUTE).admit(5 + past)
    });
}
