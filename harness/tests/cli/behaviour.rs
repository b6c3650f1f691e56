//! The behaviour diff, with its waivers.

use serde_json::json;

use crate::support::{Desk, wheels};

const RUN: &str = "gate team/ --scenarios team --candidate candidate.whl --against 0.17.0";
pub const SCENARIO: &str = "format: 2
title: An entity is made
actors: { app: '>=0.17' }
snapshot: false
steps:
  - deploy: { by: app }
  - call: { by: app, method: create_entity, with: { entity_id: alice } }
";
pub const RENAMING: &str = "_create = Repository.create_entity
Repository.create_entity = lambda self, entity_id: _create(self, entity_id, 'other')";

#[test]
fn a_difference_from_a_named_baseline_fails_unless_it_is_waived() {
    let desk = Desk::new();
    let wheel = desk.path("candidate.whl");
    wheels::write(&wheel, "zae_limiter/repository.py", RENAMING, None);
    desk.write(
        "team/made.yaml",
        format!("{SCENARIO}behaviour_diff: '>=0.17'"),
    );
    (desk.run(RUN).exits(1)).says("in team/made, create_entity answers with another value.name");

    let report = desk.report();
    let differences = report["cases"][0]["differences"].as_array().unwrap().iter();
    let waivers = differences.map(|own| json!({"change": own["change"], "reason": "Meant."}));
    let waivers = Vec::from_iter(waivers);
    for (chosen, exit) in [(&waivers[1..], 1), (&waivers[..], 0)] {
        desk.write("w.yaml", json!({"waivers": chosen}).to_string())
            .run(&format!("{RUN} --waivers w.yaml"))
            .exits(exit);
    }
}

fn with_a_renaming_wheel(baselines: &str) -> Desk {
    let desk = Desk::new();
    let wheel = desk.path("candidate.whl");
    wheels::write(&wheel, "zae_limiter/repository.py", RENAMING, None);
    let scenario = SCENARIO.replace(">=0.17", ">=0.16");
    desk.write(
        "team/made.yaml",
        format!("{scenario}behaviour_diff: '{baselines}'"),
    );
    desk
}

#[test]
fn a_baseline_that_is_too_old_to_compare_with_is_no_pass() {
    let desk = with_a_renaming_wheel(">=0.17");
    desk.run(&format!("{RUN} --baseline 0.16.0"))
        .exits(3)
        .says("behaviour was not compared");
    // No earlier build could stand in for the first release of the range.
    desk.run("gate team/ --scenarios team --against 0.17.0")
        .exits(0)
        .says("Behaviour changes from 0.16.0 to 0.17.0: 1 not compared");
}

#[test]
fn a_patch_is_compared_with_its_own_minor_release_whatever_the_range() {
    with_a_renaming_wheel(">=0.30").run(RUN).exits(1);
}

#[test]
fn bisect_follows_a_difference() {
    let desk = with_a_renaming_wheel(">=0.17");
    desk.run("bisect team/made.yaml --from 0.17.0 --to candidate.whl --against 0.17.0")
        .exits(0)
        .says("create_entity answers with another value.name");
    desk.run("bisect team/made.yaml --from 0.16.0 --to 0.17.0 --against 0.17.0")
        .exits(0)
        .says("not compared from 0.16.0 to 0.17.0");
}
