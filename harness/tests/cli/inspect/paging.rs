//! Dumps in several files: each is read whole, and none with a file missing.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{FLEET, expected, findings, gzip, items};
use crate::support::{Desk, Ran};

/// What `aws dynamodb scan --max-items` prints, page after page, if the service's pages have `size` items.
fn cli_pages(max_items: usize, size: usize, is_old_cli: bool) -> Vec<Value> {
    let items = items();
    let page = |start: usize| {
        let end = items.len().min(start + max_items);
        let first_counted = (start / size + usize::from(is_old_cli && start > 0)) * size;
        let count = (end.next_multiple_of(size).min(items.len())).saturating_sub(first_counted);
        let mut page = json!({"Items": items[start..end], "Count": count, "ScannedCount": count});
        if end < items.len() {
            let last = (end - end % size).checked_sub(1).map(|index| &items[index]);
            let key = last.map(|item| json!({"PK": item["PK"], "SK": item["SK"]}));
            let mut token = json!({"ExclusiveStartKey": key});
            if !end.is_multiple_of(size) {
                token["boto_truncate_amount"] = (end % size).into();
            }
            page["NextToken"] = BASE64_STANDARD.encode(token.to_string()).into();
        }
        page
    };
    (0..items.len()).step_by(max_items).map(page).collect()
}

fn inspect(files: &[(String, Value)], left_out: Option<usize>, flags: &str) -> Ran {
    let desk = Desk::new();
    for (index, (name, content)) in files.iter().enumerate() {
        if Some(index) != left_out {
            desk.write(&format!("dump/{name}"), content.to_string());
        }
    }
    desk.run(&format!("inspect dump {FLEET} {flags}"))
}

fn named(pages: Vec<Value>, name: fn(u8) -> String) -> Vec<(String, Value)> {
    (1..).map(name).zip(pages).collect()
}

fn lettered(number: u8) -> String {
    format!("{}.json", char::from(b'a' + number))
}

#[test]
fn the_pages_of_max_items_are_read_and_each_is_missed() {
    let expected = expected();
    for is_old_cli in [false, true] {
        let files = named(cli_pages(15, 100, is_old_cli), lettered);
        assert_eq!(findings(inspect(&files, None, "")), expected);
        for left_out in 0..files.len() {
            inspect(&files, Some(left_out), "").exits(2).says("page");
        }
        for (max_items, size) in [(15, 4), (10, 20), (12, 6), (7, 16)] {
            let pages = cli_pages(max_items, size, is_old_cli);
            let files = named(pages, |number| format!("page-{number}.json"));
            assert_eq!(findings(inspect(&files, None, "")), expected);
            for left_out in 0..files.len() {
                inspect(&files, Some(left_out), "").exits(2).says("page");
            }
        }
    }
}

fn service_pages() -> Vec<Value> {
    let items = items();
    let mut pages: Vec<Value> = (items.chunks(8))
        .map(|page| json!({"Items": page, "Count": page.len(), "LastEvaluatedKey": {"PK": page[0]["PK"]}}))
        .collect();
    pages.last_mut().unwrap()["LastEvaluatedKey"].take();
    pages
}

#[test]
fn a_dynamodump_folder_is_read_and_each_page_is_missed() {
    let mut files = named(service_pages(), |number| format!("data/{number:04}.json"));
    files.push(("schema.json".into(), json!({"Table": {"TableName": "app"}})));
    assert_eq!(findings(inspect(&files, None, "")), expected());
    for left_out in 0..4 {
        inspect(&files, Some(left_out), "")
            .exits(2)
            .says(&format!("missing: dump/data/000{}.json", left_out + 1));
    }
    inspect(&files, Some(4), "").exits(2).says("unfinished");
    inspect(&files[4..], None, "").exits(2).says("0001.json");
}

#[test]
fn numbers_that_count_no_pages_are_no_gap() {
    let by_offset = named(service_pages(), |number| format!("{}.json", number * 8));
    let ran = inspect(&by_offset, None, "").says("taken to be all");
    assert_eq!(findings(ran), expected());
    let late = named(service_pages(), |number| format!("{}.json", number + 20));
    inspect(&late, None, "").exits(2).says("pass --whole");
    assert_eq!(findings(inspect(&late, None, "--whole")), expected());
}

#[test]
fn an_export_is_read_whether_or_not_the_download_unpacked_it() {
    let (desk, items) = (Desk::new(), items());
    let lines = |items: &[Value]| {
        let lines = items.iter().map(|item| json!({"Item": item}).to_string());
        Vec::from_iter(lines).join("\n")
    };
    let (head, tail) = items.split_at(items.len() / 2);
    desk.write("manifest-summary.json", r#"{"itemCount": 38}"#)
        .write("data/a.json.gz", lines(head))
        .write("data/b.json", gzip(&lines(tail)))
        .write("data/c.json", "");
    let arguments = format!("inspect . {FLEET}");
    assert_eq!(findings(desk.run(&arguments)), expected());
    std::fs::remove_file(desk.path("data/b.json")).unwrap();
    desk.write("data/a.json", lines(head));
    desk.run(&arguments).exits(2).says("export is incomplete");
}

#[test]
fn an_incremental_or_ion_export_is_refused_by_its_name() {
    let change = json!({"Metadata": {}, "Keys": {}, "NewImage": items()[0]}).to_string();
    let ion = r#"$ion_1_0 {Item:{PK:"a",SK:"b"}}"#;
    for (field, value, line, name) in [
        (
            "exportType",
            "INCREMENTAL_EXPORT",
            &*change,
            "incremental export",
        ),
        ("outputFormat", "ION", ion, "Amazon Ion"),
    ] {
        let summary = json!({"itemCount": 1, field: value}).to_string();
        let desk = Desk::new();
        desk.write("export/manifest-summary.json", summary)
            .write("part.gz", gzip(line));
        for input in ["export", "part.gz"] {
            let arguments = format!("inspect {input} {FLEET}");
            desk.run(&arguments).exits(2).says(name);
        }
    }
}
