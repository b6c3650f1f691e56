//! `tolerant` lets a step fail, and does nothing else.

use crate::SMALL;
use crate::support::{Desk, Ran};

fn run(keys: &str, step: &str) -> Ran {
    let scenario = format!("tolerant: true\n{keys}\n{SMALL}  - {step}\n");
    (Desk::new().write("small.yaml", scenario)).run("run small.yaml --strict")
}

#[test]
fn a_step_may_fail() {
    run(
        "",
        "set_limits: { by: app, limits: { rpm: { capacity: 0 } } }",
    )
    .exits(0);
}

#[test]
fn a_fault_must_still_fire() {
    let step = "create_entity: { by: app, entity: org, faults: [{ request: Scan, inject: deny }] }";
    run("", step).exits(3).says("never sent the request");
    run("optional_faults: true", step).exits(0);
    run("generated: true", step).exits(0);
}

#[test]
fn a_name_must_still_be_right() {
    for step in [
        "acquire: { by: app, entity: alice, resource: gtp-4, consume: { rpm: 1 } }",
        "heat: { entity: alice, resource: claude }",
    ] {
        run("", step).exits(2).says("small.yaml:11");
    }
}

#[test]
fn a_bucket_that_keeps_a_changed_default_is_still_reported() {
    let steps = "set_limits: { by: app, resource: gpt-4, limits: { rpm: { capacity: 1 } } }
  - wait: 2m
  - acquire: { by: app, entity: alice, resource: gpt-4, consume: { rpm: 1 }, times: 5 }";
    run("", steps).exits(1).says("rate/pending-default");
    run("generated: true", steps).exits(0);
}

#[test]
fn a_word_that_only_the_sync_api_has_is_no_misspelling() {
    let opening = |option| {
        let scenario = format!(
            "title: Sync
actors: {{ app: {{ version: '0.17.0', api: sync }} }}
steps: [deploy: {{ by: app }}, open: {{ by: app, builder: {{ {option}: serial }} }}]"
        );
        (Desk::new().write("sync.yaml", scenario)).run("run sync.yaml")
    };
    opening("parallel_mode").exits(0);
    opening("parallel_style").exits(2);
}
