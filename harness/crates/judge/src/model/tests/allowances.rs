//! Each allowance, just inside its bound and just past it.

use schemars::schema_for;
use serde_json::json;

use super::story::*;
use crate::model::Allowance;
use domain::history::Intent;
use domain::script::Injection;
use domain::table::Key;
use scenario::invariants::Invariant;

/// A history that uses the allowance to the full if `past` is 0, and goes one step further if it is 1.
fn at_the_bound(allowance: Allowance, past: i64) -> (Story, Invariant) {
    let both = json!({"x": session(10)["x"], "y": {"capacity": 10}});
    let ten = || Story::of(entity(), rate(10));
    let reset = json!({"entity_id": "alice", "resource": "chat"});
    match allowance {
        Allowance::LazyRefill => (ten().admit(1).wait(HOUR).admit(19 + past), Invariant::Rate),
        Allowance::NewRate => {
            let story = ten().admit(10).wait(30 * SECOND).set(entity(), rate(20));
            (
                story.by("fresh", "0.17.0", 0).admit(10 + past),
                Invariant::Rate,
            )
        }
        Allowance::ChangedDefault => {
            let story = Story::of(resource(), rate(10))
                .admit(10)
                .set(resource(), rate(2));
            (
                story.wait(8 * MINUTE - 1 + past).sweep().admit(10),
                Invariant::Rate,
            )
        }
        Allowance::ReusedName => {
            let story = ten().admit(10).set(entity(), session(5)).wait(2 * MINUTE);
            (story.wait(HOUR).admit(5 + past), Invariant::Quota)
        }
        Allowance::Override => (
            ten()
                .admit(1)
                .with(json!({"limits": rate(2)}))
                .admit(9 + past),
            Invariant::Rate,
        ),
        Allowance::ConfigCache => {
            let story = Story::of(entity(), json!({"y": {"capacity": 9}}))
                .admit(1)
                .set(entity(), rate(1));
            (story.wait(MINUTE + past).admit(2), Invariant::Rate)
        }
        Allowance::RejectionCache => {
            let mut story = ten()
                .admit(10)
                .call("reset_bucket", reset, Vec::new())
                .wait(SECOND + past);
            let id = story.begin_acquire(1);
            (story.end(id, limited(0)), Invariant::TooFew)
        }
        Allowance::Overlap => {
            let mut story = ten().admit(1);
            let rival = story.begin_acquire(4);
            (
                story.refuse(6 - past).end(rival, limited(0)),
                Invariant::TooFew,
            )
        }
        Allowance::SlowCall => {
            let mut story = Story::of(entity(), session(10));
            let id = story.begin_acquire(10);
            let story = story.wait(5 * SECOND).end(id, admitted());
            (
                story.wait(HOUR - 5 * SECOND - past).admit(1),
                Invariant::Quota,
            )
        }
        Allowance::Fault => {
            let mut story = ten();
            let id = story.begin_acquire(2);
            story.send(id, Some(Injection::LostReply), Vec::new());
            (
                story.end(id, admitted()).refuse(5 - past),
                Invariant::TooFew,
            )
        }
        Allowance::Skew => (
            ten().admit(10).by("ahead", "0.17.0", HOUR).admit(10 + past),
            Invariant::Rate,
        ),
        Allowance::NewShards => (ten().admit(10).split(true).admit(5 + past), Invariant::Rate),
        Allowance::ShardDraw => {
            let story = Story::of(entity(), session(10))
                .admit(1)
                .split(true)
                .admit(4);
            (refused(story, 1, 19 + past), Invariant::TooFew)
        }
        Allowance::WindowOpening => {
            let story = Story::of(entity(), both)
                .with(json!({"consume": {"y": 1}}))
                .admit(1);
            let story = story.with(json!({})).wait(30 * MINUTE).admit(10);
            (story.wait(30 * MINUTE - past).admit(1), Invariant::Quota)
        }
        Allowance::MissedStamp => {
            let story = Story::of(entity(), json!({"x": {"capacity": 1, "soft": true}}));
            let story = story.by("old", "0.16.0", 0).admit(1).by("app", "0.17.0", 0);
            let story = story.with(json!({"path": "slow"})).admit(past);
            (story.with(json!({})).refuse(1), Invariant::TooFew)
        }
        Allowance::OldClient => {
            let story = Story::of(entity(), both).by("old", "0.14.0", 0).admit(4);
            (
                story.by("app", "0.17.0", 0).refuse(7 - past),
                Invariant::TooFew,
            )
        }
        Allowance::Loaded => {
            let item =
                json!({"b_x_tk": 3000, "b_x_cp": 10_000, "b_x_ra": 10_000, "b_x_rp": 60_000});
            let writes = vec![(Key::bucket("", "alice", "chat", 0), item)];
            (
                ten()
                    .act(Intent::Seed, writes, returned(json!(null)))
                    .admit(3 + past),
                Invariant::Rate,
            )
        }
    }
}

fn refused(story: Story, tokens: i64, times: i64) -> Story {
    (0..times).fold(story, |story, _| story.refuse(tokens))
}

fn every_allowance() -> Vec<(String, Allowance)> {
    let schema = schema_for!(Allowance).to_value();
    let names = schema["oneOf"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|one| match one.get("const") {
            Some(name) => vec![name.clone()],
            None => one["enum"].as_array().unwrap().clone(),
        });
    names
        .map(|name| {
            (
                name.as_str().unwrap().to_owned(),
                serde_json::from_value(name).unwrap(),
            )
        })
        .collect()
}

