//! index.html: one file, with nothing to fetch.

use std::collections::BTreeMap;

use askama::Template;
use itertools::Itertools;

use super::digest::Sighting;
use super::plot::Plot;
use super::{BuildFacts, Format, Report};
use crate::run::result::{CaseResult, Status, tally_statuses};
use base::error::Context;
use base::text;
use domain::history::Part;
use judge::model::Tally;
use scenario::claims::{Claim, ClaimKind};

pub const PAGE: Format = Format {
    file: "index.html",
    render: |report| (Page { report }.render()).or_unchecked("cannot write index.html"),
    is_signed: |text| text.lines().take(10).contains(&GENERATOR),
};
const GENERATOR: &str = "<meta name=\"generator\" content=\"zae-compat\">";
const PARTS: [Part; 5] = [
    Part::Client,
    Part::Admin,
    Part::Cli,
    Part::Aggregator,
    Part::Provisioner,
];
const MAX_BARS: usize = 12;
/// A longer list of changes starts folded, under its counts.
const MAX_OPEN_LINES: usize = 15;
/// A larger run shows the steps of only those cases that did not pass.
const MAX_CASES_IN_FULL: usize = 100;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
}

/// Some cases, summed up.
struct Group<'a> {
    status: Status,
    counts: String,
    /// The one most worth opening.
    example: Option<&'a CaseResult>,
    cases: Vec<&'a CaseResult>,
}

struct Bar<'a> {
    tally: &'a Tally,
    /// Percentages of the chart's width.
    within: i64,
    excess: i64,
    allowed: i64,
}

impl<'a> Group<'a> {
    fn of(cases: impl IntoIterator<Item = &'a CaseResult>) -> Self {
        let cases: Vec<_> = cases.into_iter().collect();
        let worth = |case: &&CaseResult| (case.status, !case.accepted.is_empty());
        let example = cases.iter().rev().copied().max_by_key(worth);
        Self {
            status: example.map(|case| case.status).unwrap_or_default(),
            counts: tally_statuses(cases.iter().map(|case| case.status)),
            example,
            cases,
        }
    }

    fn statuses(&self) -> Vec<&'static str> {
        let statuses = self.cases.iter().map(|case| case.status);
        statuses.sorted().rev().dedup().map(Status::word).collect()
    }
}

impl Page<'_> {
    fn grid(&self) -> Vec<(&BuildFacts, [Group<'_>; PARTS.len()])> {
        let played = |build: &BuildFacts, part| {
            let has_part = |case: &&CaseResult| {
                (case.parts.get(&build.label)).is_some_and(|parts| parts.contains(&part))
            };
            Group::of(self.report.cases.iter().filter(has_part))
        };
        let row = |build| (build, PARTS.map(|part| played(build, part)));
        self.report.builds.iter().map(row).collect()
    }

    fn claims(&self, kind: ClaimKind) -> Vec<(&Claim, Group<'_>)> {
        let claims = self.report.claims.iter().filter(|claim| claim.kind == kind);
        let judged = claims.map(|claim| (claim, Group::of(self.report.evidence(claim))));
        // Only the gate sets out to cover every claim.
        judged
            .filter(|(_, group)| self.report.run.command == "gate" || group.example.is_some())
            .collect()
    }

    fn guarantees_by_record(&self) -> BTreeMap<&str, Vec<(&Claim, Group<'_>)>> {
        let mut records: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for row in self.claims(ClaimKind::Guarantee) {
            records.entry(&row.0.record).or_default().push(row);
        }
        records
    }

    fn risks(&self) -> Vec<(&Claim, Group<'_>)> {
        self.claims(ClaimKind::Risk)
    }

    fn sightings(&self) -> Vec<(Sighting<'_>, Group<'_>)> {
        let sightings = self.report.sightings().into_iter();
        let with_cases = sightings.map(|sighting| {
            let group = Group::of(sighting.shown.iter().chain(&sighting.fixed).copied());
            (sighting, group)
        });
        with_cases.collect()
    }

    /// The cases that are under no cause, by status.
    fn untroubled(&self) -> Vec<(&'static str, Vec<&CaseResult>)> {
        let titles = [
            (Status::Known, "Known and inherited cases"),
            (Status::Pass, "Passing cases"),
            (Status::Skip, "Skipped cases"),
        ];
        let with = |(status, title)| (title, self.report.cases_with(status).collect_vec());
        let lists = titles.into_iter().map(with);
        lists.filter(|(_, cases)| !cases.is_empty()).collect()
    }

    fn by_scenario<'c>(&self, cases: &[&'c CaseResult]) -> Vec<Group<'c>> {
        let mut cases = cases.to_vec();
        cases.sort_by_key(|case| (&case.scenario, &case.id));
        let scenarios = cases.chunk_by(|a, b| a.scenario == b.scenario);
        scenarios
            .map(|same| Group::of(same.iter().copied()))
            .collect()
    }

    fn labels(&self) -> String {
        self.report
            .builds
            .iter()
            .map(|build| &build.label)
            .join(", ")
    }

    /// Those that some case has.
    fn statuses(&self) -> Vec<&'static str> {
        Group::of(&self.report.cases).statuses()
    }

    /// The places of its builds among the report's, as the filter names them.
    fn builds_of(&self, case: &CaseResult) -> String {
        self.builds_in(&Group::of([case]))
    }

    fn builds_in(&self, group: &Group) -> String {
        let builds = &self.report.builds;
        // A version names a build unless two have it. Only a build that made a call has a part.
        let has_role = |build: &BuildFacts| {
            let namesakes = builds.iter().filter(|other| other.version == build.version);
            let is_unique = namesakes.count() == 1;
            group.cases.iter().any(|case| {
                case.parts.contains_key(&build.label)
                    || is_unique && case.builds.values().contains(&build.version)
            })
        };
        builds.iter().positions(has_role).join(" ")
    }

    /// The first thing to say of a case that did not pass.
    fn gist(&self, case: &CaseResult) -> String {
        match case.ranked_failures().first() {
            Some(lead) if case.status == Status::Fail => lead.message.clone(),
            _ => text::first_lines(case.headline(), 14),
        }
    }

    fn is_in_full(&self, case: &CaseResult) -> bool {
        case.status >= Status::Error || self.report.cases.len() <= MAX_CASES_IN_FULL
    }

    fn about(&self, case: &CaseResult) -> Option<&String> {
        self.report.scenarios.get(&case.scenario)?.about.as_ref()
    }

    /// A case's fragment in the page's address: its id, with what a URL would alter replaced.
    fn anchor(&self, case: &CaseResult) -> String {
        let is_safe = |c: char| c.is_ascii_alphanumeric() || "/=,.-_@+".contains(c);
        let safe = |c| match is_safe(c) {
            true => c.to_string(),
            false => format!("~{:x}~", u32::from(c)),
        };
        case.id.chars().map(safe).collect()
    }

    /// Those over their allowance come first, so that they are never cut off.
    fn bars<'c>(&self, case: &'c CaseResult) -> Vec<Bar<'c>> {
        let mut tallies: Vec<&Tally> = case.tallies.iter().collect();
        tallies.sort_by_key(|tally| tally.admitted <= tally.allowed);
        let bar = |tally: &'c Tally| {
            let percent =
                |tokens: i64| tokens.saturating_mul(100) / tally.admitted.max(tally.allowed).max(1);
            let within = percent(tally.admitted.min(tally.allowed));
            Bar {
                tally,
                within,
                excess: percent(tally.admitted) - within,
                allowed: percent(tally.allowed),
            }
        };
        tallies.into_iter().take(MAX_BARS).map(bar).collect()
    }
}
