//! One test for each built-in scenario: on the gate's version combinations, or with `--include-ignored` on every one that fits.

mod support;

use std::sync::{Arc, OnceLock};

use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::Value;
use support::{Desk, ROOT, cases};

fn main() {
    let arguments = Arguments::from_args();
    let listing = Desk::new().run("list").exits(0).stdout;
    let ids: Vec<String> = listing
        .lines()
        .filter_map(|line| Some(line.split(' ').next()?.to_owned()))
        .filter(|id| id.contains('/'))
        .collect();
    assert!(!ids.is_empty(), "no scenario was listed:\n{listing}");
    // The chosen tests are played together, so that they share fork servers.
    let is_chosen = |id: &&String| !arguments.is_filtered_out(&Trial::test(*id, || Ok(())));
    let chosen: Vec<String> = ids.iter().filter(is_chosen).cloned().collect();
    let every_combination = arguments.include_ignored;
    let shared = Arc::new((chosen, OnceLock::new()));
    let trial = |id: String| {
        let shared = shared.clone();
        Trial::test(id.clone(), move || {
            judge(
                &id,
                shared.1.get_or_init(|| play(&shared.0, every_combination)),
            )
        })
    };
    libtest_mimic::run(&arguments, ids.into_iter().map(trial).collect()).exit();
}

/// A defect gets every combination, since most lie in older builds.
fn play(ids: &[String], every_combination: bool) -> Vec<Value> {
    let has_a_file = |id: &str| !id.starts_with("generated/");
    let (whole, gated): (Vec<_>, Vec<_>) = ids
        .iter()
        .partition(|id| every_combination && has_a_file(id) || id.starts_with("defects/"));
    let gate = report("gate", gated.iter().map(|id| format!("{id}/")).collect());
    let run = report(
        "run",
        whole
            .iter()
            .map(|id| format!("{ROOT}/scenarios/{id}.yaml"))
            .collect(),
    );
    gate.into_iter().chain(run).collect()
}

fn report(command: &str, selection: Vec<String>) -> Option<Value> {
    (!selection.is_empty()).then(|| {
        let desk = Desk::new();
        desk.command(command).args(selection).output().unwrap();
        desk.report()
    })
}

fn judge(id: &str, reports: &[Value]) -> Result<(), Failed> {
    let own: Vec<&Value> = reports
        .iter()
        .flat_map(cases)
        .filter(|case| case["scenario"] == id)
        .collect();
    let is_as_listed = |case: &Value| {
        let mut failures = case["failures"].as_array().unwrap().iter();
        (case["status"] == "pass" || case["status"] == "known")
            && case["fixed"][0].is_null()
            && failures.all(|failure| failure["known_as"].is_string())
    };
    match own.iter().find(|case| !is_as_listed(case)) {
        _ if own.is_empty() => Err(format!(
            "no case ran: {}",
            Value::from_iter(reports.iter().map(|report| report["errors"].clone()))
        )
        .into()),
        Some(case) => Err(format!(
            "{:#}",
            ["replay", "status", "failures", "problem", "fixed"]
                .map(|key| (key, case[key].clone()))
                .into_iter()
                .collect::<Value>()
        )
        .into()),
        None => Ok(()),
    }
}
