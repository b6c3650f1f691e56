//! How soon `explore` finds four faults of 0.14.0 beside 0.17.0 that it has not been told of.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::support::Desk;

/// A claim lists it, so it stays known, and `explore` hardly shrinks it.
const ACCEPTED_RISK: &str = "old-aggregator-clone";
/// Each by its mechanism, which ends the name of a finding.
const FAULTS: [&str; 4] = [
    ACCEPTED_RISK,
    "missing-balance",
    "stuck-window",
    "swept-again",
];
/// These are struck from the list. The others stay, since shrinking them would take most of the time.
const FORGOTTEN: [&str; 3] = [
    "old-clients-locked-out",
    "stuck-after-rollback",
    "repeated-allowance",
];
const MAX_STEPS: u64 = 12;

pub fn rediscovery(desk: &Desk) {
    let blanks = FORGOTTEN.map(|id| json!({"id": id, "title": id, "reason": "none", "cases": []}));
    desk.write("forgotten.yaml", json!({"defects": blanks}).to_string());
    let complete = (0..5).filter(|seed| finds_all(desk, *seed)).count();
    println!(
        "  {complete} of 5 seeds found all four, the unlisted ones in {MAX_STEPS} steps or fewer"
    );
    assert!(complete >= 4);
}

fn finds_all(desk: &Desk, seed: u64) -> bool {
    let arguments = format!(
        "explore --build 0.14.0 0.17.0 --known-defects forgotten.yaml --runs 2000 --seed {seed}"
    );
    let mut command = desk.command(&arguments);
    command.stdout(Stdio::null()).stderr(Stdio::piped());
    let (mut search, mut found_after) = (command.spawn().unwrap(), BTreeMap::new());
    let progress = BufReader::new(search.stderr.take().unwrap());
    for line in progress.lines().map(Result::unwrap) {
        let is_named = |fault: &&str| line.contains(&format!("-{fault} after "));
        let Some(fault) = FAULTS.into_iter().find(is_named) else {
            continue;
        };
        let is_first = !found_after.contains_key(fault);
        found_after.entry(fault).or_insert(line);
        if is_first && found_after.len() == FAULTS.len() {
            kill_process(Pid::from_child(&search), Signal::INT).unwrap();
        }
    }
    search.wait().unwrap();
    let report = desk.report();
    let steps = |fault: &str| {
        let findings = report["exploration"]["findings"].as_object()?.iter();
        let named = findings.filter(|(name, _)| name.ends_with(fault));
        named
            .filter_map(|(_, finding)| finding["steps"].as_u64())
            .min()
    };
    for fault in FAULTS {
        match found_after.get(fault).zip(steps(fault)) {
            Some((line, steps)) => println!("  seed {seed}: {line}, in {steps} steps"),
            None => println!("  seed {seed}: missed {fault}"),
        }
    }
    let is_short = |fault, steps| steps <= MAX_STEPS || fault == ACCEPTED_RISK;
    (FAULTS.into_iter()).all(|fault| steps(fault).is_some_and(|steps| is_short(fault, steps)))
}
