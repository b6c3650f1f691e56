//! `inspect` on files and on a live table. The scenarios in `scenarios/inspect` confirm its rules with real builds.

mod live;
mod paging;
mod remedies;
pub mod server;
mod severity;

use std::fs;
use std::io::Write;

use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::support::{Desk, ROOT, Ran};

const FLEET: &str = "--fleet 0.14.0,0.17.0 --format json";

fn items() -> Vec<Value> {
    fixture("v0_17")
}

fn fixture(name: &str) -> Vec<Value> {
    let scan = fs::read(format!("{ROOT}/fixtures/{name}/items.json")).unwrap();
    let scan: Value = serde_json::from_slice(&scan).unwrap();
    scan["Items"].as_array().unwrap().clone()
}

fn item<'a>(items: &'a mut [Value], pk_ending: &str, sk: &str) -> &'a mut Value {
    let is_wanted = |item: &&mut Value| {
        item["PK"]["S"].as_str().unwrap().ends_with(pk_ending) && item["SK"]["S"] == sk
    };
    items.iter_mut().find(is_wanted).unwrap()
}

/// The table, with a session quota of 10 whose shards hold these tokens.
fn split_quota<const SHARDS: usize>(tokens: [u32; SHARDS]) -> Vec<Value> {
    let mut items = items();
    let first = item(&mut items, "#chat#0", "#STATE").clone();
    items.retain(|item| *item != first);
    for (number, tokens) in tokens.into_iter().enumerate() {
        let mut shard = first.clone();
        let pk = first["PK"]["S"].as_str().unwrap();
        shard["PK"]["S"] = pk.replace("#chat#0", &format!("#chat#{number}")).into();
        shard["b_session_tk"] = json!({"N": (tokens * 1000).to_string()});
        shard["b_session_gc"] = json!({"N": SHARDS.to_string()});
        shard["shard_count"] = json!({"N": SHARDS.to_string()});
        items.push(shard);
    }
    items
}

fn page(items: &[Value], is_last: bool) -> String {
    format!(
        "{:#}",
        if is_last {
            json!({"Items": items})
        } else {
            json!({"Items": items, "LastEvaluatedKey": {"PK": {"S": "more"}}})
        }
    )
}

fn findings(ran: Ran) -> Value {
    serde_json::from_str::<Value>(&ran.exits(1).stdout).unwrap()["findings"].take()
}

