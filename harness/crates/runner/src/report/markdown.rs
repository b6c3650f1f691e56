//! summary.md, for a pull request comment or a job summary. It has the page's order.

use super::causes::Trouble;
use super::digest::{INHERITED, RISKS};
use super::sections::Section;
use super::{BuildFacts, Report};
use crate::run::result::{CaseResult, Status};
use base::{markdown, text};

/// A comment may have 65,536 characters, and a job summary 1 MiB.
const MAX_BYTES: usize = 60_000;
const ROOM_FOR_FAILURES: usize = 30_000;
const ROOM_FOR_A_SECTION: usize = 8_000;
/// For the words that say what did not fit, and those that close a fold.
const MARGIN: usize = 100;
const MAX_LINE: usize = 400;
const DEFECTS_HEAD: &str = "| Id | Defect | State |\n|---|---|---|\n";
const BUILDS_HEAD: &str = "| Build | SHA-256 of its wheel |\n|---|---|\n";

/// What comes first has the first claim on the room.
struct Page {
    text: String,
    room: usize,
}

pub fn render(report: &Report) -> String {
    let mut builds = Page {
        text: String::new(),
        room: ROOM_FOR_A_SECTION,
    };
    let row = |build: &BuildFacts| {
        format!(
            "| {} | {} |\n",
            cell(&build.describe()),
            cell(&build.sha256)
        )
    };
    let rows = Vec::from_iter(report.builds.iter().map(row));
    builds.fold(&format!("Builds: {}", rows.len()), BUILDS_HEAD, rows);
    let mut page = Page {
        text: format!(
            "## zae-compat: {}\n\n{}\n\n{}; {}.\n",
            report.verdict.word().to_uppercase(),
            plain(&report.reason),
            plain(&report.describe_settings()),
            report.describe_claims()
        ),
        room: MAX_BYTES - builds.text.len(),
    };
    add_what_to_act_on(&mut page, report);
    add_the_rest(&mut page, report);
    page.text + &builds.text
}

fn add_what_to_act_on(page: &mut Page, report: &Report) {
    let entry = |own: &Trouble| {
        let (title, account) = (plain(&own.title), fenced(&report.lead_of(own)));
        format!("**{title}** ({})\n\n{account}", own.extent())
    };
    let [(failed, failures), (unchecked, errors)] = report.troubles_by_heading();
    page.open(
        failed,
        failures.iter().map(entry).collect(),
        ROOM_FOR_FAILURES,
    );
    let stops = report.errors.iter().map(|error| fenced(error));
    let errors = stops.chain(errors.iter().map(entry)).collect();
    page.open(unchecked, errors, ROOM_FOR_A_SECTION);
    for section in report.comparisons() {
        page.open(&title_of(&section), items(&section), ROOM_FOR_A_SECTION / 2);
    }
}

fn add_the_rest(page: &mut Page, report: &Report) {
    let item = |case: &CaseResult, words: &str| {
        format!("- **{}**: {}\n", plain(&case.scenario), plain(words))
    };
    let inherited = report.inherited().into_iter();
    let inherited = Vec::from_iter(inherited.map(|(case, words)| item(case, words)));
    page.fold(&format!("{INHERITED}: {}", inherited.len()), "", inherited);
    let defects = Vec::from_iter(report.sightings().into_iter().map(|own| {
        let (id, title) = (cell(&own.defect.id), cell(&own.defect.title));
        format!("| {id} | {title} | {} |\n", own.state())
    }));
    page.fold(
        &format!("Known defects: {}", defects.len()),
        DEFECTS_HEAD,
        defects,
    );
    let risks = report.risks_shown().into_iter();
    let risks = Vec::from_iter(risks.map(|case| item(case, case.headline())));
    page.fold(&format!("{RISKS}: {}", risks.len()), "", risks);
    let passing = Vec::from_iter(
        report
            .cases
            .iter()
            .filter(|case| case.status == Status::Pass),
    );
    let scenarios = passing.chunk_by(|a, b| a.scenario == b.scenario);
    let scenarios =
        scenarios.map(|same| format!("- {}: {}\n", plain(&same[0].scenario), same.len()));
    page.fold(
        &format!("Passing cases: {}", passing.len()),
        "",
        scenarios.collect(),
    );
    if let Some(section) = report.coverage_by_module() {
        page.fold(&title_of(&section), "", items(&section));
    }
}

fn title_of(section: &Section) -> String {
    format!("{}: {}", section.title, section.gist)
}

fn items(section: &Section) -> Vec<String> {
    let item = |line: &String| format!("- {}\n", plain(line));
    section.lines.iter().map(item).collect()
}

impl Page {
    fn open(&mut self, title: &str, entries: Vec<String>, room: usize) {
        self.add(&format!("\n### {}\n\n", plain(title)), entries, "", room);
    }

    /// `title` is written into HTML as it is, so it must hold no text of the user's.
    fn fold(&mut self, title: &str, head: &str, entries: Vec<String>) {
        let opening = format!("\n<details><summary>{title}</summary>\n\n{head}");
        self.add(&opening, entries, "\n</details>\n", ROOM_FOR_A_SECTION);
    }

    /// As many entries as fit in `room` bytes, and a count of the rest.
    fn add(&mut self, opening: &str, entries: Vec<String>, closing: &str, room: usize) {
        let end = (self.text.len() + room).min(self.room) - MARGIN;
        if entries.is_empty() || self.text.len() + opening.len() > end {
            return;
        }
        self.text += opening;
        for (index, entry) in entries.iter().enumerate() {
            if self.text.len() + entry.len() > end {
                self.text += &format!("\nAnd {} more, in index.html.\n", entries.len() - index);
                break;
            }
            self.text += entry;
        }
        self.text += closing;
    }
}

fn plain(text: &str) -> String {
    markdown::plain(&text::shorten(text, MAX_LINE))
}

fn cell(text: &str) -> String {
    markdown::cell(&text::shorten(text, MAX_LINE))
}

/// A block that is short enough for a summary.
fn fenced(text: &str) -> String {
    // The last line is a replay command, which must outlast a long account.
    let text = match text.rsplit_once('\n') {
        Some((most, last)) => format!(
            "{}\n{}",
            text::shorten(most, 3000),
            text::shorten(last, 2000)
        ),
        None => text::shorten(text, 3000),
    };
    markdown::fenced("text", &text) + "\n\n"
}
