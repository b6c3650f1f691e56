//! What may harm a caller is an error, until the operator says that there is no such caller.

use serde_json::{Value, json};

use super::{item, items, page, split_quota};
use crate::support::{Desk, Ran};

fn inspect(items: &[Value], flags: &str) -> Ran {
    let desk = Desk::new();
    desk.write("scan.json", page(items, true))
        .run(&format!("inspect scan.json {flags}"))
}

#[test]
fn an_excess_on_several_shards_of_a_dump_is_an_error_and_uncertain() {
    inspect(&split_quota([10, 5]), "--fleet 0.17.0")
        .exits(1)
        .says("error over-allowance")
        .says("uncertain: 1 finding");
    let lone = inspect(&split_quota([15]), "--fleet 0.17.0").exits(1);
    assert!(!lone.says("over-allowance").said.contains("uncertain"));
}

#[test]
fn an_excess_within_each_shards_own_grant_is_an_error() {
    let mut items = split_quota([10, 5]);
    item(&mut items, "#chat#0", "#STATE")["b_session_gc"] = json!({"N": "1"});
    inspect(&items, "--fleet 0.17.0")
        .exits(1)
        .says("15 tokens of `session`, against an allowance of 10");
}

#[test]
fn a_harm_to_a_limit_that_config_lacks_is_an_error() {
    let mut items = split_quota([15]);
    let level = item(&mut items, "RESOURCE#chat", "#CONFIG");
    (level.as_object_mut().unwrap()).retain(|name, _| !name.starts_with("w_session"));
    inspect(&items, "--fleet 0.17.0")
        .exits(1)
        .says("pass `--callers use-config`");
    inspect(&items, "--fleet 0.17.0 --callers pass-limits").exits(1);
    inspect(&items, "--fleet 0.17.0 --callers use-config")
        .exits(0)
        .says("warning over-allowance");
}

#[test]
fn a_bucket_that_only_overrides_would_explain_is_an_error() {
    let mut items = super::fixture("v0_14");
    let level = item(&mut items, "RESOURCE#gpt-4", "#CONFIG");
    level["l_rpm_cp"] = json!({"N": "7"});
    for field in ["cp", "ra", "rp"] {
        level[format!("l_qps_{field}")] = json!({"N": "5"});
    }
    inspect(&items, "--fleet 0.14.0")
        .exits(1)
        .says("pass `--callers pass-limits`");
    inspect(&items, "--fleet 0.14.0 --callers use-config").exits(1);
    inspect(&items, "--fleet 0.14.0 --callers pass-limits")
        .exits(0)
        .says("warning locks-out");
}

#[test]
fn a_setting_that_a_version_ignores_is_an_error() {
    let mut items = items();
    item(&mut items, "SYSTEM#", "#VERSION")["client_min_version"] = json!({"S": "0.0.0"});
    inspect(&items, "--fleet 0.16.0")
        .exits(1)
        .says("error unseen-feature");
}

#[test]
fn a_parent_that_is_debited_wrongly_is_an_error() {
    let mut items = items();
    let shard = item(&mut items, "#bob#gpt-4#0", "#STATE");
    shard["cascade"] = json!({"BOOL": true});
    shard["parent_id"] = json!({"S": "stranger"});
    let record = item(&mut items, "ENTITY#bob", "#META");
    record.as_object_mut().unwrap().remove("parent_id");
    inspect(&items, "--fleet 0.17.0")
        .exits(1)
        .says("makes the fast path debit stranger");
}
