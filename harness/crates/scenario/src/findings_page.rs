//! Writes docs/findings.md from the known defects, and checks that the page is current.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::{env, fs};

use crate::defects::{Defect, Listing};
use crate::{Case, Suite};
use base::text;
use domain::build::Build;
use domain::release::Release;
use domain::version::Version;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/findings.md");
const REWRITE: &str = "ZAE_COMPAT_BLESS=1 cargo test -p zae-compat-scenario findings_page";
const WIDTH: usize = 124;

const INTRODUCTION: &str = "\
These are the places where released versions fall short of their design records. Each has a scenario that expects the right
behaviour, listed in `scenarios/known-defects.yaml` with the value that is seen instead. It shows as `known` in every
report, and fails the gate only if it gets worse. The command under each makes it fail, and `zae-compat write-up ID` writes
its [bug report](bisect.md#reporting).

The risks that the records accept, such as the over-admission of zae-limiter's #587, are in `zae-compat list --claims`. The
[README](../README.md#terms) explains the terms.

## By release

A marked release has a role in a case that shows the defect: ● if it can be to blame, and ○ if it only shares the table. A blank
means that no scenario shows it there. 0.13.0 is run only where a scenario names it.";

/// A defect, with the cases that are listed for it on the locked releases.
struct Entry<'a> {
    defect: &'a Defect,
    cases: Vec<(&'a Listing, Case)>,
}

impl<'a> Entry<'a> {
    fn of(defect: &'a Defect, suite: &Suite) -> Self {
        let named = |version: Version| Arc::new(Build::named(&version.to_string()));
        let locked: Vec<_> = Release::locked().into_iter().map(named).collect();
        let mut cases = Vec::new();
        // The cases of new features have no file.
        for listing in defect
            .cases
            .iter()
            .filter(|listing| !listing.scenario.starts_with("new/"))
        {
            let mut scenarios = suite.scenarios.iter();
            let scenario = scenarios.find(|scenario| scenario.id == listing.scenario);
            let scenario = scenario.expect("a defect lists built-in scenarios");
            let pinned: BTreeSet<_> = scenario.pinned_releases().cloned().collect();
            let pinned: Vec<_> = pinned.into_iter().map(named).collect();
            let all = scenario.cases(&locked, &pinned, None).unwrap();
            let listed = all.into_iter().filter(|case| listing.covers(case));
            cases.extend(listed.map(|case| (listing, case)));
        }
        Self { defect, cases }
    }

    /// The roles that a release has in these cases, each with the listing of its case.
    fn roles_of(&self, release: Release) -> impl Iterator<Item = (&Listing, &String)> {
        self.cases.iter().flat_map(move |(listing, case)| {
            let cast = case.cast.iter();
            cast.filter(move |(_, player)| Release::of(&player.build.version) == release)
                .map(|(role, _)| (*listing, role))
        })
    }

    fn mark(&self, release: Release) -> &'static str {
        let explains = &self.defect.explains;
        let is_blamed = (explains.iter()).any(|entry| entry.builds.admits(&release.version()));
        // A defect that explains no breach names its builds only in its listings.
        let is_at_fault = |(listing, role): (&Listing, &String)| match explains.is_empty() {
            true => listing.builds.is_empty() || listing.builds.contains_key(role),
            false => is_blamed,
        };
        match self.roles_of(release).map(is_at_fault).max() {
            Some(true) => "●",
            Some(false) => "○",
            None => " ",
        }
    }

    /// `gate` runs only the cases in which its candidate has a role.
    fn command(&self) -> String {
        let id = &self.defect.id;
        let newest = Release::all().rfind(|release| self.roles_of(*release).next().is_some());
        match newest.unwrap_or_else(|| panic!("no locked release runs a case of {id}")) {
            Release::NEWEST => format!("zae-compat gate --strict {id}"),
            older => format!("zae-compat gate --strict {id} --candidate {}", older.name()),
        }
    }

    fn row(&self) -> String {
        let Defect { id, title, .. } = self.defect;
        let marks = text::join(Release::all().map(|release| self.mark(release)), " | ");
        format!("| [{}](#{id}) | {marks} |", title.replace('|', "\\|"))
    }

    fn section(&self) -> String {
        let defect = self.defect;
        let labelled = |label, words: &Option<String>| {
            words.as_ref().map(|words| format!("*{label}:* {words}"))
        };
        let paragraphs = [
            Some(format!("**{}.** {}", defect.title, defect.reason)),
            labelled("Example", &defect.example),
            labelled("What to do", &defect.remedy),
        ];
        let paragraphs = text::join(paragraphs.iter().flatten().map(|text| wrap(text)), "\n\n");
        format!("## {}\n\n{paragraphs}\n\n    {}", defect.id, self.command())
    }
}

/// A line starts only with a letter, since Markdown gives other starts a meaning.
fn wrap(paragraph: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split_whitespace() {
        let may_start = word.starts_with(char::is_alphabetic);
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH || !may_start => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}

fn render(suite: &Suite) -> String {
    let entries = Vec::from_iter(suite.defects.iter().map(|defect| Entry::of(defect, suite)));
    let releases = text::join(Release::all().map(Release::name), " | ");
    let rule = ":-:|".repeat(Release::COUNT);
    let rows = text::join(entries.iter().map(Entry::row), "\n");
    let sections = text::join(entries.iter().map(Entry::section), "\n\n");
    format!(
        "<!-- Written from scenarios/known-defects.yaml. Edit that, and run: {REWRITE} -->\n\n\
         # Findings\n\n{INTRODUCTION}\n\n| Defect | {releases} |\n|---|{rule}\n{rows}\n\n{sections}\n"
    )
}

fn built_in() -> Suite {
    let mut suite = Suite::new(&crate::SCENARIOS).unwrap();
    suite.add_built_in(&crate::SCENARIOS).unwrap();
    suite
}

#[test]
fn the_page_is_current() {
    let page = render(&built_in());
    if env::var_os("ZAE_COMPAT_BLESS").is_some_and(|value| value == "1") {
        fs::write(PAGE, &page).unwrap();
    }
    assert!(fs::read_to_string(PAGE).unwrap() == page, "run: {REWRITE}");
}

#[test]
fn a_release_at_fault_is_told_from_one_that_shares_its_table() {
    let suite = built_in();
    let entry = |id| {
        let defect = suite.defects.iter().find(|defect| defect.id == id);
        Entry::of(defect.unwrap(), &suite)
    };
    let marks = |id| {
        text::join(
            Release::all()
                .take(5)
                .map(|release| entry(id).mark(release)),
            "",
        )
    };
    assert_eq!(marks("old-clients-locked-out"), " ●○○○");
    assert_eq!(marks("late-refund"), " ●●● ");
    assert_eq!(marks("unsynced-manifest"), "●    ");
    assert!(entry("late-refund").command().ends_with(" 0.16.0"));
}
