//! A bug report in Markdown, under the headings of zae-limiter's issue form.

use itertools::Itertools;

use crate::run::result::{CaseResult, Status};
use crate::run::timeline::Row;
use base::markdown::{cell, fenced, prose};
use base::text;
use domain::build::Build;
use judge::Failure;
use scenario::Case;
use scenario::defects::Defect;
use scenario::invariants::Cause;

const MAX_FAILURES: usize = 6;
const MAX_COMBINATIONS: usize = 40;

/// One failure of one case.
#[derive(Clone, Copy)]
pub struct Sign<'a> {
    pub case: &'a Case,
    pub result: &'a CaseResult,
    pub failure: &'a Failure,
}

impl<'a> Sign<'a> {
    pub fn all(case: &'a Case, result: &'a CaseResult) -> impl Iterator<Item = Self> {
        result.failures.iter().map(move |failure| Self {
            case,
            result,
            failure,
        })
    }

    pub fn recurs_in(&self, other: &CaseResult) -> bool {
        let (check, known_as) = (&self.failure.check, &self.failure.known_as);
        let mut failures = other.failures.iter();
        failures.any(|failure| {
            failure.check == *check || known_as.is_some() && failure.known_as == *known_as
        })
    }
}

pub struct WriteUp<'a> {
    /// In the shortest case that shows it.
    pub sign: Sign<'a>,
    pub defect: Option<&'a Defect>,
    /// Its scenario on every version combination, before any shrinking, and whether each shows it.
    pub combinations: Vec<(&'a CaseResult, bool)>,
    /// Where the scenario must be saved for `command`. None if it is built in.
    pub file: Option<String>,
    pub command: String,
    pub seed: u64,
}

