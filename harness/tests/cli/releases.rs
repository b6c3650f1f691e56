//! Which releases a candidate meets, and which roles it fits.

use serde_json::json;

use crate::SMALL;
use crate::support::{Desk, Ran, column, wheels};

fn wheel(desk: &Desk, name: &str, version: &str) {
    let lines = format!("__version__ = version = '{version}'");
    wheels::write(
        &desk.path(name),
        "zae_limiter/_version.py",
        &lines,
        Some(version),
    );
}

/// With a folder in place of the package index.
fn run(desk: &Desk, index: &str, arguments: &str) -> Ran {
    let mut command = desk.command(arguments);
    command
        .env_remove("ZAE_COMPAT_RELEASES")
        .env("PIP_NO_INDEX", "1")
        .env("PIP_FIND_LINKS", desk.path(index));
    Ran::of(&mut command)
}

#[test]
fn a_new_release_is_met_and_is_the_baseline_also_when_the_index_is_down() {
    let desk = Desk::new();
    desk.write("index/.keep", "")
        .write("a.yaml", SMALL.replace("0.17.0", ">0.17"));
    wheel(&desk, "index/zae_limiter-0.90.0-py3-none-any.whl", "0.90.0");
    wheel(&desk, "next.whl", "0.91.0.dev1");
    desk.run("run a.yaml --candidate next.whl").exits(0);
    for index in ["index", "down"] {
        let ran = run(&desk, index, "run a.yaml --candidate next.whl").exits(0);
        let first = ran.stdout.lines().next().unwrap();
        assert_eq!(first, "Testing 0.91.0.dev1, with the baseline 0.90.0");
        let met = column(&desk.report(), "builds")
            .into_iter()
            .map(|(_, builds)| builds["app"].clone());
        assert_eq!(Vec::from_iter(met), ["0.90.0", "0.91.0.dev1"]);
    }
    run(&desk, "index", "run a.yaml")
        .exits(0)
        .says("Testing 0.90.0, with the baseline 0.17.0");
    run(
        &desk,
        "down",
        "run a.yaml --candidate next.whl --candidate-version 0.92.0",
    )
    .exits(3)
    .says("between 0.90.0 and 0.92.0 are unknown");
}

#[test]
fn a_patch_release_is_compared_with_the_one_before_it() {
    let desk = Desk::new();
    desk.run("gate storage/diff --candidate 0.15.1 --against 0.15.1")
        .exits(0)
        .says("Testing 0.15.1, with the baseline 0.15.0");
    assert_eq!(desk.report()["run"]["baseline"], "0.15.0");
}

#[test]
fn a_pull_requests_wheel_plays_the_roles_and_steps_of_the_next_release() {
    let desk = Desk::new();
    wheel(&desk, "request.whl", "0.17.1.dev1");
    let header = "format: 2\ntitle: Next\nsnapshot: false";
    let deploys = "steps:\n  - deploy: { by: new }\n  - open: { by: old }";
    let roles = "actors: { new: '>=0.18', old: { just_before: new } }";
    desk.write(
        "team/role.yaml",
        format!("{header}\n{roles}\n{deploys}\n  - stack: {{ expect: {{ stamp: $new }} }}"),
    );
    let gate = "gate team/ --scenarios team --candidate request.whl";
    desk.run(gate).exits(0);
    let cast = (
        json!("team/role/new=0.17.1.dev1,old=0.17.0"),
        json!({"new": "0.18.0", "old": "0.17.0"}),
    );
    assert_eq!(column(&desk.report(), "builds"), [cast]);
    let roles = "actors: { new: '>=0.17', old: { same_as: new } }";
    let fails = "call: { by: new, method: lock_resource, when: { new: '>=0.18' } }";
    desk.write(
        "team/step.yaml",
        format!("{header}\n{roles}\n{deploys}\n  - {fails}"),
    )
    .run(gate)
    .exits(2)
    .says("no build of this run has `Repository.lock_resource`");
}
