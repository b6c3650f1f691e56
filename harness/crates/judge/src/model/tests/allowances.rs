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
            let mut story = ten();
            let rival = story.begin_acquire(1);
            let story = match past {
                0 => story.refuse(1).end(rival, admitted()),
                _ => story.end(rival, admitted()).refuse(1),
            };
            (story, Invariant::TooFew)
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
            (
                (0..19 + past).fold(story, |story, _| story.refuse(1)),
                Invariant::TooFew,
            )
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
