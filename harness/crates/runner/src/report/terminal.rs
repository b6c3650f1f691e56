//! The report as it is printed at the end of a run: what to act on, a line for each of the rest,
//! and the verdict.

use std::fmt::Display;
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
const MAX_CAUSES: usize = 20;
/// The line for the known defects names them if they are no more than this.
const MAX_NAMED: usize = 3;
const NEXT_STEPS: &str = "
Add --trace to a replay for its requests and logs, or --break-at STEP for pdb.
`zae-compat bisect` finds the change at fault, and `zae-compat write-up` drafts a bug report.
";

pub fn print(report: &Report, folder: &Path) {
    let is_verbose = output::is_verbose();
    print_troubles(report, is_verbose);
    for section in (report.novelties_in_lines().iter())
        .chain(&report.comparisons())
        .chain(&report.coverage_by_module())
    {
        print_section(section, is_verbose);
    }
    let page = folder.join("index.html").display().to_string();
    let more = if is_verbose {
        print_in_full(report);
        ""
    } else {
        print_in_brief(report);
        " (--verbose prints more)"
    };
    line(&format!("{}\nReport: {page}{more}", report.describe_run()));
    let word = style(report.verdict.word().to_uppercase()).bold();
    let word = match report.verdict {
        Verdict::Pass => word.green(),
        Verdict::Fail | Verdict::Error => word.red(),
    };
    say(format_args!("{word} {}", inert(&report.reason)));
}

fn print_troubles(report: &Report, is_verbose: bool) {
    let troubles = report.troubles();
    let shown = if is_verbose { usize::MAX } else { MAX_CAUSES };
    for (index, trouble) in troubles.iter().enumerate().take(shown) {
        let example = trouble.example();
        let title = format!("{} ({})", trouble.title, trouble.extent());
        alarm(example, &title);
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
    if report.coverage.is_some() {
        say("");
    }
    print_scenarios(INHERITED, &report.inherited());
    let sightings = report.sightings();
    let (fixed, seen): (Vec<_>, Vec<_>) = sightings
        .iter()
        .partition(|sighting| sighting.shown.is_empty());
    let states = [("seen", seen), ("fixed", fixed)].map(|(state, sightings)| {
        let names = match sightings[..] {
            [] => return None,
            [only] => format!(" ({}: {})", only.defect.id, only.defect.title),
            _ => named(sightings.iter().map(|sighting| &sighting.defect.id)),
        };
        Some(format!("{} {state}{names}", sightings.len()))
    });
    if !sightings.is_empty() {
        let states = text::join(states.iter().flatten(), ", ");
        line(&format!("Known defects: {states}"));
    }
    print_scenarios(RISKS, &report.risks_shown());
    if !report.builds.is_empty() {
        let builds = report.builds.iter().map(|build| build.describe());
        line(&format!("Builds: {}", text::join(builds, ", ")));
    }
}

fn print_in_full(report: &Report) {
    let entry = |(case, words): (&CaseResult, &str)| {
        format!("{} ({})\n  {words}", case.scenario, case.describe_builds())
    };
    print_list(INHERITED, report.inherited().into_iter().map(entry));
    let defects = report.sightings().into_iter().map(|sighting| {
        let defect = sighting.defect;
        let sign = (sighting.shown.first()).map(|case| format!("\n  {}", case.sign_of(&defect.id)));
        let (state, sign) = (sighting.state(), sign.unwrap_or_default());
        format!("{}: {} ({state}){sign}", defect.id, defect.title)
    });
    print_list("Known defects", defects);
    print_list(RISKS, report.risks_shown().into_iter().map(entry));
    print_list(
        "The model",
        report.exploration.iter().map(|search| &search.precision),
    );
    let builds = report.builds.iter().map(|build| {
        let hash = build.sha256.get(..12).unwrap_or_default();
        format!("sha256:{hash} {}", build.describe())
    });
    print_list("Builds", builds);
    say("");
}

/// One line. Whoever runs a single scenario also wants to read what it showed.
fn print_scenarios(title: &str, entries: &[(&CaseResult, &str)]) {
    if !entries.is_empty() {
        let count = text::count(entries.len(), "scenario");
        let names = named(entries.iter().map(|(case, _)| &case.scenario));
        line(&format!("{title}: in {count}{names}"));
    }
    if let [(_, words)] = entries {
        indented(words);
    }
}

fn named<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> String {
    match names.len() {
        ..=MAX_NAMED => format!(" ({})", text::join(names, ", ")),
        _ => String::new(),
    }
}

fn print_section(section: &Section, is_verbose: bool) {
    let shown = match section.lines_in_brief {
        _ if is_verbose => usize::MAX,
        0 => return line(&section.heading()),
        few => few,
    };
    print_list(&section.heading(), section.lines.iter().take(shown));
    if let rest @ 1.. = section.lines.len().saturating_sub(shown) {
        indented(&format!("and {rest} more in the report"));
    }
}

fn print_list(title: &str, entries: impl Iterator<Item = impl Display>) {
    let entries = text::join(entries, "\n");
    if !entries.is_empty() {
        heading(title);
        indented(&entries);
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
