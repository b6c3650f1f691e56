//! Whether two parts are of one run.

use super::Part;
use crate::report::{BuildFacts, Report, Settings};
use base::error::{Error, Result};

pub fn require(first: &Part, other: &Part) -> Result<()> {
    match difference(&first.report, &other.report) {
        Some(what) => Err(Error::bad_input(format!(
            "{} and {} are mismatched: they differ in their {what}",
            first.path.display(),
            other.path.display()
        ))),
        None => Ok(()),
    }
}

fn difference(first: &Report, other: &Report) -> Option<&'static str> {
    // Each field is named, so that a new one cannot go uncompared.
    let Settings {
        harness,
        command,
        baseline,
        seed,
        store,
        strict,
        whole_sdk,
        options,
        inputs,
        shard,
    } = &first.run;
    let run = &other.run;
    let are_emulators = store.starts_with("http") && run.store.starts_with("http");
    let differences = [
        ("harness version", *harness != run.harness),
        ("command", *command != run.command),
        ("candidate", candidate(first) != candidate(other)),
        ("baseline", *baseline != run.baseline),
        ("builds", builds_differ(first, other)),
        ("seed", *seed != run.seed),
        ("store", *store != run.store && !are_emulators),
        ("--strict", *strict != run.strict),
        ("--whole-sdk", *whole_sdk != run.whole_sdk),
        ("options", *options != run.options),
        ("scenarios, known defects or filters", *inputs != run.inputs),
        ("claims", first.claims != other.claims),
        ("known defects", first.defects != other.defects),
        ("number of shards", shard.count != run.shard.count),
    ];
    let found = differences.into_iter().find(|(_, differs)| *differs);
    found.map(|(what, _)| what)
}

fn candidate(report: &Report) -> Option<(&str, &str)> {
    let build = report.builds.iter().find(|build| build.is_candidate)?;
    Some((&build.version, &build.sha256))
}

/// Parts may meet different older builds, but only around one candidate, and never under one name.
fn builds_differ(first: &Report, other: &Report) -> bool {
    if candidate(first).is_none() {
        return first.wheels() != other.wheels();
    }
    let clash = |a: &BuildFacts, b: &BuildFacts| {
        a.label == b.label && a.sha256 != b.sha256 && a.is_candidate == b.is_candidate
    };
    (first.builds.iter()).any(|a| other.builds.iter().any(|b| clash(a, b)))
}
