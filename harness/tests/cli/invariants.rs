//! Each invariant fires where a scenario expects nothing, and is quiet on the release.
//!
//! Quota, cascade, refused-write, stamp, recovery and shards also fire on released builds, in the known defects and
//! accepted risks.

use crate::support::{Desk, wheels};

const SETUP: &str = "format: 2
title: Expects nothing
actors: { app: \"0.17.0\" }
tolerant: true
let: { alice: { by: app, entity: alice, resource: gpt-4, consume: { tokens: 1 } } }
steps:
  - deploy: { by: app }
  - create_entity: { by: app, entity: org }
  - create_entity: { by: app, entity: alice, parent: org, cascade: true }
";
const RATE: &str = "set_limits: { by: app, limits: { tokens: { capacity: 3 } } }";
const QUOTA: &str =
    "set_limits: { by: app, limits: { tokens: { capacity: 3, reset_after_seconds: 3600 } } }";
const FAST_CLOCK: &str = "Repository._now_ms = lambda self: int(sys.modules['time'].time() * 2000)";

fn fires_only_on_the_fault(invariant: &str, steps: &[&str], fault: &str) {
    let desk = Desk::new();
    desk.write("case.yaml", format!("{SETUP}  - {}", steps.join("\n  - ")))
        .run("run case.yaml")
        .exits(0);
    wheels::write(
        &desk.path("faulty.whl"),
        "zae_limiter/repository.py",
        fault,
        None,
    );
    desk.run("run case.yaml --candidate faulty.whl").exits(1);
    let failures = desk.report()["cases"][0]["failures"].take();
    assert!(
        failures
            .as_array()
            .unwrap()
            .iter()
            .any(|failure| failure["signature"]["invariant"] == invariant),
        "{failures:#}"
    );
}

#[test]
fn quota() {
    fires_only_on_the_fault(
        "quota",
        &[QUOTA, "drain: $alice", "wait: 31m", "drain: $alice"],
        FAST_CLOCK,
    );
}

#[test]
fn rate() {
    fires_only_on_the_fault(
        "rate",
        &[RATE, "drain: $alice", "wait: 20s", "drain: $alice"],
        FAST_CLOCK,
    );
}

#[test]
fn cascade() {
    let fault = "sys.modules['zae_limiter.models'].Entity.cascade = property(lambda _: False, lambda *_: None)";
    fires_only_on_the_fault("cascade", &[RATE, "acquire: $alice"], fault);
}

#[test]
fn refused_write() {
    let fault = "_gate = Repository._require_readers
async def _write_first(self, *arguments, **options):
    await self.create_entity('stray')
    await _gate(self, *arguments, **options)
Repository._require_readers = _write_first";
    fires_only_on_the_fault(
        "refused-write",
        &["set_version: { stamp: '0.14.0' }", QUOTA],
        fault,
    );
}

#[test]
fn minimum() {
    let fault = "Repository.set_version_record = functools.partialmethod(Repository.set_version_record, client_min_version='0.0.0')";
    fires_only_on_the_fault(
        "minimum",
        &[QUOTA, "upgrade: { by: app, flags: [--force] }"],
        fault,
    );
}

#[test]
fn stamp() {
    let fault = "_set = Repository.set_version_record
Repository.set_version_record = lambda self, **record: _set(self, **{**record, 'lambda_version': '0.18.0'})";
    fires_only_on_the_fault("stamp", &[RATE], fault);
}

#[test]
fn recovery() {
    fires_only_on_the_fault(
        "recovery",
        &[QUOTA, "drain: $alice"],
        "Repository._now_ms = lambda self: 1767614400000",
    );
}

#[test]
fn shards() {
    let doubling = "repeat: { times: 7, steps: [heat: { entity: bob, resource: gpt-4, left: 0 }, acquire: { use: $alice, entity: bob, times: 3 }] }";
    let roomy = RATE.replace('3', "100000");
    fires_only_on_the_fault(
        "shards",
        &[&roomy, doubling],
        "schema.MAX_SHARD_COUNT = 128",
    );
}

/// The signatures of the breaches in a history of `old` (0.14.0) and `new` (0.17.0).
fn breaches(steps: &[&str]) -> Vec<String> {
    let opening = "format: 2
title: Expects nothing
actors: { old: \"0.14.0\", new: \"0.17.0\" }
tolerant: true
let:
  alice: { entity: alice, resource: gpt-4 }
  daily: { capacity: 4, reset_schedule: [{ cron: \"0 0 * * *\" }] }
steps:
  - deploy: { by: new }";
    let desk = Desk::new();
    desk.write(
        "case.yaml",
        format!("{opening}\n  - {}", steps.join("\n  - ")),
    )
    .run("run --strict case.yaml");
    let failures = desk.report()["cases"][0]["failures"].take();
    let signatures = failures
        .as_array()
        .unwrap()
        .iter()
        .map(|failure| &failure["signature"]);
    signatures
        .map(|one| {
            format!(
                "{}/{}",
                one["invariant"].as_str().unwrap(),
                one["cause"].as_str().unwrap()
            )
        })
        .collect()
}

#[test]
fn an_old_client_that_names_every_limit_is_refused_for_the_missing_one() {
    let steps = [
        "acquire: { use: $alice, by: new, consume: { daily: 1 }, limits: { daily: $daily } }",
        "acquire: { use: $alice, by: old, consume: { daily: 1, rpm: 1 }, limits: { daily: $daily, rpm: { capacity: 8 } } }",
    ];
    assert_eq!(
        breaches(&steps),
        ["too-few/missing-balance", "recovery/missing-balance"]
    );
}

#[test]
fn an_old_client_that_draws_a_missing_shard_is_refused_for_that() {
    let steps = [
        "set_limits: { use: $alice, by: old, limits: { daily: { capacity: 64, reset_schedule: [cron: 0 0 * * *] } } }",
        "acquire: { use: $alice, by: old, consume: { daily: 62 } }",
        "repeat: { times: 12, steps: [heat: { use: $alice, left: 0 }, acquire: { use: $alice, by: old, consume: { daily: 1 } }] }",
        "cool: $alice",
    ];
    assert_eq!(breaches(&steps), ["recovery/unmade-shard"]);
}

#[test]
fn a_window_that_never_opens_is_explained_only_by_a_caller_that_did_not_resolve_it() {
    let after = |write| {
        breaches(&[
            "set_limits: { by: new, resource: gpt-4, limits: { calls: { capacity: 3 } } }",
            "acquire: { use: $alice, by: old, consume: { calls: 1 } }",
            "set_limits: { use: $alice, by: new, limits: { calls: { capacity: 3, reset_after_seconds: 3600 } } }",
            "wait: 5m",
            write,
            "stop: { by: old }",
            "drain: { use: $alice, by: new, consume: { calls: 1 } }",
        ])
    };
    assert_eq!(
        after("acquire: { use: $alice, by: old, consume: { calls: 1 } }"),
        ["recovery/unopened-window"]
    );
    // A window that opened would have begun with all three, and only two are admitted.
    assert_eq!(
        after("seed: { use: $alice, item: bucket, remove: [vu] }"),
        ["too-few/unexplained", "recovery/unexplained"]
    );
}

#[test]
fn a_clock_that_is_behind_explains_a_second_reset_only_across_the_edge() {
    let after = |wait, write| {
        breaches(&[
            "set_limits: { use: $alice, by: new, limits: { daily: $daily, rpm: { capacity: 90 } } }",
            "skew: { by: old, offset: -10s }",
            "drain: { use: $alice, by: new, consume: { daily: 1 } }",
            wait,
            "drain: { use: $alice, by: new, consume: { daily: 1 } }",
            "acquire: { use: $alice, by: old, consume: { rpm: 1 }, path: slow }",
            write,
            "drain: { use: $alice, by: new, consume: { daily: 1 }, path: slow }",
        ])
    };
    assert_eq!(after("wait: 12h 1s", "wait: 1s"), ["quota/rewound-refill"]);
    assert_eq!(after("wait: 13h", "wait: 1s"), [""; 0]);
}

#[test]
fn an_old_client_breaks_a_session_quota_that_others_use_up_after_it() {
    let set = "set_limits: { use: $alice, by: new, limits: { rpm: { capacity: 90 }, session: { capacity: 4, reset_after_seconds: 3600 } } }";
    let old = "acquire: { use: $alice, by: old, consume: { session: 1 } }";
    let new = "acquire: { use: $alice, by: new, consume: { session: 4 } }";
    assert_eq!(breaches(&[set, old, new]), ["quota/unenforced"]);
    assert_eq!(breaches(&[set, old, &new.replace('4', "3")]), [""; 0]);
    assert_eq!(breaches(&[set, old, "wait: 1h", new]), [""; 0]);
}

#[test]
fn a_copy_of_a_shard_that_an_old_client_left_open_is_part_of_the_accepted_leftover() {
    let steps = [
        "set_limits: { use: $alice, by: new, limits: { rpm: { capacity: 90 }, session: { capacity: 8, reset_after_seconds: 3600 } } }",
        "acquire: { use: $alice, by: new, consume: { session: 1 } }",
        "acquire: { use: $alice, by: old, consume: { rpm: 1 }, path: slow }",
        "heat: $alice",
        "aggregate: {}",
        "cool: $alice",
        "aggregate: {}",
        "wait: 3601s",
        "drain: { use: $alice, by: new, consume: { session: 1 }, refusals: 40 }",
        "stop: { by: old }",
    ];
    assert_eq!(breaches(&steps), ["quota/leftover"]);
}

#[test]
fn a_namespace_that_is_opened_with_on_unavailable_is_written_to_by_right() {
    let steps = [
        "call: { by: new, method: register_namespace, with: { namespace: red } }",
        "call: { by: new, method: namespace, with: { name: red, on_unavailable: allow }, read: [namespace_name], expect: { changed: { at_least: 1 } } }",
    ];
    assert_eq!(breaches(&steps), [""; 0]);
}

#[test]
fn each_known_defect_of_a_case_is_shown_by_its_own_failure() {
    let scenario = "format: 2
title: Two defects at once
actors: { old: \"0.14.0\", new: \"0.17.0\" }
tolerant: true
let: { alice: { entity: alice, resource: gpt-4 } }
steps:
  - deploy: { by: new }
  - set_limits: { by: new, resource: gpt-4, limits: { rpm: { capacity: 640000 } } }
  - acquire: { use: $alice, by: new, consume: { other: 1 }, limits: { other: { capacity: 9 } } }
  - acquire: { use: $alice, by: old, consume: { rpm: 1 } }
  - acquire: { use: $alice, entity: bob, by: new, consume: { rpm: 639999 } }
  - heat: { use: $alice, entity: bob }
  - aggregate: { by: old, batches: 7, pause: 1s }";
    let desk = Desk::new();
    let ran = desk
        .write("case.yaml", scenario)
        .run("run case.yaml --verbose")
        .exits(0);
    ran.says("(seen in 1 case)\n    In step 4, old (0.14.0) was refused")
        .says("(seen in 1 case)\n    In step 7, old");
}