fn expected() -> Value {
    findings(
        Desk::new()
            .write("scan.json", page(&items(), true))
            .run(&format!("inspect scan.json {FLEET}")),
    )
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_rollback_to_0_14_is_an_error_and_staying_is_clean() {
    let found = expected();
    let unseen = found
        .as_array()
        .unwrap()
        .iter()
        .find(|finding| finding["rule"] == "unseen-limit")
        .unwrap();
    assert_eq!(
        (&unseen["severity"], &unseen["sk"]),
        (&json!("error"), &json!("#CONFIG"))
    );
    assert!(
        unseen["pk"].as_str().unwrap().ends_with("RESOURCE#chat") && unseen["remedy"].is_string()
    );
    assert!(
        unseen["message"]
            .as_str()
            .unwrap()
            .contains("0.14.0 does not enforce `session`")
    );
    let desk = Desk::new();
    desk.write("scan.json", page(&items(), true));
    Ran::of(
        desk.command("inspect scan.json --fleet 0.17.0")
            .env("PATH", ""),
    )
    .exits(0)
    .says("No finding");
}

#[test]
fn every_form_of_dump_gives_the_same_findings() {
    let (desk, mut items) = (Desk::new(), items());
    items.reverse();
    let (head, tail) = items.split_at(9);
    let lines = |items: &[Value]| {
        gzip(
            &items
                .iter()
                .map(|item| json!({"Item": item}).to_string() + "\n")
                .collect::<String>(),
        )
    };
    let powershell = format!("\u{feff}{}", page(&items, true).replace('\n', "\r\n"));
    desk.write(
        "powershell.json",
        powershell
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    desk.write("pages/1.json", page(head, false))
        .write("pages/2.json", page(tail, true));
    desk.write("joined.json", page(head, false) + &page(tail, true));
    desk.write("export/data/a.json.gz", lines(head))
        .write("export/data/b.json.gz", lines(tail));
    desk.write(
        "export/manifest-summary.json",
        json!({"itemCount": items.len()}).to_string(),
    );
    for input in [
        "powershell.json",
        "pages",
        "joined.json",
        "export",
        "export/data/b.json.gz export/data/a.json.gz",
    ] {
        assert_eq!(
            findings(desk.run(&format!("inspect {input} {FLEET}"))),
            expected(),
            "{input}"
        );
    }
    fs::remove_file(desk.path("export/data/a.json.gz")).unwrap();
    for input in ["export", "export/data/b.json.gz"] {
        desk.run(&format!("inspect {input} {FLEET}"))
            .exits(2)
            .says("export is incomplete");
    }
}

#[test]
fn a_partial_or_foreign_file_is_never_clean() {
    let whole = page(&items(), true);
    let files = [
        (
            "cut.json",
            whole.as_bytes()[..9000].to_vec(),
            "is truncated",
        ),
        ("cut.json.gz", gzip(&whole)[..900].to_vec(), "is truncated"),
        (
            "open.json",
            page(&items(), false).into(),
            "LastEvaluatedKey",
        ),
        (
            "some.json",
            json!({"Items": items(), "Count": 38, "ScannedCount": 39})
                .to_string()
                .into(),
            "filtered scan",
        ),
        (
            "edited.json",
            json!({"Items": items()[1..], "Count": 38, "ScannedCount": 38})
                .to_string()
                .into(),
            "has a Count of 38, and holds 37 items",
        ),
        ("empty.json", Vec::new(), "is empty"),
        ("table.csv", b"PK,SK\n".to_vec(), "not a recognised"),
        (
            "other.json",
            page(&[json!({"id": {"S": "1"}})], true).into(),
            "not recognised as a zae-limiter table",
        ),
    ];
    for (name, content, cause) in files {
        Desk::new()
            .write(name, content)
            .run(&format!("inspect {name} --fleet 0.17.0"))
            .exits(2)
            .says(name)
            .says(cause);
    }
}

#[test]
fn one_odd_item_is_a_finding() {
    let scan = page(&[items(), vec![json!({"PK": 7})]].concat(), true);
    Desk::new()
        .write("scan.json", scan)
        .run("inspect scan.json --fleet 0.17.0")
        .exits(1)
        .says("odd-item")
        .says("item 39 of scan.json");
}

#[test]
fn two_scans_that_disagree_are_never_clean() {
    let (desk, scan) = (Desk::new(), page(&items(), true));
    desk.write("new.json", &scan)
        .write("old.json", scan.replace("\"0.17.0\"", "\"0.16.0\""));
    desk.run("inspect new.json new.json --fleet 0.17.0")
        .exits(0);
    desk.run("inspect old.json new.json --fleet 0.17.0")
        .exits(1)
        .says("given twice");
}

#[test]
fn a_fleet_is_taken_as_people_type_it() {
    let desk = Desk::new();
    desk.write("scan.json", page(&items(), true));
    for arguments in [
        "scan.json --fleet 0.14.0, 0.17.0",
        "scan.json --fleet '0.14.0, 0.17.0'",
        "scan.json --fleet 0.14.0 0.17.0",
        "--fleet=v0.17.0 , v0.14.0 scan.json",
    ] {
        let ran = desk.run(&format!("inspect {arguments} --format json"));
        assert_eq!(findings(ran), expected(), "{arguments}");
    }
    // A variable that is not set must not shrink the fleet.
    desk.run("inspect scan.json --fleet ,0.17.0").exits(2);
}

#[test]
fn the_hosts_time_zones_are_not_needed() {
    let desk = Desk::new();
    let scan = page(&items(), true).replace("\"UTC\"", "\"America/Ciudad_Juarez\"");
    let utc = fs::read("/usr/share/zoneinfo/UTC").unwrap_or_default();
    desk.write("scan.json", &scan).write("zones/UTC", utc);
    let mut inspect = desk.command("inspect scan.json --fleet 0.17.0");
    inspect.env("TZDIR", desk.path("zones"));
    Ran::of(&mut inspect).exits(0).says("No findings");
    desk.write("scan.json", scan.replace("Juarez", "Nowhere"));
    Ran::of(&mut inspect).exits(1).says("unknown time zone");
}

#[test]
fn the_record_of_a_top_up_is_no_finding() {
    let record = json!({"PK": {"S": "ns/BUCKET#bob#gpt-4#0"}, "SK": {"S": "#OP#order-7"}});
    Desk::new()
        .write("scan.json", page(&[items(), vec![record]].concat(), true))
        .run("inspect scan.json --fleet 0.17.0")
        .says("No findings");
}

#[test]
fn a_bucket_that_cannot_be_read_is_never_clean() {
    for (name, value) in [
        ("b_rpm_tk", json!({"N": "1.5"})),
        ("b_rpm_cp", json!({"S": "20000"})),
        ("sched", json!({"S": "9h9-17s500"})),
    ] {
        let mut items = items();
        let shard = items.iter_mut().find(|item| item["sched"].is_object());
        shard.unwrap()[name] = value;
        Desk::new()
            .write("scan.json", page(&items, true))
            .run("inspect scan.json --fleet 0.17.0")
            .exits(1)
            .says("A bucket that could not be examined");
    }
}

#[test]
fn lambdas_that_are_older_than_the_fleet_are_pointed_out() {
    let inspect = |fleet| {
        let arguments = format!("inspect {ROOT}/fixtures/v0_14/items.json --fleet {fleet}");
        Desk::new().run(&arguments).exits(0)
    };
    inspect("0.14.0,0.17.0").says("The Lambdas are at 0.14.0");
    assert!(!inspect("0.14.0").said.contains("Lambdas"));
}
