//! The report as it is printed at the end of a run: what to act on, a line for each of the rest,
//! and the verdict.

use std::path::Path;

use console::style;

use super::causes::Trouble;
use super::digest::{INHERITED, RISKS};
use super::sections::Section;
use super::{Report, Verdict};
use crate::run::result::CaseResult;
use base::text;
use host::output::{self, inert, say};

/// Later causes get only their title and their replay command.
const MAX_CAUSES_IN_FULL: usize = 5;
const MAX_ENTRIES: usize = 20;
const MAX_MODULES: usize = 10;
/// The line for the known defects names them if they are no more than this.
const MAX_NAMED: usize = 3;
const NEXT_STEPS: &str = "
Add --trace to a replay for its requests and logs, or --break-at STEP for pdb.
`zae-compat bisect` finds the change at fault, and `zae-compat write-up` drafts a bug report.
";

pub fn print(report: &Report, folder: &Path) {
    let is_verbose = output::is_verbose();
    print_troubles(report, is_verbose);
    if is_verbose {
        print_in_full(report);
    } else {
        print_in_brief(report);
    }
    let page = folder.join("index.html");
    let more = if is_verbose {
        ""
    } else {
        " (--verbose prints more)"
    };
    line(&format!(
        "{}; {}",
        report.describe_settings(),
        report.describe_claims()
    ));
    line(&format!("Report: {}{more}", page.display()));
    let word = style(report.verdict.word().to_uppercase()).bold();
    let word = match report.verdict {
        Verdict::Pass => word.green(),
        Verdict::Fail | Verdict::Error => word.red(),
    };
    say(format_args!("{word} {}", inert(&report.reason)));
}

fn print_troubles(report: &Report, is_verbose: bool) {
    let troubles = report.troubles();
    let shown = if is_verbose { usize::MAX } else { MAX_ENTRIES };
    for (index, trouble) in troubles.iter().enumerate().take(shown) {
        let example = trouble.example();
        alarm(
            example,
            &format!("{} ({})", trouble.title, trouble.extent()),
        );
        if is_verbose {
            print_each_scenario(report, trouble);
        } else if index < MAX_CAUSES_IN_FULL {
            indented(&report.lead_of(trouble));
        } else {
            indented(&format!("replay: {}", example.replay));
        }
    }
    if troubles.len() > shown {
        let rest = text::count(troubles.len() - shown, "more cause");
        heading(&format!("and {rest} in the report"));
    }
    if !is_verbose && !troubles.is_empty() {
        line(NEXT_STEPS);
    }
    // The verdict's own line has room for one line of an error.
    let lines = report.errors.iter().flat_map(|error| error.lines());
    if lines.count() > usize::from(report.verdict != Verdict::Fail) {
        heading("Not checked");
        report.errors.iter().for_each(|error| indented(error));
        say("");
    }
}

/// The first case of each scenario, with all that is known of it.
fn print_each_scenario(report: &Report, trouble: &Trouble) {
    let mut cases = trouble.cases.clone();
    cases.sort_by_key(|case| &case.id);
    for same in cases.chunk_by(|a, b| a.scenario == b.scenario) {
        alarm(same[0], &same[0].id);
        indented(&report.account_of(same[0]));
        indented(&same[0].evidence.describe());
        if same.len() > 1 {
            let rest = text::count(same.len() - 1, "more case");
            indented(&format!("and {rest} of this scenario"));
        }
    }
}

