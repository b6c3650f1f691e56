//! New, inherited or known: what the baseline decides.

use serde_json::{Value, json};

use crate::support::{Desk, Ran, wheels};

pub const REFILL: &str = "format: 2
title: A drained bucket refills
snapshot: false
actors: { app: '>=0.17' }
let: { one: { by: app, entity: mia, resource: ocr, consume: { calls: 1 } } }
steps:
  - deploy: { by: app }
  - set_limits: { by: app, resource: ocr, limits: { calls: { capacity: 10 } } }
  - drain: $one
  - wait: 30s
  - drain: $one
";
pub const HALVED: &str = "_refill = refill_bucket
def refill_bucket(*, refill_amount_milli, **rest):
    return _refill(refill_amount_milli=refill_amount_milli // 2, **rest)";
const BUSY: &str = include_str!("../../../scenarios/defects/busy-bucket-keeps-default.yaml");

pub fn with_wheel(desk: &Desk, name: &str, lines: &str, version: Option<&str>) {
    wheels::write(&desk.path(name), "zae_limiter/bucket.py", lines, version);
}

pub fn failure(desk: &Desk, check: &str) -> Value {
    let report = desk.report();
    let cases = report["cases"].as_array().unwrap().iter();
    let mut failures = cases.flat_map(|case| case["failures"].as_array().unwrap());
    let found = failures.find(|failure| failure["check"] == check);
    found.unwrap_or_else(|| panic!("{report:#}")).clone()
}

#[test]
fn a_regression_is_new_and_says_what_the_baseline_admits() {
    let desk = Desk::new();
    with_wheel(&desk, "slow.whl", HALVED, Some("0.18.0.dev3"));
    desk.write("a.yaml", REFILL).run("run a.yaml").exits(0);
    desk.run("run a.yaml --candidate slow.whl")
        .exits(1)
        .says("new: 0.18.0.dev3 admits 12 where 0.17.0 admits 15.");
    assert_eq!(failure(&desk, "too-few/unexplained")["standing"], "new");
}

#[test]
fn what_the_baseline_has_too_is_shown_and_fails_only_when_strict() {
    let desk = Desk::new();
    with_wheel(&desk, "slow.whl", HALVED, None);
    with_wheel(&desk, "next.whl", &format!("{HALVED}\n# Later."), None);
    let run = "run a.yaml --candidate next.whl --baseline slow.whl";
    desk.write("a.yaml", REFILL)
        .run(run)
        .exits(0)
        .says("Inherited from the baseline");
    assert_eq!(
        failure(&desk, "too-few/unexplained")["standing"],
        "inherited"
    );
    desk.run(&format!("{run} --strict")).exits(1);
    desk.run(&format!("{run} --no-known-defects")).exits(1);
    desk.run("run a.yaml --candidate slow.whl --baseline slow.whl")
        .exits(2)
        .says("is the build under test");
}

/// zae-limiter's #721, in a scenario that expects nothing.
#[test]
fn a_scenario_is_judged_by_the_model_whatever_its_format() {
    let desk = Desk::new();
    let fault = "credit_ceilings = lambda *given, **named: {}";
    wheels::write(&desk.path("back.whl"), "zae_limiter/lease.py", fault, None);
    let scenario = include_str!("../../../scenarios/defects/late-refund.yaml")
        .replace(">=0.14", ">=0.17")
        .replace(", expect: { admitted: 0 }", "");
    for format in ["", "format: 1"] {
        desk.write("a.yaml", scenario.replace("format: 2", format));
        desk.run("run a.yaml").exits(0);
        desk.run("run a.yaml --candidate back.whl").exits(1);
        assert_eq!(failure(&desk, "quota/late-refund")["standing"], "new");
    }
}

#[test]
fn a_limit_that_takes_years_to_refill_locks_nobody_out() {
    let slow = REFILL.replace(
        "capacity: 10",
        "capacity: 2, refill_amount: 1, refill_period: 94608000",
    );
    Desk::new()
        .write("a.yaml", slow)
        .run("run a.yaml --strict")
        .exits(0);
}

#[test]
fn a_listed_defect_that_is_put_back_is_new() {
    let desk = Desk::new();
    let fault = "RateLimiter._item_limit_carriers = staticmethod(lambda *given, **named: [])";
    wheels::write(
        &desk.path("back.whl"),
        "zae_limiter/limiter.py",
        fault,
        None,
    );
    desk.run("gate defects/skipped-reset --candidate back.whl")
        .exits(1);
    assert_eq!(failure(&desk, "too-few/skipped-reset")["standing"], "new");
}

#[test]
fn a_listing_excuses_only_its_builds_up_to_its_bound() {
    let desk = Desk::new();
    desk.write("a.yaml", BUSY.replace(">=0.14", ">=0.17"));
    for (builds, bound, standing) in [
        ("<0.18", 9, "known"),
        ("<0.18", 8, "inherited"),
        ("<0.17", 9, "inherited"),
    ] {
        let explains = json!([{"invariant": "rate", "cause": "stale-terms", "builds": builds, "at_most": bound}]);
        let defect = json!({"id": "mine", "title": "Mine", "reason": "Why", "cases": [], "explains": explains});
        desk.write(
            "list.yaml",
            json!({"format": 2, "defects": [defect]}).to_string(),
        );
        desk.run("run a.yaml --no-known-defects --known-defects list.yaml")
            .exits(1);
        assert_eq!(failure(&desk, "rate/stale-terms")["standing"], standing);
    }
    let open = json!({"id": "mine", "title": "Mine", "reason": "Why", "cases": [], "explains": [{"invariant": "rate", "cause": "stale-terms"}]});
    desk.write(
        "list.yaml",
        json!({"format": 2, "defects": [open]}).to_string(),
    )
    .run("run a.yaml --known-defects list.yaml")
    .exits(2)
    .says("`builds`");
}

#[test]
fn a_regression_is_accepted_only_by_an_entry_that_leaves_the_baseline_out() {
    let desk = Desk::new();
    with_wheel(&desk, "slow.whl", HALVED, Some("0.18.0.dev3"));
    desk.write("a.yaml", REFILL);
    for (builds, exit) in [(">=0.18", 0), (">=0.17", 1)] {
        let entry = |invariant| json!({"invariant": invariant, "cause": "unexplained", "builds": builds, "at_most": 3});
        let explains = [entry("too-few"), entry("retry-after")];
        let defect = json!({"id": "mine", "title": "Mine", "reason": "Why", "cases": [], "explains": explains});
        desk.write(
            "list.yaml",
            json!({"format": 2, "defects": [defect]}).to_string(),
        )
        .run("run a.yaml --candidate slow.whl --known-defects list.yaml")
        .exits(exit);
    }
}

/// It halves the refill where this Python condition holds.
fn halved_if(condition: &str) -> String {
    let halved = format!("refill_amount_milli // (2 if {condition} else 1)");
    let coin = "import functools, random\ncoin = functools.cache(random.random)\nCOIN = 0.15472597557075451";
    format!(
        "{coin}\n{}",
        HALVED.replace("refill_amount_milli // 2", &halved)
    )
}

#[test]
fn a_new_breach_does_not_hide_behind_an_inherited_one_of_its_limit() {
    let desk = Desk::new();
    let is_early = "rest['now_ms'] % 3_600_000 < 45_000";
    with_wheel(&desk, "early.whl", &halved_if(is_early), None);
    with_wheel(
        &desk,
        "late.whl",
        &halved_if(&format!("not {is_early}")),
        None,
    );
    let twice = REFILL.replace("capacity: 10", "capacity: 12") + "  - wait: 30s\n  - drain: $one\n";
    desk.write("a.yaml", twice)
        .run("run a.yaml --candidate late.whl --baseline early.whl")
        .exits(1);
    assert_eq!(failure(&desk, "too-few/unexplained")["standing"], "new");
}

/// On seed 0, `coin()` is `COIN`.
fn on_a_raced_history(baseline_errs_if: &str, candidate_errs_if: &str) -> (Desk, Ran) {
    let desk = Desk::new();
    with_wheel(&desk, "base.whl", &halved_if(baseline_errs_if), None);
    with_wheel(&desk, "next.whl", &halved_if(candidate_errs_if), None);
    let race = "  - concurrently: { lanes: [create_entity: { by: app, entity: org }, open: { by: other }] }\n";
    let raced = REFILL.replace("'>=0.17' }", "'>=0.17', other: { same_as: app } }") + race;
    let ran =
        (desk.write("a.yaml", raced)).run("run a.yaml --candidate next.whl --baseline base.whl");
    (desk, ran)
}

#[test]
fn a_candidate_that_is_worse_on_some_seeds_and_better_on_none_fails() {
    let (desk, ran) = on_a_raced_history("coin() >= 0.5", "True");
    ran.exits(1).says("admits 12 where 0.17.0 admits 15");
    assert_eq!(failure(&desk, "too-few/unexplained")["standing"], "new");
}

#[test]
fn one_that_errs_as_often_on_other_seeds_passes() {
    let (_, ran) = on_a_raced_history("coin() >= 0.5", "coin() < 0.5");
    ran.exits(0).says("Inherited from the baseline");
}

#[test]
fn one_that_more_seeds_do_not_decide_is_not_checked() {
    let (_, ran) = on_a_raced_history("coin() != COIN", "True");
    ran.exits(3)
        .says("Of 128 more, it does worse on 0 and better on 0.");
}