#[test]
fn each_holds_to_its_bound_and_no_further() {
    let wrong = every_allowance()
        .into_iter()
        .filter_map(|(name, allowance)| {
            let [(inside, _), (outside, invariant)] =
                [0, 1].map(|past| at_the_bound(allowance, past));
            let (inside, outside) = (inside.breaches(), outside.breaches());
            let is_right =
                inside.is_empty() && matches!(outside[..], [(broken, _)] if broken == invariant);
            (!is_right).then(|| format!("{name}: {inside:?} inside, {outside:?} outside"))
        });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_manual_has_a_row_for_each() {
    let manual = include_str!("../../../../../../docs/model.md");
    for (name, _) in every_allowance() {
        assert!(manual.contains(&format!("| `{name}` |")), "{name}");
    }
}

#[test]
fn shards_that_no_load_called_for_bring_no_burst() {
    let story = Story::of(entity(), rate(10))
        .admit(10)
        .split(false)
        .admit(5);
    assert_eq!(story.breaches(), [(Invariant::Rate, 5)]);
}

#[test]
fn the_doubt_of_a_skewed_clock_ends() {
    let story = Story::of(entity(), rate(10))
        .admit(10)
        .by("ahead", "0.17.0", HOUR)
        .admit(10);
    let story = story.by("app", "0.17.0", 0).wait(2 * HOUR).admit(11);
    assert_eq!(story.breaches(), [(Invariant::Rate, 1)]);
}

#[test]
fn an_overlapping_setter_excuses_an_admission_only_if_it_changes_that_limit() {
    let overlapped = |limits| {
        let mut story = Story::of(entity(), session(10)).admit(1);
        let id = story.begin_acquire(6);
        story.set(entity(), limits).end(id, admitted())
    };
    let beside = json!({"x": session(10)["x"], "y": {"capacity": 3}});
    for limits in [session(10), beside] {
        assert_eq!(overlapped(limits.clone()).admit(3).breaches(), []);
        assert_eq!(
            overlapped(limits).admit(4).breaches(),
            [(Invariant::Quota, 1)]
        );
    }
    assert_eq!(overlapped(session(2)).breaches(), []);
}

#[test]
fn an_adjustment_that_fails_refunds_no_more_than_it_asked() {
    let failed = |adjustment: i64, written: i64| {
        let mut story = Story::of(entity(), rate(20)).with(json!({"adjust": {"x": adjustment}}));
        let id = story.begin_acquire(4);
        story.enter_lease(id);
        let item = json!({"b_x_tk": 0, "b_x_tc": written * 1000});
        story.send(id, None, vec![(Key::bucket("", "alice", "chat", 0), item)]);
        story.send(id, Some(Injection::Deny), Vec::new());
        story
            .end(id, raised("ClientError", json!({})))
            .with(json!({}))
    };
    for (adjustment, written, left) in [(-1, 0, 17), (12, 0, 16), (12, 12, 4)] {
        let admitting = |times| failed(adjustment, written).admit(times).breaches();
        assert_eq!(admitting(left), []);
        assert_eq!(admitting(left + 1), [(Invariant::Rate, 1)]);
    }
}

#[test]
fn a_split_quota_strands_only_what_its_shares_and_requests_leave_over() {
    let drained = |capacity, tokens, times| {
        let story = Story::of(entity(), session(capacity));
        let story = story.acquire(tokens, admitted()).split(true);
        let story = (1..times).fold(story, |story, _| story.acquire(tokens, admitted()));
        refused(story, tokens, 20).breaches()
    };
    // Each of the two shards can be left with nothing, with half a token, and with 2 tokens.
    for (capacity, tokens, due) in [(16, 4, 4), (15, 1, 14), (20, 4, 4)] {
        assert_eq!(drained(capacity, tokens, due), []);
        assert!(matches!(
            drained(capacity, tokens, due - 1)[..],
            [(Invariant::TooFew, _)]
        ));
    }
}

#[test]
fn a_credit_to_one_shard_is_sure_only_up_to_its_share() {
    let credited = |spent| {
        let story = Story::of(entity(), rate(12)).admit(12).split(true);
        let story = story
            .with(json!({"adjust": {"x": -20}}))
            .acquire(0, admitted());
        refused(story.with(json!({})).admit(spent), 1, 20).breaches()
    };
    assert_eq!(credited(5), []);
    assert_eq!(credited(4), [(Invariant::TooFew, 1)]);
}

#[test]
fn a_fault_excuses_a_refusal_only_by_what_the_call_may_have_kept() {
    let refused = |fault, tokens| {
        let mut story = Story::of(entity(), rate(10)).admit(1);
        let id = story.begin_acquire(tokens);
        story.send(id, Some(fault), Vec::new());
        !story.end(id, limited(0)).breaches().is_empty()
    };
    assert_eq!(
        [5, 4].map(|tokens| refused(Injection::Throttle, tokens)),
        [false, true]
    );
    assert_eq!(
        [4, 3].map(|tokens| refused(Injection::LostReply, tokens)),
        [false, true]
    );
    assert!(!refused(Injection::Conflict, 1));
}
