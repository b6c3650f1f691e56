//! A call that meets a fault may fail, and keep what it took. Each lost reply may repeat a write.
//!
//! Source: `contributing/architecture.md`, independent writes. The repeat follows from ADR-115's ADDs and the SDK's retries.
//! Bound: the call's own amounts, once and once more for each lost reply. Only an outage is left to `on_unavailable`, which a
//! denial (`guide/unavailability.md`) and a conflict (`api/exceptions.md`) are not.

use crate::model::terms::Milli;
use domain::action::Mode;
use domain::history::{History, OutcomeKind};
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

/// What a call can take `on_unavailable` to be. Its process keeps the last that it read, for when it can read none (zae-limiter #366).
#[derive(Debug, Clone, Copy)]
pub struct Modes {
    pub may_allow: bool,
    pub may_block: bool,
}

impl Default for Modes {
    fn default() -> Self {
        Self::only(Mode::Block)
    }
}

impl Modes {
    pub fn only(mode: Mode) -> Self {
        Self {
            may_allow: mode == Mode::Allow,
            may_block: mode != Mode::Allow,
        }
    }

    /// `allows` is what each config that it can have read says.
    pub fn read(&mut self, allows: impl Iterator<Item = bool>, may_have_failed: bool) {
        self.may_allow &= may_have_failed;
        self.may_block &= may_have_failed;
        for allows in allows {
            self.may_allow |= allows;
            self.may_block |= !allows;
        }
    }
}

/// Whether an acquire can have ended without reading `on_unavailable`.
pub fn may_hide_the_mode(history: &History, id: usize) -> bool {
    use OutcomeKind::{Admitted, Degraded, Limited, Unavailable};
    let mut requests = history.exchanges(id);
    ![Admitted, Limited, Degraded, Unavailable].contains(&history.operations[id].outcome.kind())
        || requests.any(|request| request.injected.is_some() && request.traits.contains(&"config"))
}

/// Whether the call may take the table to be unavailable. One that got past an outage, and was then denied, may not.
pub fn is_an_outage(history: &History, id: usize) -> bool {
    let (mut is_out, mut has_recovered) = (false, false);
    for request in history.exchanges(id) {
        match request.injected.filter(|fault| fault.is_trouble()) {
            None => has_recovered = true,
            Some(Deny | Forbidden) => is_out &= !has_recovered,
            Some(Conflict | StaleRead) => {}
            Some(_) => (is_out, has_recovered) = (true, false),
        }
    }
    is_out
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
    fn an_outage_that_is_over_does_not_let_a_denial_through() {
        let mut story = ten().with(json!({"on_unavailable": "allow"}));
        let id = story.begin_acquire(1);
        for fault in [Some(Throttle), None, Some(Deny)] {
            story.send(id, fault, Vec::new());
        }
        let story = story.end(id, returned(json!({"degraded": true})));
        assert_eq!(story.breaches(), [(Error, 1)]);
    }

    #[test]
    fn a_process_that_cannot_read_the_mode_keeps_the_last_that_it_read() {
        let with = |story: Story, mode: &str| {
            let level = (
                Key::config("", &Level::System),
                json!({"on_unavailable": mode}),
            );
            story.act(Intent::Seed, vec![level], returned(Value::Null))
        };
        let allowed = |story: &dyn Fn() -> Story, item| {
            [true, false].map(|is_let_through| {
                let mut story = ended_by(story(), Throttle, is_let_through);
                story.last_request().traits = vec![item];
                story.breaches().is_empty()
            })
        };
        let allow = || with(ten(), "allow");
        assert_eq!(allowed(&allow, "config"), [true, true]);
        assert_eq!(allowed(&allow, "bucket"), [true, false]);
        assert_eq!(allowed(&|| allow().admit(1), "config"), [true, false]);
        let blocked_since = || with(allow().admit(1), "block").wait(HOUR);
        assert_eq!(allowed(&blocked_since, "config"), [true, true]);
        assert_eq!(allowed(&blocked_since, "bucket"), [false, true]);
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
