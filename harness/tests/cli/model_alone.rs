//! With every `expect` removed, the reference model flags each past bug that changes who is admitted.
//!
//! `--include-ignored` plays them all.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::support::{Desk, ROOT, cases, wheels};

/// Each test is a scenario of `history/`, the release or the faulty candidate with its bug, and an invariant that it breaks.
macro_rules! flagged {
    ($($(#[$attribute:meta])? $test:ident: $scenario:literal, $bug:literal, $invariant:literal;)*) => {
        const FLAGGED: &[&str] = &[$($scenario),*];
        $(
            #[test]
            $(#[$attribute])?
            fn $test() {
                flags($scenario, $bug, $invariant);
            }
        )*
    };
}

flagged! {
    lost_race_setter: "lost-race-setter", "0.16.0", "quota";
    failed_adjustment: "failed-adjustment", "0.15.1", "rate";
    split_loses_a_quota: "split-quota", "0.14.0", "too-few";
    changed_shards: "changed-shards", "468-change-reaches-first-shard", "rate";
}

/// The other scenarios, by why the model lets their bugs through.
const NOT_FLAGGED: &[(&str, &[&str])] = &[];

#[test]
fn every_scenario_is_listed() {
    let files = fs::read_dir(format!("{ROOT}/scenarios/history")).unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let others = NOT_FLAGGED.iter().flat_map(|(_, scenarios)| *scenarios);
    let listed = (FLAGGED.iter().chain(others)).map(|scenario| format!("{scenario}.yaml"));
    assert_eq!(BTreeSet::from_iter(names), BTreeSet::from_iter(listed));
}

fn flags(scenario: &str, bug: &str, invariant: &str) {
    let desk = Desk::new();
    let faulty = read("harness/tests/candidates/past-bugs.yaml");
    let faulty = (faulty.as_array().unwrap().iter()).find(|candidate| candidate["name"] == bug);
    let is_sync = faulty.is_some_and(|candidate| text(&candidate["module"]).contains("/sync_"));
    let api = if is_sync { "sync" } else { "async" };
    desk.write("alone.yaml", expecting_nothing(scenario, api).to_string());
    let build = faulty.map_or(bug, |candidate| write_wheel(&desk, candidate));
    desk.run(&format!(
        "run alone.yaml --candidate {build} --against {build} --no-known-defects --fail-fast"
    ))
    .exits(1);
    let report = desk.report();
    let plays_the_bug = |case: &&Value| faulty.is_none() || !text(&case["id"]).contains("oldest");
    let failures = cases(&report).filter(plays_the_bug);
    let failures: Vec<_> =
        (failures.flat_map(|case| case["failures"].as_array().unwrap())).collect();
    let breaks_it = |failure: &&Value| failure["signature"]["invariant"] == invariant;
    assert!(failures.iter().any(breaks_it), "{failures:#?}");
}

fn expecting_nothing(scenario: &str, api: &str) -> Value {
    let mut scenario = read(&format!("scenarios/history/{scenario}.yaml"));
    remove_expectations(&mut scenario);
    let keys = scenario.as_object_mut().unwrap();
    keys.retain(|key, _| key != "claims" && key != "thorough");
    // A generated scenario may have variables that only its expectations read.
    for (key, value) in [("generated", true), ("tolerant", true), ("snapshot", false)] {
        scenario[key] = value.into();
    }
    if let Some(apis) = scenario.pointer_mut("/matrix/api") {
        *apis = json!([api]);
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
