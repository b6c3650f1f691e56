//! What the model finds in a calm history, and what it leaves alone.

use super::story::*;
use domain::table::Key;

/// The story leaves exactly `tokens`: one more is too many, and one fewer too few.
#[track_caller]
fn leaves(story: impl Fn() -> Story, tokens: i64, excess: Invariant) {
    assert_eq!(story().admit(tokens).refuse(1).breaches(), []);
    assert_eq!(story().admit(tokens + 1).breaches(), [(excess, 1)]);
    if tokens > 0 {
        let refused = story().admit(tokens - 1).refuse(1);
        assert_eq!(refused.breaches(), [(TooFew, 1)]);
    }
}

#[test]
fn a_rate_limit_starts_full_and_drips() {
    leaves(ten, 10, Rate);
    leaves(|| ten().admit(10).wait(18 * SECOND), 3, Rate);
    leaves(|| ten().admit(10).wait(18 * SECOND - 10), 2, Rate);
}

#[test]
fn a_request_for_another_limit_leaves_the_refill_due() {
    let story = || {
        let limits = json!({"x": {"capacity": 10}, "y": {"capacity": 10}});
        let story = Story::of(entity(), limits).admit(10).wait(18 * SECOND);
        let story = story.with(json!({"consume": {"y": 1}})).admit(1);
        story.with(json!({}))
    };
    leaves(story, 3, Rate);
}

#[test]
fn a_request_that_does_not_know_a_limit_may_skip_its_refill() {
    let (own, other) = (json!({"limits": rate(10)}), json!({"y": {"capacity": 10}}));
    let story = Story::of(entity(), other).with(own.clone()).admit(10);
    let story = story.wait(18 * SECOND).with(json!({"consume": {"y": 1}}));
    assert_eq!(story.admit(1).with(own).refuse(1).breaches(), []);
}

#[test]
fn a_setter_that_settles_a_changed_default_leaves_the_refill_due() {
    let story = Story::of(resource(), rate(10)).admit(10);
    let story = story.set(resource(), rate(20)).wait(18 * SECOND);
    let story = story.set(entity(), rate(20)).by("fresh", "0.17.0", 0);
    assert_eq!(story.refuse(1).breaches(), [(TooFew, 3)]);
}

#[test]
fn a_session_quota_comes_back_at_the_end_of_its_window() {
    let spent = || Story::of(entity(), session(10)).wait(HOUR).admit(7);
    leaves(|| spent().wait(HOUR - 1), 3, Quota);
    leaves(|| spent().wait(HOUR), 10, Quota);
}

#[test]
fn a_calendar_quota_comes_back_at_midnight_in_its_zone() {
    let zone = "America/New_York";
    let reset = json!([{"cron": "0 0 * * *", "tz": zone}]);
    let daily =
        json!({"x": {"capacity": 10, "reset_schedule": reset, "rsched": "1m0h0", "zone": zone}});
    let spent = || Story::of(entity(), daily.clone()).admit(7);
    leaves(|| spent().wait(17 * HOUR - 1), 3, Quota);
    leaves(|| spent().wait(17 * HOUR), 10, Quota);
}

#[test]
fn a_schedule_applies_only_while_it_matches() {
    let half = json!({"x": {"capacity": 10, "schedule": [{"cron": "* 13 * * *", "scale": 0.5}], "sched": "1h13s500"}});
    let start = || Story::of(entity(), half.clone());
    leaves(|| start().admit(1).wait(HOUR), 5, Rate);
    leaves(|| start().wait(HOUR).admit(5).wait(HOUR), 10, Rate);
}

#[test]
fn a_limit_that_is_set_on_an_entity_holds_at_once() {
    leaves(|| ten().admit(1).set(entity(), rate(4)), 4, Rate);
}

#[test]
fn a_rollback_and_an_adjustment_count() {
    let after = |keys: Value| ten().with(keys).acquire(4, admitted()).with(json!({}));
    leaves(|| after(json!({"rollback": true})), 10, Rate);
    leaves(|| after(json!({"adjust": {"x": -1}})), 7, Rate);
    leaves(
        || after(json!({"adjust": {"x": 9}})).wait(30 * SECOND),
        2,
        Rate,
    );
}

#[test]
fn a_refund_does_not_add_to_a_later_period() {
    let story = || {
        let mut story = Story::of(entity(), session(10)).with(json!({"rollback": true}));
        let lease = story.begin_acquire(6);
        story.enter_lease(lease);
        story
            .with(json!({}))
            .wait(HOUR)
            .admit(8)
            .end(lease, admitted())
    };
    leaves(story, 2, Quota);
}

#[test]
fn a_reset_and_a_top_up_count() {
    let spent = || Story::of(entity(), session(10)).admit(7);
    leaves(|| spent().on_alice("reset_bucket", json!({})), 10, Quota);
    leaves(
        || spent().on_alice("top_up", json!({"amounts": {"x": 9}})),
        12,
        Quota,
    );
}

#[test]
fn a_soft_limit_never_refuses_and_keeps_its_debt() {
    let soft = || Story::of(entity(), json!({"x": {"capacity": 10, "soft": true}})).admit(13);
    assert_eq!(soft().breaches(), []);
    assert_eq!(soft().refuse(1).breaches(), [(TooFew, 1)]);
    let hardened = || soft().set(entity(), rate(10)).by("fresh", "0.17.0", 0);
    leaves(|| hardened().wait(30 * SECOND), 2, Rate);
}