fn print_in_brief(report: &Report) {
    for section in report.changes() {
        line(&format!("{}: {}", section.title, section.gist));
    }
    (report.unmatched_entries()).inspect(|section| print_section(section, MAX_ENTRIES));
    (report.unreached_changes()).inspect(|section| print_section(section, MAX_ENTRIES));
    (report.coverage_by_module()).inspect(|section| print_section(section, MAX_MODULES));
    if report.coverage.is_some() {
        say("");
    }
    print_scenarios(INHERITED, &report.inherited());
    let sightings = report.sightings();
    let (fixed, seen): (Vec<_>, Vec<_>) = sightings.iter().partition(|own| own.shown.is_empty());
    let states = [("seen", seen), ("fixed", fixed)].map(|(state, sightings)| {
        let names = match sightings[..] {
            [] => return None,
            [only] => format!(" ({}: {})", only.defect.id, only.defect.title),
            _ => named(&Vec::from_iter(sightings.iter().map(|own| &*own.defect.id))),
        };
        Some(format!("{} {state}{names}", sightings.len()))
    });
    if !sightings.is_empty() {
        let states = text::join(states.iter().flatten(), ", ");
        line(&format!("Known defects: {states}"));
    }
    let risks = report.risks_shown().into_iter();
    let risks = Vec::from_iter(risks.map(|case| (case, case.headline())));
    print_scenarios(RISKS, &risks);
    if !report.builds.is_empty() {
        let builds = report.builds.iter().map(|build| build.describe());
        line(&format!("Builds: {}", text::join(builds, ", ")));
    }
}

fn print_in_full(report: &Report) {
    for section in report
        .comparisons()
        .into_iter()
        .chain(report.coverage_by_module())
    {
        print_section(&section, usize::MAX);
    }
    let entry = |case: &CaseResult, words: &str| {
        format!("{} ({})\n  {words}", case.scenario, case.describe_builds())
    };
    let inherited = report.inherited().into_iter();
    print_list(INHERITED, inherited.map(|(case, words)| entry(case, words)));
    let defects = report.sightings().into_iter().map(|sighting| {
        let defect = sighting.defect;
        let sign = (sighting.shown.first()).map(|case| format!("\n  {}", case.sign_of(&defect.id)));
        let (state, sign) = (sighting.state(), sign.unwrap_or_default());
        format!("{}: {} ({state}){sign}", defect.id, defect.title)
    });
    print_list("Known defects", defects);
    let risks = report.risks_shown().into_iter();
    print_list(RISKS, risks.map(|case| entry(case, case.headline())));
    let precision = report
        .exploration
        .iter()
        .map(|own| own.precision.to_string());
    print_list("The model", precision);
    let builds = report.builds.iter().map(|build| {
        let hash = build.sha256.get(..12).unwrap_or_default();
        format!("sha256:{hash} {}", build.describe())
    });
    print_list("Builds", builds);
    say("");
}

/// One line. Whoever runs a single scenario also wants to read what it showed.
fn print_scenarios(title: &str, entries: &[(&CaseResult, &str)]) {
    let mut scenarios = Vec::from_iter(entries.iter().map(|(case, _)| &*case.scenario));
    scenarios.dedup();
    if !scenarios.is_empty() {
        let count = text::count(scenarios.len(), "scenario");
        line(&format!("{title}: in {count}{}", named(&scenarios)));
    }
    if scenarios.len() == 1 {
        let shown = entries.iter().take(MAX_NAMED);
        shown.for_each(|(_, words)| indented(words));
    }
}

fn named(names: &[&str]) -> String {
    match names.len() {
        ..=MAX_NAMED => format!(" ({})", names.join(", ")),
        _ => String::new(),
    }
}

fn print_section(section: &Section, most: usize) {
    let title = format!("{}: {}", section.title, section.gist);
    print_list(&title, section.lines.iter().take(most).cloned());
    if section.lines.len() > most {
        indented(&format!(
            "and {} more in the report",
            section.lines.len() - most
        ));
    }
}

fn print_list(title: &str, entries: impl Iterator<Item = String>) {
    for (index, entry) in entries.enumerate() {
        if index == 0 {
            heading(title);
        }
        indented(&entry);
    }
}

fn alarm(case: &CaseResult, title: &str) {
    let word = style(case.status.word().to_uppercase()).red().bold();
    say(format_args!("\n{word} {}", style(inert(title)).bold()));
}

fn heading(title: &str) {
    say(format_args!("\n{}", style(inert(title)).bold()));
}

fn line(text: &str) {
    say(inert(text));
}

fn indented(lines: &str) {
    for line in inert(lines).lines() {
        say(format_args!("  {line}"));
    }
}
