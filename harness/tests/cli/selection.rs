//! What the user names is run, and a replay command runs it again.

use std::process::Command;

use serde_json::Value;

use crate::SMALL;
use crate::support::{Desk, Ran, cases, column};

const HIDDEN: &str = "hidden-config/other-limits-enforced";

/// A scenario that starts no actor, with these roles and this matrix.
fn idle(actors: &str, matrix: &str) -> String {
    format!(
        "format: 2\ntitle: Idle\nsnapshot: false\nactors: {actors}\n{matrix}\nsteps: [wait: 1s]\n"
    )
}

#[test]
fn a_filter_selects_every_case_that_it_matches() {
    let desk = Desk::new();
    let cells = |actors| {
        idle(actors, "matrix: {animal: {ant: 1s, zebra: 2s}}").replace("wait: 1s", "wait: $animal")
    };
    desk.write("team/zebra.yaml", idle("{app: '>=0.17'}", ""))
        .write("team/role.yaml", idle("{zebra: '0.17.0'}", ""))
        .write("team/cell.yaml", cells("{app: '>=0.17'}"))
        .write("team/pinned.yaml", cells("{app: '0.17.0'}"))
        .write("team/unreleased.yaml", idle("{app: '0.99.0'}", ""));
    let selected = |filter: &str| {
        let gate = format!("gate --scenarios team --against 0.17.0 {filter}");
        desk.run(&gate).exits(0);
        let report = desk.report();
        Value::from_iter(cases(&report).map(|case| case["id"].clone()))
    };
    let all = [
        "team/cell/app=0.17.0/animal=zebra",
        "team/pinned/app=0.17.0/animal=zebra",
        "team/role/zebra=0.17.0",
        "team/zebra/app=0.17.0",
    ];
    assert_eq!(selected("zebra"), Value::from(all));
    assert_eq!(selected("17.0/*=zeb"), Value::from(&all[..2]));
}

#[test]
fn a_name_that_is_only_skipped_is_no_pass_in_any_shard() {
    let desk = Desk::new();
    desk.write("team/small.yaml", idle("{app: '>=0.17'}", ""));
    for shard in ["1/1", "1/2"] {
        let gate = format!("gate --scenarios team --against 0.16.0 {HIDDEN} team/ --shard {shard}");
        desk.run(&gate).exits(3).says(&format!(
            "`{HIDDEN}` did not run: no builds of this run fit"
        ));
        assert!(cases(&desk.report()).any(|case| case["status"] == "pass"));
    }
}

#[test]
fn each_way_to_name_something_requires_it_to_run() {
    let desk = Desk::new();
    let stepless =
        idle("{app: '>=0.17'}", "").replace("wait: 1s", "sweep: {when: {app: '>=0.99'}}");
    desk.write("team/good.yaml", idle("{app: '0.17.0'}", ""))
        .write("team/go.yaml", idle("{app: '>=0.99'}", ""))
        .write("other/stepless.yaml", stepless);
    let good = "--case team/good/app=0.17.0";
    for (arguments, name) in [
        ("run team/good.yaml team/go.yaml", "`team/go.yaml`"),
        ("run team other", "`other`"),
        ("run team", "`team/go`"),
        ("gate --scenarios team team/", "`team/go`"),
        ("gate --scenarios team team/go", "`team/go`"),
        (&format!("run team {good} --case team/go"), "`team/go`"),
        ("run team/good.yaml --candidate 0.16.0", "the candidate"),
    ] {
        desk.run(&format!("{arguments} --against 0.17.0"))
            .exits(3)
            .says(&format!("{name} did not run"));
    }
    desk.run("run team/good.yaml --against 0.16.0")
        .exits(0)
        .says("note: 0.16.0 has no role");
}

#[test]
fn a_version_may_be_spelled_as_its_tag_wherever_a_build_is_named() {
    let desk = Desk::new();
    desk.write(
        "team/tags.yaml",
        idle("{new: v0.17.0, old: '>=v0.15, <v0.17'}", ""),
    )
    .run("run team --candidate v0.17.0 --candidate-version v0.17.0 --against v0.16.0")
    .exits(0);
    assert_eq!(
        desk.report()["cases"][0]["id"],
        "team/tags/new=0.17.0,old=0.16.0"
    );
}

/// Pastes the first case's replay command into a shell.
fn replay(desk: &Desk, report: &Value) -> Ran {
    let line = report["cases"][0]["replay"].as_str().unwrap();
    let mut shell = Command::new("sh");
    let define = "zae() { \"$0\" \"$@\"; }; ";
    shell.args([
        "-c",
        &line.replacen("zae-compat", &format!("{define}zae"), 1),
    ]);
    shell.arg(env!("CARGO_BIN_EXE_zae-compat"));
    shell.env("ZAE_COMPAT_CACHE", crate::support::cache());
    shell.env("ZAE_COMPAT_RELEASES", "0.17.0");
    Ran::of(shell.current_dir(desk.path("")))
}

#[test]
fn a_replay_command_has_the_options_and_the_files_of_its_run() {
    let desk = Desk::new();
    let listing = "{scenario: deep/small, observed: {step 3.admitted: 5}}";
    let defects = format!("defects: [{{id: ours, title: Few, reason: None, cases: [{listing}]}}]");
    desk.write("our team/known-defects.yaml", defects).write(
        "our team/very/deep/small.yaml",
        SMALL.replace("admitted: 5", "admitted: 8"),
    );
    desk.run("run 'our team' --actor-timeout '1m 7s' --seed 3 --strict --against v0.17.0 -j 1")
        .exits(1);
    let first = desk.report();
    assert_eq!(first["cases"][0]["known"][0], "ours");
    replay(&desk, &first).exits(1);
    let second = desk.report();
    assert_eq!(second["cases"], first["cases"]);
    assert_eq!(second["run"]["options"][0], "--actor-timeout=1m 7s");
    assert_eq!(column(&second, "status")[0].1, "fail");
}
