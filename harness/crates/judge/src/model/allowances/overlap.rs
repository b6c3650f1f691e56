//! Calls that run at the same time take effect in either order, and may lose a lock.
//!
//! Source: ADR-115. The loser of a race tries again on the balance that the winner left, and is refused if that is short.
//! Bound: a refusal, by the tokens that the other calls have in flight. An admission, by that one request, and only if an
//! admin call can have changed the limit or its balance meanwhile.

use std::collections::BTreeSet;

use super::fault;
use crate::model::calls::{self, may_change_a_balance};
use crate::model::command::Command;
use crate::model::terms::Milli;
use domain::history::{History, Operation};

/// A call, and those of other steps that ran beside it.
pub struct Overlap<'a> {
    pub history: &'a History,
    pub id: usize,
    pub others: BTreeSet<usize>,
}

impl<'a> Overlap<'a> {
    pub fn calls(&self) -> impl Iterator<Item = &'a Operation> {
        self.others.iter().map(|id| &self.history.operations[*id])
    }

    /// Leaves out the calls that only read, and those about another resource or an unrelated entity.
    pub fn about(mut self, entity: &str, resource: &str) -> Self {
        let history = self.history;
        let is_related = |other: &str| {
            other == entity
                || [entity, other]
                    .iter()
                    .all(|entity| has_relatives(history, entity))
        };
        self.others.retain(|id| {
            let call = &history.operations[*id];
            !calls::only_reads(call)
                && calls::resource_of(call).is_none_or(|named| named == resource)
                && calls::entity_of(call).is_none_or(is_related)
        });
        self
    }

    /// Whether an admin call or a sweep is among them.
    pub fn has_a_change(&self) -> bool {
        self.calls().any(may_change_a_balance)
    }

    /// A setter reaches a balance only through its terms, so one that leaves them alone excuses no admission.
    pub fn may_reach_a_balance(&self, have_terms_changed: bool) -> bool {
        let is_setter = |call: &Operation| {
            !matches!(Command::of(&call.intent), None | Some(Command::Credit(..)))
        };
        let mut changes = self.calls().filter(|call| may_change_a_balance(call));
        changes.any(|call| have_terms_changed || !is_setter(call))
    }

    /// Whether all that can stand in the call's way is tokens in flight.
    ///
    /// A winner with another clock, build or `limits` can take the lock and leave the refill uncredited.
    pub fn is_bounded(&self) -> bool {
        let call = &self.history.operations[self.id];
        self.calls().chain([call]).all(|other| {
            (other.skew_ms, other.version()) == (call.skew_ms, call.version())
                && other.acquire().is_some_and(|whole| whole.limits.is_none())
        })
    }

    /// The winner credits refill only up to when it read its clock.
    pub fn first_ms(&self) -> i64 {
        let began_ms = self.history.operations[self.id].began_ms;
        self.calls()
            .fold(began_ms, |ms, call| ms.min(call.began_ms))
    }

    /// What the others can hold of a limit, and what a fault can have left behind of any of the calls.
    pub fn in_flight(&self, limit: &str) -> Milli {
        let held = |id: &usize| {
            let times = match *id == self.id {
                true if !fault::has_written(self.history, *id) => 0,
                is_itself => Milli::from(!is_itself) + fault::stray_debits(self.history, *id),
            };
            calls::amounts(&self.history.operations[*id], limit).sum::<Milli>() * times
        };
        self.others.iter().chain([&self.id]).map(held).sum()
    }
}

/// Whether it has a parent or a child at any time.
fn has_relatives(history: &History, entity: &str) -> bool {
    let written = history.all_changes().flat_map(|change| &change.after);
    let mut items = history.start.iter().map(|(_, item)| item).chain(written);
    items.any(|item| {
        let parent = item.text("parent_id");
        parent.is_some_and(|parent| parent == entity || item.text("entity_id") == Some(entity))
    })
}

#[cfg(test)]
mod tests {
    use crate::model::tests::story::*;
    use domain::history::Intent;

    test_bound!(TooFew, |past| {
        let mut story = ten().admit(1);
        let other = story.begin_acquire(4);
        story.refuse(6 - past).end(other, limited(0))
    });

    #[test]
    fn a_reader_or_a_call_about_a_stranger_excuses_nothing() {
        let refused_beside = |method: &str, entity: &str| {
            let mut story = ten().admit(1);
            let id = story.begin_acquire(7);
            let call = Intent::Call(method.to_owned(), json!({"entity_id": entity}));
            let other = story.begin(call);
            story
                .end(id, limited(0))
                .end(other, returned(json!(null)))
                .breaches()
        };
        assert_eq!(refused_beside("invalidate_config_cache", "alice"), []);
        assert_ne!(refused_beside("invalidate_config_cache", "bob"), []);
        assert_ne!(refused_beside("get_entity", "alice"), []);
    }

    #[test]
    fn the_first_requests_of_a_quota_are_held_to_the_same_bound() {
        let refused = |tokens| {
            let mut story = Story::of(entity(), session(10));
            let other = story.begin_acquire(4);
            story.refuse(tokens).end(other, admitted()).breaches()
        };
        assert_eq!([refused(7), refused(6)], [vec![], vec![(TooFew, 1)]]);
    }

    #[test]
    fn a_setter_excuses_an_admission_only_if_it_changes_that_limit() {
        let overlapped = |limits| {
            let mut story = Story::of(entity(), session(10)).admit(1);
            let id = story.begin_acquire(6);
            story.set(entity(), limits).end(id, admitted())
        };
        for limits in [session(10), session_and_rate()] {
            assert_eq!(overlapped(limits.clone()).admit(3).breaches(), []);
            assert_eq!(overlapped(limits).admit(4).breaches(), [(Quota, 1)]);
        }
        assert_eq!(overlapped(session(2)).breaches(), []);
    }
}
