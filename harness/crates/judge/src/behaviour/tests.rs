//! Each thing that the comparison lets pass, beside the nearest that it does not.

use serde_json::{Value, json};

use super::by_step;
use crate::model::tests::story::{self, Story, admitted, returned};
use domain::cost::Charge;
use domain::guard::Guard;
use domain::history::{Intent, Outcome};
use domain::message::{Ending, Label, Raised};
use domain::table::Key;

const BUCKET: &str = "n/BUCKET#{entity}#{resource}#0 / #STATE";

fn start() -> Story {
    Story::of(story::entity(), story::rate(5))
}

fn shard(number: u32, attributes: Value) -> (Key, Value) {
    (Key::bucket("n", "alice", "chat", number), attributes)
}

fn acquire(story: Story, writes: Vec<(Key, Value)>, outcome: Outcome) -> Story {
    let mut story = story;
    let id = story.begin_acquire(1);
    story.send(id, None, writes);
    story.end(id, outcome)
}

fn looking(value: &Value) -> Story {
    let intent = Intent::Call("look".to_owned(), json!({}));
    let mut story = start().act(intent, Vec::new(), returned(value.clone()));
    let labelled = [
        (Label::Id, ["0123456789ab", "ba9876543210"]),
        (Label::Message, ["too many", "no"]),
        (Label::Cursor, ["page 1", "page 2"]),
    ];
    for (label, texts) in labelled {
        (story.history.labels).extend(texts.map(|text| (text.to_owned(), label)));
    }
    story
}

fn names(baseline: Story, candidate: Story) -> Vec<String> {
    let (found, _) = by_step([&baseline.history, &candidate.history], &[]);
    found.into_iter().map(|(change, _)| change.name).collect()
}

#[test]
fn a_field_that_an_answer_gains_is_listed_and_is_no_change() {
    let [old, new] = [json!([{"a": 1}]), json!([{"a": 1, "b": 2}])].map(|value| looking(&value));
    let (found, gains) = by_step([&old.history, &new.history], &[]);
    assert!(found.is_empty());
    assert_eq!(Vec::from_iter(gains), ["look answers with a new value[].b"]);
}

#[test]
fn a_map_that_a_caller_gave_may_gain_no_key() {
    let answering = |metadata: Value| {
        let intent = Intent::Call("make".to_owned(), json!({"metadata": {"tier": "a"}}));
        start().act(intent, Vec::new(), returned(json!({"metadata": metadata})))
    };
    let [old, new] = [json!({"tier": "a"}), json!({"tier": "a", "pk": "b"})].map(answering);
    assert_eq!(
        names(old, new),
        ["make answers with another value.metadata.pk"]
    );
}

#[test]
fn an_item_may_grow_by_a_tenth_before_its_units_count() {
    let writing = |bytes| {
        let mut story = acquire(start(), Vec::new(), admitted());
        let charge = Charge {
            is_a_write: true,
            bytes,
            rate: 1.0,
        };
        story.last_request().charges = vec![charge];
        story
    };
    let of = |old, new| names(writing(old), writing(new)).concat();
    assert_eq!(of(1000, 1099), "");
    assert_eq!(of(900, 1024), "");
    assert_eq!(of(930, 1025), "acquire costs more");
    assert_eq!(of(1200, 1000), "acquire costs less");
}

#[test]
fn an_answer_may_gain_a_field_and_change_its_wording_and_ids() {
    let expected = json!({"left": {}, "n": 1, "id": "0123456789ab", "why": "too many", "unit": "s", "all": [1]});
    let cases = [
        (
            json!({"n": 1.0, "new": 2, "id": "ba9876543210", "why": "no"}),
            None,
        ),
        (json!({"n": 2}), Some("n")),
        (json!({"n": null}), Some("n")),
        (json!({"unit": "ms"}), Some("unit")),
        (json!({"id": "other"}), Some("id")),
        (json!({"why": null}), Some("why")),
        (json!({"why": ""}), Some("why")),
        (json!({"all": [1, 1]}), Some("all")),
        (json!({"all": [2]}), Some("all[]")),
        (json!({"left": {"x": 1}}), Some("left.{limit}")),
        (json!({"left": {"wcu": 1}}), Some("left.wcu")),
    ];
    for (edits, path) in cases {
        let mut actual = expected.clone();
        (actual.as_object_mut().unwrap()).extend(edits.as_object().unwrap().clone());
        let [baseline, candidate] = [&expected, &actual].map(looking);
        let name = path.map(|path| format!("look answers with another value.{path}"));
        assert_eq!(names(baseline, candidate), Vec::from_iter(name), "{edits}");
    }
}

#[test]
fn only_a_cursor_and_the_order_of_simultaneous_events_are_left_to_chance() {
    let event = |action, second| json!({"event_id": "e", "action": action, "timestamp": second});
    let cases = [
        (json!("page 1"), json!("page 2"), true),
        (json!("page 1"), json!("other"), false),
        (json!({"output": 1}), json!({"output": 2}), false),
        (json!("Ann Lee"), json!("Ann Roe"), false),
        (json!("aaaaaaaaaaaa"), json!("bbbbbbbbbbbb"), false),
        (
            json!([event("set", 1), event("made", 1)]),
            json!([event("made", 1), event("set", 1)]),
            true,
        ),
        (
            json!([event("set", 2), event("made", 1)]),
            json!([event("made", 1), event("set", 2)]),
            false,
        ),
        (
            json!([{"action": "set"}, {"action": "made"}]),
            json!([{"action": "made"}, {"action": "set"}]),
            false,
        ),
    ];
    for (expected, actual, is_alike) in cases {
        let found = names(looking(&expected), looking(&actual));
        assert_eq!(found.is_empty(), is_alike, "{actual}");
    }
}

