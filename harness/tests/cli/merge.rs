//! `merge`: only all the parts of one run make a pass.

use serde_json::json;

use crate::support::Desk;

/// Two cases for each older release, none of which starts an actor.
const IDLE: &str = "format: 2
title: Idle
snapshot: false
actors: { new: '>=0.17', old: '<0.17' }
matrix: { pause: [1s, 2s] }
steps: [wait: $pause]
";

fn gate(desk: &Desk, options: &str) {
    desk.write("team/idle.yaml", IDLE)
        .run(&format!("gate --scenarios team team/ {options}"))
        .exits(0);
}

#[test]
fn a_missing_set_of_older_builds_is_noticed() {
    let desk = Desk::new();
    gate(&desk, "--against 0.14.0 --out a");
    gate(&desk, "--against 0.15.1 --out b");
    gate(&desk, "--against v0.16.0 --out c");
    let merge = |arguments: &str| desk.run(&format!("merge {arguments} --out whole"));
    merge("a b c").exits(0).says("6 pass");
    desk.run("merge whole --against 0.15.1 --out again")
        .exits(0);
    merge("a c").exits(2).says("against `0.15.1` is missing");
    assert_eq!(desk.report_in("whole")["verdict"], "error");
    merge("a")
        .exits(2)
        .says("against `0.15.1`, `0.16.0` is missing");
    merge("a --against 0.14.0").exits(0);
    merge("a c --against 'v0.14.0, 0.16'").exits(0);
    merge("a --against 0.14.0 --against 0.16.0").exits(2);
    // The candidate is no stand-in for the release of its version.
    merge("a b c --against 0.17.0").exits(2);
}

#[test]
fn a_scenario_that_fits_the_builds_of_one_part_has_run() {
    let desk = Desk::new();
    desk.write("team/oldest.yaml", IDLE.replace("<0.17", "<0.15"));
    gate(&desk, "--against 0.14.0 --out a");
    desk.run("gate --scenarios team team/ --against 0.16.0 --out b")
        .exits(3);
    desk.run("merge a b --against 0.14.0,0.16.0 --out whole")
        .exits(0);
    desk.run("merge b --against 0.16.0 --out whole")
        .exits(3)
        .says("`team/oldest` did not run");
}

#[test]
fn a_part_that_is_cut_short_empty_or_of_another_run_is_refused() {
    let desk = Desk::new();
    gate(&desk, "--against 0.16.0 --shard 1/2 --out one");
    gate(&desk, "--against 0.16.0 --shard 2/2 --out two");
    let merge = || desk.run("merge one two --against 0.16.0 --out whole");
    merge().exits(0);
    let (text, whole) = (desk.read("two/report.json"), desk.report_in("two"));
    let changes = [
        ("/cases", json!([]), "gives `error`"),
        ("/scope/cases", json!(4), "should hold 2"),
        ("/cases", desk.report_in("one")["cases"].take(), "not those"),
        ("/cases/0/status", json!("skip"), "gives `error`"),
        ("/verdict", json!("fail"), "its verdict is `fail`"),
        ("/claims", json!([]), "differ in their claims"),
        ("/defects", json!([]), "differ in their known defects"),
        ("/run/shard/count", json!(0), "no shard 2/0"),
        (
            "/run/harness",
            json!("zae-compat 9"),
            "differ in their harness version",
        ),
        ("/run/baseline", json!("0.15.1"), "differ in their baseline"),
    ];
    for (place, value, complaint) in changes {
        let mut changed = whole.clone();
        *changed.pointer_mut(place).unwrap() = value;
        desk.write("two/report.json", changed.to_string());
        merge().exits(2).says(complaint);
        assert_eq!(desk.report_in("whole")["verdict"], "error");
    }
    for cut in ["", "{}", &text[..text.floor_char_boundary(text.len() / 2)]] {
        desk.write("two/report.json", cut);
        merge().exits(2).says("cannot read two/report.json");
    }
    desk.write(
        "two/report.json",
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
    );
    merge().exits(0);
    gate(
        &desk,
        "--against 0.16.0 --shard 2/2 --actor-timeout 1m --out two",
    );
    merge().exits(2).says("differ in their options");
    desk.run("gate --candidate typo.whl --out two").exits(2);
    merge().exits(3).says("typo.whl");
}
