//! A call that meets a fault may fail, and keep what it took. Each lost reply may repeat a write.
//!
//! Source: `contributing/architecture.md`, independent writes. The repeat follows from ADR-115's ADDs and the SDK's retries.
//! Bound: the call's own amounts, once and once more for each lost reply.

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

pub fn injected(history: &History, id: usize) -> impl Iterator<Item = Injection> {
    history.exchanges(id).filter_map(|request| request.injected)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::tests::story::*;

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