impl WriteUp<'_> {
    pub fn render(&self) -> String {
        let sections = [
            ("Description", self.description()),
            ("Builds", self.builds()),
            ("Steps to reproduce", self.reproduction()),
            ("The write at fault", self.write_at_fault()),
            ("Environment", self.environment()),
        ];
        let sections =
            sections.map(|(title, parts)| format!("## {title}\n\n{}", parts.join("\n\n")));
        format!("# {}\n\n{}", prose(&self.title()), sections.join("\n\n"))
    }

    /// A scenario's title says what should hold, and a generated one's is about no fault in particular.
    fn title(&self) -> String {
        let header = &self.sign.case.scenario.header;
        match self.defect {
            Some(defect) => defect.title.clone(),
            None if header.generated => {
                let sentences = self.sign.failure.message.split_inclusive(". ");
                text::shorten(&text::join(sentences.take(2), ""), 200)
            }
            None => format!("Does not hold: {}", header.title),
        }
    }

    fn description(&self) -> Vec<String> {
        let header = &self.sign.case.scenario.header;
        let mut parts = Vec::new();
        let mut labelled = |label: &str, words: Option<&String>| {
            parts.extend(words.map(|words| format!("**{label}:** {}", prose(words))));
        };
        let expected = Some(&header.title).filter(|_| !header.generated);
        labelled("Expected", expected);
        labelled("Background", header.about.as_ref());
        if let Some(defect) = self.defect {
            labelled("Cause", Some(&defect.reason));
            labelled("Example", defect.example.as_ref());
            labelled("Workaround", defect.remedy.as_ref());
        }
        let others = self.sign.result.failures.iter();
        let others = others.filter(|other| {
            *other != self.sign.failure && other.known_as == self.sign.failure.known_as
        });
        let failures = [self.sign.failure]
            .into_iter()
            .chain(others)
            .take(MAX_FAILURES);
        let line = |other: &Failure| prose(&format!("`{}`: {}", other.check, other.message));
        parts.push(format!(
            "**What happens** with {}:\n\n- {}",
            prose(&self.sign.result.describe_builds()),
            text::join(failures.map(line), "\n- ")
        ));
        let detail = self.sign.failure.detail.iter();
        parts.extend(detail.map(|detail| fenced("text", &text::first_lines(detail, 60))));
        parts
    }

    fn builds(&self) -> Vec<String> {
        let mut combinations = self.combinations.clone();
        combinations.sort_by_key(|(_, shows)| !shows);
        let row = |(result, shows): &(&CaseResult, bool)| {
            let outcome = match result.status {
                _ if *shows => "**yes**",
                Status::Pass => "no",
                Status::Fail | Status::Known => "no, but it fails otherwise",
                Status::Error | Status::Skip => "could not be checked",
            };
            let roles = result.id.strip_prefix(&result.scenario).unwrap_or_default();
            let roles = roles.trim_start_matches('/').replace(['/', ','], ", ");
            format!("| {} | {outcome} |", cell(&roles))
        };
        let rows = text::join(combinations.iter().take(MAX_COMBINATIONS).map(row), "\n");
        let mut parts = vec![format!(
            "| Version combination | Shows it |\n|---|---|\n{rows}"
        )];
        if let Some(more @ [_, ..]) = combinations.get(MAX_COMBINATIONS..) {
            let showing = more.iter().filter(|(_, shows)| *shows).count();
            parts.push(format!("Of {} more, {showing} show it.", more.len()));
        }
        parts
    }

    fn reproduction(&self) -> Vec<String> {
        let scenario = &self.sign.case.scenario;
        let opening = match &self.file {
            Some(file) => format!("Save this scenario as `{file}`:"),
            None => format!("This is the built-in scenario `{}`:", scenario.id),
        };
        vec![
            prose(&opening),
            fenced("yaml", &scenario.source.text),
            "Run it, with no AWS account:".to_owned(),
            fenced("sh", &self.command),
        ]
    }

    /// Only a breach with a cause has a write to blame. Otherwise this says what is known, and no more.
    fn write_at_fault(&self) -> Vec<String> {
        let rows = &self.sign.result.timeline.rows;
        let blamed = rows
            .iter()
            .find(|row| Some(row.step) == self.sign.failure.step);
        let cause = self.sign.failure.signature.map(|breach| breach.cause);
        let is_diagnosed = cause.is_some_and(|cause| cause != Cause::Unexplained);
        let mut parts = vec![match blamed.map(|row| row.step) {
            Some(step) if is_diagnosed => format!("The fault is traced to step {step}:"),
            Some(step) => format!("No one write could be blamed. It shows in step {step}:"),
            None if is_diagnosed => "It shows in a request after the last step.".to_owned(),
            None => "No one step could be blamed.".to_owned(),
        }];
        parts.extend(blamed.map(|row| fenced("text", &self.account(row))));
        let is_earlier = |row: &&Row| blamed.is_none_or(|blamed| row.step < blamed.step);
        let last_write = (rows.iter()).rfind(|row| is_earlier(row) && !row.changes.is_empty());
        let needs_more = match blamed {
            Some(row) => row.changes.is_empty() || !is_diagnosed,
            None => cause.is_some(),
        };
        if let Some(row) = last_write.filter(|_| needs_more) {
            parts.push("The last step before it that changed anything:".to_owned());
            parts.push(fenced("text", &self.account(row)));
        }
        let every_step = text::join(rows.iter().map(|row| self.account(row)), "\n");
        let omitted = match self.sign.result.timeline.omitted {
            0 => String::new(),
            count => format!(", but for {count} that are left out"),
        };
        parts.push(format!(
            "<details><summary>Every step{omitted}</summary>\n\n{}\n\n</details>",
            fenced("text", &text::shorten(&every_step, 30_000))
        ));
        parts
    }

    fn account(&self, row: &Row) -> String {
        let actor = &self.sign.result.timeline.lanes[row.lane];
        let heading = format!("{}. At {}, {actor}: {}", row.step, row.at, row.verb);
        let labelled = [("with", &row.arguments), ("gave", &row.observed)].into_iter();
        let labelled = labelled.filter(|(_, words)| !words.is_empty());
        let lines = labelled.map(|(label, words)| format!("{label} {words}"));
        let lines = lines.chain(row.changes.iter().cloned());
        text::join([heading].into_iter().chain(lines), "\n   ")
    }

    fn environment(&self) -> Vec<String> {
        let builds = self.sign.case.cast.iter().map(|(_, player)| &player.build);
        let line = |build: &Build| {
            format!(
                "- zae-limiter {}, wheel SHA-256 `{}`",
                build.version, build.sha256
            )
        };
        let builds = builds.map(|build| line(build)).sorted().dedup();
        vec![format!(
            "{}\n- zae-compat {}, seed {}. The table is its embedded DynamoDB emulator, and time is virtual",
            text::join(builds, "\n"),
            env!("CARGO_PKG_VERSION"),
            self.sign.case.scenario.header.seed.unwrap_or(self.seed)
        )]
    }
}
