//! A known defect or a waiver covers only what it names, and is named if it covers nothing.

use serde_json::{Value, json};

use crate::baseline::{HALVED, REFILL, with_wheel};
use crate::behaviour::{self, RENAMING};
use crate::support::{Desk, wheels};

fn defect(id: &str, listing: &Value) -> Value {
    json!({"id": id, "title": "Ours", "reason": "Why", "cases": [listing]})
}

fn list(desk: &Desk, builds: &Value, observed: &Value) {
    let listing = json!({"scenario": "team/a", "builds": builds, "observed": observed});
    let file = json!({"format": 2, "defects": [defect("ours", &listing)]});
    desk.write("team/known-defects.yaml", file.to_string());
}

/// `next.whl` calls itself 0.18.0, and fails each check as `observed` says. So does `base.whl`, and no release.
fn is_excused_only_by_name_or_by_its_baseline(desk: &Desk, observed: &Value) {
    let run = "run team --candidate next.whl --against next.whl";
    for builds in [json!({}), json!({"app": ">=0.17"})] {
        list(desk, &builds, observed);
        desk.run(run).exits(1).says("leave the baseline out");
        desk.run(&format!("{run} --baseline base.whl")).exits(0);
    }
    list(desk, &json!({"app": ">=0.18"}), observed);
    desk.run(run).exits(0).says("1 known");
}

#[test]
fn a_listed_breach_or_count_is_no_excuse_for_a_regression() {
    let desk = Desk::new();
    with_wheel(&desk, "base.whl", HALVED, None);
    with_wheel(&desk, "next.whl", HALVED, Some("0.18.0"));
    let expecting = "  - drain: { use: $one, name: last, expect: { admitted: 5 } }\n";
    desk.write(
        "team/a.yaml",
        format!(
            "{}{expecting}",
            REFILL.trim_end_matches("  - drain: $one\n")
        ),
    );
    let observed =
        json!({"last.admitted": 0, "too-few/unexplained": 9, "retry-after/unexplained": 9});
    is_excused_only_by_name_or_by_its_baseline(&desk, &observed);
}

#[test]
fn nor_is_a_listed_value() {
    let desk = Desk::new();
    for (name, version) in [("base.whl", None), ("next.whl", Some("0.18.0"))] {
        wheels::write(
            &desk.path(name),
            "zae_limiter/repository.py",
            RENAMING,
            version,
        );
    }
    let expecting = "entity_id: alice }, expect: { value: { name: alice } } }";
    let scenario = behaviour::SCENARIO.replace("entity_id: alice } }", expecting);
    desk.write("team/a.yaml", scenario);
    is_excused_only_by_name_or_by_its_baseline(&desk, &json!({"step 2.value": {"name": "other"}}));
}

#[test]
fn a_release_that_is_worse_than_the_one_before_must_be_named_too() {
    let desk = Desk::new();
    desk.write(
        "team/a.yaml",
        include_str!("../../../scenarios/defects/dropped-refund.yaml"),
    );
    let observed = json!({"afterwards.admitted": 2, "too-few/dropped-refund": 4});
    for (builds, exit) in [(json!({}), 1), (json!({"app": "0.17.0"}), 0)] {
        list(&desk, &builds, &observed);
        desk.run("run team --against 0.17.0").exits(exit);
    }
}

#[test]
fn entries_that_match_nothing_in_any_shard_are_named() {
    let desk = Desk::new();
    let scenario = crate::SMALL.replace("admitted: 5", "admitted: 8") + "snapshot: false\n";
    let defects = ["a", "b", "gone"].map(|name| {
        let listing =
            json!({"scenario": format!("team/{name}"), "observed": {"step 3.admitted": 5}});
        defect(name, &listing)
    });
    let waiver = json!({"change": "removed nothing", "reason": "Meant."});
    let file = json!({"format": 2, "defects": defects, "waivers": [waiver]});
    desk.write("team/known-defects.yaml", file.to_string())
        .write("team/a.yaml", &scenario)
        .write("team/b.yaml", &scenario);
    for shard in [1, 2] {
        let gate = format!("gate team/ --scenarios team --shard {shard}/2 --out {shard}");
        assert!(!desk.run(&gate).exits(0).said.contains("matched nothing"));
    }
    let stale = ["the known defect `gone`", "the waiver `removed nothing`"];
    for command in ["run team", "merge 1 2 --out reports/latest"] {
        desk.run(command).exits(0).says(stale[0]).says(stale[1]);
        assert_eq!(desk.report()["unmatched"], json!(stale));
        assert!(
            desk.read("reports/latest/summary.md")
                .contains("removed nothing")
        );
    }
}
