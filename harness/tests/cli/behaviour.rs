//! The behaviour diff, with its waivers.

use serde_json::json;

use crate::support::{Desk, wheels};

const RUN: &str = "gate team/ --scenarios team --candidate candidate.whl --against 0.17.0";
const SCENARIO: &str = "format: 2
title: An entity is made
actors: { app: '>=0.17' }
snapshot: false
steps:
  - deploy: { by: app }
  - call: { by: app, method: create_entity, with: { entity_id: alice } }
behaviour_diff:";
const RENAMING: &str = "_create = Repository.create_entity
Repository.create_entity = lambda self, entity_id: _create(self, entity_id, 'other')";

#[test]
fn a_difference_from_a_named_baseline_fails_unless_it_is_waived() {
    let desk = Desk::new();
    let wheel = desk.path("candidate.whl");
    wheels::write(&wheel, "zae_limiter/repository.py", RENAMING, None);
    let compared_with = |range| desk.write("team/made.yaml", format!("{SCENARIO} '{range}'"));
    compared_with("<0.17").run(RUN).exits(0);
    (compared_with(">=0.17").run(RUN).exits(1))
        .says("in team/made, create_entity answers with another value.name");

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