#[test]
fn the_wait_is_neither_too_short_nor_twice_too_long() {
    let told = |ms| ten().admit(10).acquire(1, limited(ms)).breaks(|_| true);
    assert_eq!([told(6 * SECOND), told(12 * SECOND - 2)], [[], []]);
    assert_eq!(
        [told(6 * SECOND - 10), told(12 * SECOND)],
        [[(RetryAfter, 1)]; 2]
    );
}

#[test]
fn a_failure_needs_a_fault_or_a_documented_reason() {
    for outcome in [
        raised("KeyError"),
        raised("RateLimiterUnavailable"),
        raised("ValidationError"),
        returned(json!({"degraded": true})),
    ] {
        assert_eq!(ten().acquire(1, outcome).breaches(), [(Error, 1)]);
    }
    let unlimited = ten().with(json!({"entity": "bob"}));
    let refused = unlimited.acquire(1, raised("ValidationError"));
    assert_eq!(refused.breaches(), []);
}

#[test]
fn a_setter_may_refuse_only_what_is_invalid() {
    let refused = |limits| {
        ten().ask(
            "set_limits",
            json!({"limits": limits}),
            raised("ValueError"),
        )
    };
    assert_eq!(refused(rate(5)).breaches(), [(Error, 1)]);
    assert_eq!(refused(rate(0)).breaches(), []);
}

#[test]
fn a_setter_is_held_to_what_it_was_asked() {
    let story = ten().set_but_store(entity(), rate(3), &rate(30)).admit(4);
    assert_eq!(story.breaches(), [(Rate, 1), (Config, 1)]);
}

#[test]
fn a_setter_changes_no_other_level() {
    let arguments = json!({"resource": "embed"});
    let story = ten().call(
        "delete_resource_defaults",
        arguments,
        vec![(Key::config("", &entity()), Value::Null)],
    );
    assert_eq!(story.breaches(), [(Config, 1)]);
}

#[test]
fn a_refusal_that_takes_time_is_still_judged() {
    let refused_after = |ms| {
        let mut story = ten().admit(10).wait(ms);
        let id = story.begin_acquire(1);
        story.wait(SECOND).end(id, limited(0)).breaches()
    };
    assert_eq!(
        [refused_after(6 * SECOND - 10), refused_after(6 * SECOND)],
        [vec![], vec![(TooFew, 1)]]
    );
}

#[test]
fn a_process_that_crashes_as_it_starts_is_a_breach() {
    let opened = |class| ten().act(Intent::Open(Default::default()), Vec::new(), raised(class));
    assert_eq!(opened("KeyError").breaches(), [(Error, 1)]);
    assert_eq!(opened("ZAELimiterError").breaches(), []);
}

#[test]
fn a_reader_returns_what_was_set() {
    let read = |capacity| {
        let answer = returned(json!([{"name": "x", "capacity": capacity}]));
        ten().ask("get_limits", json!({}), answer).breaches()
    };
    assert_eq!([read(10), read(11)], [vec![], vec![(Config, 1)]]);
}

#[test]
fn what_is_disabled_is_refused_and_nothing_else_is() {
    let writes = vec![(Key::config("", &resource()), json!({"disabled": true}))];
    let chat = json!({"resource": "chat"});
    let disabled = || ten().call("disable_resource", chat.clone(), writes.clone());
    let refusal = || raised("ResourceDisabled");
    assert_eq!(disabled().acquire(1, refusal()).breaches(), []);
    assert_eq!(disabled().admit(1).breaches(), [(Disabled, 1)]);
    assert_eq!(ten().acquire(1, refusal()).breaches(), [(Disabled, 1)]);
}

#[test]
fn a_parent_is_debited_by_what_its_child_kept() {
    let debiting = |parent: &str, tokens: i64| {
        let record = json!({"parent_id": "org", "cascade": true});
        let arguments = json!({"entity_id": "alice", "parent_id": "org", "cascade": true});
        let mut story = Story::of(resource(), rate(10)).call(
            "create_entity",
            arguments,
            vec![(Key::entity("", "alice"), record)],
        );
        let id = story.begin_acquire(2);
        let balance = json!({"b_x_tk": 0, "b_x_tc": tokens * 1000});
        let key = Key::bucket("", parent, "chat", 0);
        story.send(id, None, vec![(key, balance)]);
        story.end(id, admitted()).breaches()
    };
    assert_eq!(debiting("org", 2), []);
    assert_eq!(
        [debiting("org", 1), debiting("org", 4), debiting("firm", 2)],
        [[(Cascade, 1)]; 3]
    );
}

#[test]
fn a_top_up_may_refuse_a_limit_that_no_request_has_put_on_the_bucket() {
    let added = || {
        let both = json!({"x": {"capacity": 10}, "y": {"capacity": 10}});
        let story = Story::of(resource(), rate(10)).admit(1);
        story.set(resource(), both).wait(2 * MINUTE)
    };
    let refused = |story: Story| {
        let amounts = json!({"amounts": {"y": 1}});
        let story = story.ask("top_up", amounts, raised("ValidationError"));
        story.breaches()
    };
    let other = json!({"amounts": {"x": 1}});
    assert_eq!(refused(added().admit(1)), []);
    assert_eq!(refused(added().on_alice("top_up", other)), []);
    assert_eq!(
        refused(added().with(json!({"consume": {"y": 1}})).admit(1)),
        [(Error, 1)]
    );
}
