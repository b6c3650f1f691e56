//! The storage diff with its waivers, and the candidate's coverage.

use serde_json::{Value, json};

use crate::support::{Desk, wheels};

const GATE: &str = "gate storage/diff --candidate candidate.whl --against 0.17.0";
const WITH_A_MAP: &str = "_serialize = Repository._serialize_composite_limits
def _with_origin(self, limits, item):
    item['origin'] = {'M': {'tool': {'S': 'new'}, 'tags': {'L': [{'S': 'a'}]}}}
    return _serialize(self, limits, item)
Repository._serialize_composite_limits = _with_origin";

fn with_candidate(module: &str, lines: &str) -> Desk {
    let (desk, module) = (Desk::new(), format!("zae_limiter/{module}.py"));
    wheels::write(&desk.path("candidate.whl"), &module, lines, None);
    desk
}

fn shorter_ttl(key: &str) -> String {
    let bucket = "{namespace}/BUCKET#{entity}#{resource}#0";
    format!("changed the TTL of {bucket} / #OP#{key} from 259200 s to 60 s")
}

fn differences(desk: &Desk, field: &str) -> Value {
    let report = desk.report();
    let all = report["cases"][0]["differences"].as_array().unwrap().iter();
    all.map(|found| found[field].clone()).collect()
}

#[test]
fn a_change_fails_unless_a_waiver_names_it_for_this_baseline() {
    let desk = with_candidate("schema", "OPERATION_RECORD_TTL_SECONDS = 60");
    desk.run(GATE).exits(1).says(&shorter_ttl("once"));
    let waived = |keys: &[&str], baseline: &str, reason: &str| {
        let waiver = |key: &&str| json!({"change": shorter_ttl(key), "baseline": baseline, "reason": reason});
        let waivers = Vec::from_iter(keys.iter().map(waiver));
        desk.write("w.yaml", json!({"waivers": waivers}).to_string())
            .run(&format!("{GATE} --waivers w.yaml"))
    };
    let (both, reason) = (["once", "{id}"], "Keys are short-lived.");
    waived(&["once"], "0.17.0", reason).exits(1);
    waived(&both, "<0.17", reason).exits(1);
    waived(&both, "0.17.0", " ").exits(2).says("needs a reason");
    waived(&both, "0.17.0", reason).exits(0);
    assert_eq!(differences(&desk, "waiver"), json!([reason, reason]));
}

#[test]
fn an_added_map_is_one_note_for_each_kind_of_item() {
    let desk = with_candidate("repository", WITH_A_MAP);
    desk.run(GATE).exits(0);
    let items = [
        "ENTITY#{entity} / #CONFIG#_default_",
        "ENTITY#{entity} / #CONFIG#{resource}",
        "RESOURCE#{resource} / #CONFIG",
        "SYSTEM# / #CONFIG",
    ];
    let added = items.map(|item| format!("added the attribute origin of {{namespace}}/{item}"));
    assert_eq!(differences(&desk, "change"), json!(added));
}

#[test]
fn a_name_that_is_a_number_is_not_taken_for_a_shard() {
    let desk = with_candidate("repository", WITH_A_MAP);
    let scenario = "format: 2
title: Numbers for names
actors: { writer: '>=0.17', reader: { same_as: writer } }
storage_diff: true
snapshot: false
steps:
  - deploy: { by: writer }
  - set_limits: { by: writer, entity: '7', resource: gpt-4, limits: { rpm: { capacity: 5 } } }
  - acquire: { by: reader, entity: '7', resource: gpt-4, consume: { rpm: 1 } }";
    desk.write("team/numbers.yaml", scenario)
        .run("gate team/ --scenarios team --candidate candidate.whl --against 0.17.0")
        .exits(0);
    let item = "{namespace}/ENTITY#{entity} / #CONFIG#{resource}";
    let added = format!("added the attribute origin of {item}");
    assert_eq!(differences(&desk, "change"), json!([added]));
}

#[test]
fn coverage_lists_the_changed_lines_that_no_case_reached() {
    let lines = "_meta = sk_meta
def sk_meta():
    return _meta()
def sk_never():
    return '#NEVER'";
    let desk = with_candidate("schema", lines);
    desk.run(&format!("{GATE} --coverage")).exits(0);
    let summary = desk.read("reports/latest/summary.md");
    assert!(summary.contains(" in sk_never"), "{summary}");
    assert!(!summary.contains(" in sk_meta"), "{summary}");
    let lcov = desk.read("reports/latest/coverage.lcov");
    for line in [
        "FNDA:0,sk_never",
        "FNDA:1,process_stream_records",
        "FNDA:1,apply_changes",
    ] {
        assert!(lcov.lines().any(|found| found == line), "{line}");
    }
}
