//! A call that meets a fault may fail, and keep what it took. Each lost reply may repeat a write.
//!
//! Source: `contributing/architecture.md`, independent writes. The repeat follows from ADR-115's ADDs and the SDK's retries.
//! Bound: the call's own amounts, once and once more for each lost reply. Only an outage is left to `on_unavailable`, which a
//! denial (`guide/unavailability.md`) and a conflict (`api/exceptions.md`) are not.

use crate::model::terms::Milli;
use domain::history::History;
use domain::script::Injection::{self, *};

/// How many times a debit or a refund can have been repeated.
pub fn repeats(history: &History, id: usize) -> Milli {
    let lost = injected(history, id).filter(|fault| *fault == LostReply);
    lost.count() as Milli
}

/// How many times the call's amounts can have been taken and not given back, beside what its caller saw.
pub fn stray_debits(history: &History, id: usize) -> Milli {
    Milli::from(history.is_disturbed(id)) + repeats(history, id)
}

/// A call of which nothing has landed cannot stand in its own way.
pub fn has_written(history: &History, id: usize) -> bool {
    let mut requests = history.exchanges(id);
    requests.any(|request| !request.changes.is_empty() || request.injected == Some(LostReply))
}

/// Whether only stray debits can account for a refusal.
///
/// A conflict is documented to end in one, and a partial or stale answer hides what the bucket holds.
pub fn is_bounded(history: &History, id: usize) -> bool {
    injected(history, id).all(|fault| {
        matches!(
            fault,
            Deny | Throttle | OverCapacity | OverAccountLimit | ServerError | LostReply
        )
    })
}

/// Whether the call may take the table to be unavailable.
pub fn is_an_outage(history: &History, id: usize) -> bool {
    injected(history, id).any(|fault| {
        fault.is_trouble() && !matches!(fault, Deny | Forbidden | Conflict | StaleRead)
    })
}

/// Such a call fails under either mode.
pub fn is_denied(history: &History, id: usize) -> bool {
    injected(history, id).any(|fault| matches!(fault, Deny | Forbidden))
}

pub fn injected(history: &History, id: usize) -> impl Iterator<Item = Injection> {
    history.exchanges(id).filter_map(|request| request.injected)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::tests::story::*;
    use domain::table::{Key, Level};

    test_bound!(TooFew, |past| {
        let mut story = ten();
        let id = story.begin_acquire(2);
        story.send(id, Some(LostReply), Vec::new());
        story.end(id, admitted()).refuse(5 - past)
    });

    #[test]
    fn it_excuses_a_refusal_only_by_what_the_call_may_have_kept() {
        let is_excused = |fault, tokens| {
            let mut story = ten().admit(1);
            let id = story.begin_acquire(tokens);
            story.send(id, Some(fault), Vec::new());
            story.end(id, limited(0)).breaches().is_empty()
        };
        assert!(is_excused(Throttle, 10) && !is_excused(Throttle, 9));
        assert!(is_excused(LostReply, 4) && !is_excused(LostReply, 3));
        assert!(is_excused(Conflict, 1));
    }

    fn ended_by(mut story: Story, fault: Injection, is_let_through: bool) -> Story {
        let id = story.begin_acquire(1);
        story.send(id, Some(fault), Vec::new());
        let outcome = match is_let_through {
            true => returned(json!({"degraded": true})),
            false => raised("RateLimiterUnavailable"),
        };
        story.end(id, outcome)
    }

    #[test]
    fn only_an_outage_is_left_to_on_unavailable() {
        for (fault, mode, allowed) in [
            (Throttle, "allow", [true, false]),
            (Throttle, "block", [false, true]),
            (Deny, "allow", [false, true]),
            (Conflict, "allow", [false, false]),
            (Conflict, "block", [false, false]),
        ] {
            let is_clean = |is_let_through| {
                let story = ten().with(json!({"on_unavailable": mode}));
                ended_by(story, fault, is_let_through).breaches().is_empty()
            };
            assert_eq!([true, false].map(is_clean), allowed, "{fault:?} {mode}");
        }
    }

    #[test]
    fn no_fault_makes_a_request_invalid() {
        let mut story = ten();
        let id = story.begin_acquire(1);
        story.send(id, Some(Unprocessed), Vec::new());
        assert_eq!(
            story.end(id, raised("ValidationError")).breaches(),
            [(Error, 1)]
        );
    }

    #[test]
    fn a_process_that_has_read_allow_keeps_it_through_an_outage() {
        let refused_after = |calm_requests| {
            let allow = (
                Key::config("", &Level::System),
                json!({"on_unavailable": "allow"}),
            );
            let story = ten().act(Intent::Seed, vec![allow], returned(Value::Null));
            ended_by(story.admit(calm_requests), Throttle, false).breaches()
        };
        assert_eq!([0, 1].map(refused_after), [vec![], vec![(Error, 1)]]);
    }

    #[test]
    fn an_adjustment_that_fails_refunds_no_more_than_it_asked() {
        let failed = |adjustment: i64, written: i64| {
            let mut story =
                Story::of(entity(), rate(20)).with(json!({"adjust": {"x": adjustment}}));
            let id = story.begin_acquire(4);
            story.enter_lease(id);
            story.send(
                id,
                None,
                shard(json!({"b_x_tk": 0, "b_x_tc": written * 1000})),
            );
            story.send(id, Some(Deny), Vec::new());
            story.end(id, raised("ClientError")).with(json!({}))
        };
        for (adjustment, written, left) in [(-1, 0, 17), (12, 0, 16), (12, 12, 4)] {
            let admitting = |times| failed(adjustment, written).admit(times).breaches();
            assert_eq!(admitting(left), []);
            assert_eq!(admitting(left + 1), [(Rate, 1)]);
        }
    }
}
