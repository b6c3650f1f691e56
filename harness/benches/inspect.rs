//! `inspect` on a large scan.

use std::fs::{self, File};
use std::io::{BufWriter, Write};

use serde_json::Value;

use crate::Bench;
use crate::meter::OFTEN;
use crate::support::{Desk, ROOT};

pub fn inspect(bench: &Bench) {
    let (desk, count) = (&bench.desk, bench.size(1_000_000, 10_000));
    bench.side_by_side(command(desk, count), OFTEN, |_| {
        let megabytes = desk.path("scan.json").metadata().unwrap().len() / 1_000_000;
        format!("{count} items, {megabytes} MB of JSON")
    });
}

/// Writes a large scan, and returns what inspects it.
pub fn command(desk: &Desk, count: usize) -> &'static str {
    write_scan(desk, "v0_17", &["alice", "bob", "carol"], count);
    "inspect scan.json --fleet 0.14.0,0.17.0 --format json"
}

/// Writes a fixture as `scan.json`, with some of its entities repeated under new names.
pub fn write_scan(desk: &Desk, fixture: &str, names: &[&str], count: usize) {
    let scan = fs::read(format!("{ROOT}/fixtures/{fixture}/items.json")).unwrap();
    let scan: Value = serde_json::from_slice(&scan).unwrap();
    let items = (scan["Items"].as_array().unwrap().iter()).map(Value::to_string);
    let (repeated, shared): (Vec<_>, Vec<_>) =
        items.partition(|item| names.iter().any(|name| item.contains(name)));
    let copy = |n: usize| {
        let (round, item) = (n / repeated.len(), repeated[n % repeated.len()].clone());
        let renamed = |item: String, name: &&str| item.replace(name, &format!("{name}{round}"));
        names.iter().fold(item, renamed)
    };
    let mut file = BufWriter::new(File::create(desk.path("scan.json")).unwrap());
    write!(file, "{{\"Items\":[{}", shared.join(",")).unwrap();
    // A copy that is cut short would make it a part of a table.
    let copies = (count - shared.len()).next_multiple_of(repeated.len());
    (0..copies).for_each(|n| write!(file, ",\n{}", copy(n)).unwrap());
    write!(file, "]}}").unwrap();
    file.flush().unwrap();
}
