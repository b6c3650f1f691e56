//! With every `expect` removed, the reference model flags each past bug that changes who is admitted.
//!
//! `--include-ignored` plays them all.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::support::{Desk, ROOT, cases, wheels};

/// Each test is named after a scenario of `history/`. It has the release or the faulty candidate with each of that
/// scenario's bugs, and an invariant that the bug breaks.
macro_rules! flagged {
    ($($(#[$attribute:meta])? $scenario:ident: $($bug:literal, $invariant:literal),+;)*) => {
        const FLAGGED: &[&str] = &[$(stringify!($scenario)),*];
        $(
            #[test]
            $(#[$attribute])?
            fn $scenario() {
                $(flags(&stringify!($scenario).replace('_', "-"), $bug, $invariant);)+
            }
        )*
    };
}

flagged! {
    #[ignore] added_limit: "0.14.0", "too-few";
    #[ignore] added_to_shards: "0.14.0", "too-few";
    #[ignore] bucket_lifetime: "297-entity-default-unresolved", "error";
    #[ignore] changed_limit: "294-setter-leaves-buckets", "rate";
    #[ignore] changed_manifest: "0.13.0", "rate";
    changed_shards: "468-change-reaches-first-shard", "rate";
    #[ignore] contended_split: "0.16.0", "error";
    #[ignore] contention: "0.14.0", "error", "0.16.0", "error";
    #[ignore] credit_above_capacity: "0.15.1", "rate";
    #[ignore] credit_and_aggregator: "0.15.1", "quota";
    credited_shard: "0.16.0", "too-few";
    #[ignore] cut_in_flight: "0.15.1", "rate";
    #[ignore] denied: "0.16.0", "error";
    failed_adjustment: "0.15.1", "rate";
    #[ignore] grandparent: "0.15.1", "cascade";
    #[ignore] lease_scope: "309-debit-on-exit", "rate";
    lost_race_new_quota: "0.16.0", "too-few";
    #[ignore] lost_race_reset: "0.16.0", "quota";
    lost_race_setter: "0.16.0", "quota";
    #[ignore] lost_race_wait: "248-last-writer-wins", "rate";
    #[ignore] override_keeps_others: "0.16.0", "too-few";
    #[ignore] partial_answers:
        "332-conflict-not-retried", "error",
        "366-outage-forgets-the-mode", "error",
        "444-partial-batch-taken-for-whole", "error";
    #[ignore] punctuated_names: "0.14.0", "error";
    #[ignore] quota_wait: "556-scaled-quota-drips", "retry-after";
    #[ignore] refill_and_usage: "428-slow-pass-finds-no-bucket", "too-few";
    #[ignore] refund_after_expiry: "0.16.0", "too-few";
    #[ignore] refund_after_reset: "0.16.0", "quota";
    #[ignore] refund_under_reset: "0.16.0", "quota";
    #[ignore] refusal_splits_nothing: "0.13.0", "rate";
    #[ignore] scheduled_lifetime: "532-quota-ttl-divides-by-zero", "error";
    #[ignore] short_day: "540-short-day-stepped-over", "rate";
    split_quota: "0.14.0", "too-few";
    #[ignore] template_values: "554-false-as-text-is-true", "disabled";
    #[ignore] three_generations: "0.15.1", "cascade";
}

/// Their bugs change only what is stored, reported or deployed, or they have none.
const NOT_ABOUT_ADMISSIONS: &[&str] = &[
    "bad-numbers",
    // With its bug, as many are admitted as an ideal bucket would admit.
    "cut-before-refill",
    "dropped-limit",
    "failed-sync",
    "hot-parent",
    "namespace-ids",
    "new-stack",
    "own-schedule",
    "purged-manifest",
    "reading-commands",
    "split-bucket",
    "summer-time",
    "system-disabled",
    "tagless-client",
    "unreadable-config",
    "upgraded-stack",
    "wait-on-a-shard",
    "write-capacity",
];

#[test]
fn every_scenario_is_listed() {
    let files = fs::read_dir(format!("{ROOT}/scenarios/history")).unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let listed = [FLAGGED, NOT_ABOUT_ADMISSIONS].concat();
    let listed = listed.iter().map(|name| name.replace('_', "-") + ".yaml");
    assert_eq!(BTreeSet::from_iter(names), BTreeSet::from_iter(listed));
}

fn flags(name: &str, bug: &str, invariant: &str) {
    let desk = Desk::new();
    let faulty = read("harness/tests/candidates/past-bugs.yaml");
    let faulty = (faulty.as_array().unwrap().iter()).find(|candidate| candidate["name"] == bug);
    let is_sync = faulty.is_some_and(|candidate| text(&candidate["module"]).contains("/sync_"));
    let mut scenario = expecting_nothing(name);
    let api = json!([if is_sync { "sync" } else { "async" }]);
    for (axis, only) in [("api", api), ("build", json!({"any": "*"}))] {
        if let Some(values) = scenario.pointer_mut(&format!("/matrix/{axis}")) {
            *values = only;
        }
    }
    desk.write("alone.yaml", scenario.to_string());
    let build = faulty.map_or(bug, |candidate| write_wheel(&desk, candidate));
    desk.run(&format!(
        "run alone.yaml --candidate {build} --against {build} --no-known-defects"
    ))
    .exits(1);
    let report = desk.report();
    let failures = cases(&report).flat_map(|case| case["failures"].as_array().unwrap());
    let broken = Vec::from_iter(failures.map(|failure| text(&failure["check"])));
    let prefix = format!("{invariant}/");
    let is_flagged = broken.iter().any(|check| check.starts_with(&prefix));
    assert!(is_flagged, "{name} with {bug}: {broken:?}");
}

fn expecting_nothing(scenario: &str) -> Value {
    let mut scenario = read(&format!("scenarios/history/{scenario}.yaml"));
    remove_expectations(&mut scenario);
    let keys = scenario.as_object_mut().unwrap();
    keys.retain(|key, _| key != "claims" && key != "thorough");
    // A generated scenario may have variables that only its expectations read.
    for (key, value) in [("generated", true), ("tolerant", true), ("snapshot", false)] {
        scenario[key] = value.into();
    }
    scenario
}

fn remove_expectations(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(remove_expectations),
        Value::Object(keys) => {
            keys.remove("expect");
            keys.values_mut().for_each(remove_expectations);
        }
        _ => {}
    }
}

fn write_wheel(desk: &Desk, candidate: &Value) -> &'static str {
    let (module, lines) = (text(&candidate["module"]), text(&candidate["lines"]));
    wheels::write(&desk.path("faulty.whl"), module, lines, None);
    "faulty.whl"
}

fn read(path: &str) -> Value {
    let yaml = fs::read_to_string(format!("{ROOT}/{path}")).unwrap();
    let options = serde_saphyr::options! { strict_booleans: true };
    serde_saphyr::from_str_with_options(&yaml, options).unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
