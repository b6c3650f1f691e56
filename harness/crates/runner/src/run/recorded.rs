//! Tests of what a history records about each kind of step, on the newest release.

use itertools::Itertools;
use serde_json::{Value, json};

use super::testing;
use domain::action::{Manifest, Open};
use domain::history::{Entry, History, Intent, Provisioning};
use domain::release::Release;

/// Plays a scenario that must pass.
fn play(actors: &str, steps: &str) -> History {
    let actors = actors.replace("NEWEST", &format!("version: '{}'", Release::NEWEST.name()));
    let (engine, text) = (
        testing::engine(),
        format!("title: A test\nactors: {actors}\nsteps:{steps}"),
    );
    let (case, plan, history) = testing::play(&engine, &text);
    assert_eq!(engine.judge(&case, &plan, &history).failures, []);
    history
}

fn intents(history: &History, step: usize) -> Vec<Intent> {
    let calls = history.operations.iter().filter(|o| o.step == Some(step));
    calls.map(|operation| operation.intent.clone()).collect()
}

#[test]
fn a_held_lease_stays_open_while_another_lane_runs() {
    for api in ["async", "sync"] {
        let history = play(
            &format!("{{ holder: {{ NEWEST, api: {api} }}, other: {{ NEWEST }} }}"),
            "
  - create_table: { by: holder }
  - set_limits: { by: holder, limits: { rpd: { capacity: 1, refill_period: 86400 } } }
  - open: { by: other, rejection_cache_ttl: 0 }
  - concurrently:
      lanes:
        - acquire: { by: holder, entity: a, resource: r, consume: { rpd: 1 }, held_for: 90s, rollback: true }
        - - wait: 89s
          - acquire: { by: other, entity: a, resource: r, consume: { rpd: 1 }, expect: { limited: 1 } }
  - acquire: { by: other, entity: a, resource: r, consume: { rpd: 1 }, expect: { admitted: 1 } }",
        );
        let of_step = |step| history.operations.iter().position(|o| o.step == Some(step));
        let (held, refused) = (of_step(3).unwrap(), of_step(5).unwrap());
        let admissions = history
            .log
            .iter()
            .positions(|entry| matches!(entry, Entry::Admitted(_)));
        let index = admissions.exactly_one().unwrap();
        assert!(matches!(history.log[index], Entry::Admitted(call) if call == held));
        let (held, refused) = (&history.operations[held], &history.operations[refused]);
        assert!((held.span.start..refused.span.start).contains(&index));
        assert_eq!(held.ended_ms - held.began_ms, 90_000);
    }
}

#[test]
fn an_intent_says_what_config_was_asked_for() {
    let history = play(
        "{ admin: { NEWEST } }",
        "
  - deploy: { by: admin }
  - open: { by: admin, config_cache_ttl: 5 }
  - apply: { by: admin, manifest: &five { system: { limits: { rpm: { capacity: 5 } } } } }
  - cli: { by: admin, arguments: [limits, plan], manifest: *five }
  - provision: { manifest: *five }
  - custom_resource: { by: admin, manifest: *five }
  - custom_resource:
      by: admin
      manifest: { system: { limits: { rpm: { capacity: 6 } } } }
      faults: [{ request: write config, inject: kill, nth: 1 }]
      expect: { status: NO_RESPONSE }
  - custom_resource: { by: admin }
  - read: { by: admin, reader: provisioner, entity: a, resource: r }",
    );
    let manifest = |capacity: u32| -> Manifest {
        let system = json!({"limits": {"rpm": {"capacity": capacity}}});
        Manifest::from_iter([("system".to_owned(), system)])
    };
    let cli = |command: &str, capacity| Intent::Cli {
        arguments: vec!["limits".to_owned(), command.to_owned()],
        manifest: Some(manifest(capacity)),
    };
    let apply = |capacity| Intent::Provision(Provisioning::Apply(manifest(capacity)));
    let read = || Intent::Provision(Provisioning::Read);
    let open = Open {
        config_cache_ttl: Some(5),
        ..Open::default()
    };
    let expected = [
        vec![Intent::Open(open)],
        vec![cli("apply", 5), apply(5)],
        vec![cli("plan", 5), read()],
        vec![apply(5)],
        vec![cli("cfn-template", 5), apply(5)],
        vec![cli("cfn-template", 6), apply(6), apply(5)],
        vec![Intent::Provision(Provisioning::Delete)],
        vec![read()],
    ];
    for (expected, step) in expected.into_iter().zip(1..) {
        assert_eq!(intents(&history, step), expected, "step {step}");
    }
}

#[test]
fn typed_admin_steps_work_and_are_recorded_as_calls() {
    let history = play(
        "{ app: { NEWEST } }",
        "
  - deploy: { by: app }
  - set_limits: { by: app, limits: { day: { capacity: 2, reset_schedule: [{ cron: 0 0 * * * }] } } }
  - create_entity: { by: app, entity: org }
  - create_entity: { by: app, entity: a }
  - disable: { by: app, resource: r }
  - acquire: { use: &ask { by: app, entity: a, resource: r, consume: { day: 1 }, times: 4 }, expect: { refused: 4 } }
  - enable: { by: app, entity: a, resource: r }
  - acquire: { use: *ask, expect: { admitted: 2 } }
  - top_up: { by: app, entity: a, resource: r, amounts: { day: 3 } }
  - acquire: { use: *ask, expect: { admitted: 3 } }
  - reset_bucket: { by: app, entity: a, resource: r, limits: [day] }
  - acquire: { use: *ask, expect: { admitted: 2 } }
  - clear_disabled: { by: app, entity: a, resource: r }
  - bypass: { by: app, entity: a }
  - acquire: { use: *ask, expect: { admitted: 4 } }
  - set_parent: { by: app, entity: a, parent: org }
  - set_parent: { by: app, entity: a }",
    );
    let calls: Vec<Value> = (4..17)
        .flat_map(|step| intents(&history, step))
        .filter_map(|intent| match intent {
            Intent::Call(method, arguments) => Some(json!({method: arguments})),
            _ => None,
        })
        .collect();
    let expected = json!([
        {"disable_resource": {"resource": "r"}},
        {"enable_entity": {"entity_id": "a", "resource": "r"}},
        {"top_up": {"entity_id": "a", "resource": "r", "amounts": {"day": 3}}},
        {"reset_bucket": {"entity_id": "a", "resource": "r", "limits": ["day"]}},
        {"clear_entity_disabled": {"entity_id": "a", "resource": "r"}},
        {"bypass_entity": {"entity_id": "a"}},
        {"set_parent": {"entity_id": "a", "parent_id": "org"}},
        {"set_parent": {"entity_id": "a", "parent_id": null}},
    ]);
    assert_eq!(json!(calls), expected);
}