#[test]
fn a_call_may_store_new_kinds_of_attribute_and_item_in_any_order() {
    let record = |sk: &str| {
        let (pk, sk) = ("n/AUDIT#alice".to_owned(), sk.to_owned());
        (Key { pk, sk }, json!({}))
    };
    let usual = || shard(0, json!({"b_x_tk": 4}));
    let cases = [
        (vec![shard(0, json!({"b_x_tk": 9})), usual()], None),
        (vec![shard(0, json!({"b_x_tk": 4, "novel": 1}))], None),
        (vec![usual(), record("#NOVEL")], None),
        (vec![shard(0, json!({"b_x_tk": 3}))], Some("b_{limit}_tk")),
        (vec![shard(0, json!({}))], Some("b_{limit}_tk")),
        (vec![shard(0, json!({"b_x_tk": 4, "vu": 0}))], Some("vu")),
        (vec![], Some("existence")),
    ];
    for (writes, attribute) in cases {
        let [baseline, candidate] =
            [vec![usual()], writes].map(|writes| acquire(start(), writes, admitted()));
        let name = attribute.map(|name| format!("acquire stores another {name} in {BUCKET}"));
        assert_eq!(names(baseline, candidate), Vec::from_iter(name));
    }
    let recorded = |writes| {
        acquire(
            acquire(start(), vec![record("#A")], admitted()),
            writes,
            admitted(),
        )
    };
    let deleted = (record("#A").0, Value::Null);
    assert_eq!(names(recorded(vec![]), recorded(vec![deleted])).len(), 1);
}

#[test]
fn a_call_that_undoes_an_earlier_difference_is_no_second_one() {
    let storing = |items: [Value; 2]| {
        let [first, second] = items.map(|item| vec![shard(0, item)]);
        let story = acquire(start(), first, admitted());
        story.act(
            Intent::Call("tidy".to_owned(), json!({})),
            second,
            returned(json!(null)),
        )
    };
    let of = |then, candidates| names(storing([json!({"ttl": 1}), then]), storing(candidates));
    let by = |call| format!("{call} stores another ttl in {BUCKET}");
    assert_eq!(of(json!({}), [json!({}), json!({})]), [by("acquire")]);
    assert_eq!(
        of(json!({"ttl": 2}), [json!({"ttl": 2}), json!({"ttl": 2})]),
        [by("acquire")]
    );
    assert_eq!(
        of(json!({"ttl": 2}), [json!({}), json!({})]),
        [by("acquire"), by("tidy")]
    );
}

#[test]
fn a_refund_to_another_shard_is_a_difference() {
    let spent = |amount: i64| json!({"shard_count": 4, "b_x_tk": 9 - amount, "b_x_tc": amount, "b_x_cp": 9});
    let play = |refunded: u32| {
        let all = (0..4).map(|number| shard(number, spent(2))).collect();
        let story = start().act(Intent::Seed, all, returned(Value::Null));
        let left = spent(if refunded == 2 { 2 } else { 1 });
        acquire(
            story,
            vec![shard(2, spent(3)), shard(refunded, left)],
            admitted(),
        )
    };
    let refunded = format!("acquire stores another b_{{limit}}_tk in {BUCKET}");
    assert!(names(play(2), play(0)).contains(&refunded));
}

#[test]
fn a_call_may_gain_a_guard_or_a_read_but_lose_no_guard_and_gain_no_write() {
    use Guard::{ConsistentRead as Fresh, EventualRead as Stale};
    let on = |name: &str| Guard::Condition(name.to_owned());
    let play = |guards: Vec<Guard>, writes: usize| {
        let (key, attributes) = shard(0, json!({"b_x_tk": 4}));
        let mut story = acquire(start(), vec![(key.clone(), attributes); writes], admitted());
        let write = story.last_request();
        write.traits.push("write");
        write.guards = guards
            .into_iter()
            .map(|guard| (key.clone(), guard))
            .collect();
        story
    };
    let cases = [
        (vec![Fresh, Stale, on("rf"), on("vu")], 1, None),
        (vec![on("rf")], 1, None),
        (
            vec![Stale, on("rf")],
            1,
            Some(format!("reads {BUCKET} without consistency")),
        ),
        (
            vec![Fresh, on("vu")],
            1,
            Some(format!("writes without a condition on rf of {BUCKET}")),
        ),
        (
            vec![Fresh, on("rf")],
            2,
            Some("sends more writes to buckets".to_owned()),
        ),
    ];
    for (guards, writes, lapse) in cases {
        let found = names(play(vec![Fresh, on("rf")], 1), play(guards, writes));
        assert_eq!(
            found,
            Vec::from_iter(lapse.map(|lapse| format!("acquire {lapse}")))
        );
    }
}

#[test]
fn an_exception_may_gain_a_class_and_lose_only_a_private_one() {
    let raising = |classes: &str| {
        let raised = Raised {
            classes: classes.split(' ').map(str::to_owned).collect(),
            ..Raised::default()
        };
        acquire(start(), Vec::new(), Outcome::Ended(Ending::Error(raised)))
    };
    let found = |classes| names(raising("Gone _Mixin Base"), raising(classes));
    assert_eq!(found("Gone Novel Base"), [""; 0]);
    assert_eq!(
        found("Gone _Mixin"),
        ["acquire answers with another class.Base"]
    );
}
