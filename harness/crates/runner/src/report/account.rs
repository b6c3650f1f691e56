//! What went wrong in a case, as plain text.

use itertools::Itertools;

use super::Report;
use super::causes::Trouble;
use crate::run::result::CaseResult;
use base::text;
use judge::Failure;

const MAX_FAILURES: usize = 4;
const MAX_RECORDS: usize = 2;
const MAX_LINES_OF_A_RECORD: usize = 8;
/// How each frame of a Python traceback begins.
const FRAME: &str = "  File \"";

impl Report {
    /// Every failure of a case that did not pass.
    pub(super) fn account_of(&self, case: &CaseResult) -> String {
        let mut lines = self.opening(case, &case.ranked_failures());
        lines.extend(case.known.iter().map(|id| format!("known as: {id}")));
        lines.push(format!("replay: {}", case.replay));
        lines.join("\n")
    }

    /// As much of a cause's example as it takes to act: what is new, and what was amiss in its step.
    pub(super) fn lead_of(&self, trouble: &Trouble) -> String {
        let case = trouble.example();
        let mut failures = case.ranked_failures();
        if failures.iter().copied().any(Failure::is_fatal) {
            failures.retain(|failure| failure.is_fatal());
        }
        failures.truncate(MAX_FAILURES);
        let mut lines = self.opening(case, &failures);
        if case.failures.len() > failures.len() {
            let rest = text::count(case.failures.len() - failures.len(), "more failure");
            lines.push(format!("and {rest} in the report"));
        }
        if !lines.iter().any(|line| line.contains(FRAME)) {
            let telling = case
                .evidence
                .records
                .iter()
                .filter(|record| record.is_telling());
            let shown = telling
                .unique_by(|record| &record.remark.text)
                .take(MAX_RECORDS);
            lines.extend(shown.map(|record| record.with_text(&excerpt(&record.remark.text))));
        }
        let suspects = case.suspect.iter();
        lines.extend(
            suspects.map(|place| format!("it ran changed code at {}:{}", place.module, place.line)),
        );
        lines.extend(trouble.elsewhere());
        lines.push(format!("replay: {}", case.replay));
        lines.join("\n")
    }

    fn opening(&self, case: &CaseResult, failures: &[&Failure]) -> Vec<String> {
        let mut lines = vec![
            self.title_of(case).to_owned(),
            format!("builds: {}", case.describe_builds()),
        ];
        for failure in failures {
            let (place, label) = (
                format!("{}:{}", failure.file, failure.line),
                failure.label(),
            );
            lines.push(format!(
                "{place}: {label}{} [{}]",
                failure.message, failure.check
            ));
            let detail = failure.detail.iter().flat_map(|detail| detail.lines());
            lines.extend(detail.map(|line| format!("  | {line}")));
        }
        if let Some(problem) = &case.problem {
            let (file, line) = self.place_of_problem(case);
            let message = problem.message.replace('\n', "\n  | ");
            lines.push(format!("{file}:{line}: {message}"));
        }
        lines
    }
}

/// zae-limiter wraps what goes wrong, so the frame to show is the last of the first traceback.
fn excerpt(record: &str) -> String {
    let root = record.split("\n\n").next().unwrap_or_default();
    let Some(frame) = root.rfind(FRAME) else {
        return text::first_lines(record, MAX_LINES_OF_A_RECORD);
    };
    let mut parts = vec![
        text::first_lines(record, 1),
        text::first_lines(&root[frame..], MAX_LINES_OF_A_RECORD),
    ];
    let last = record[root.len()..].lines().last();
    parts.extend(last.map(|line| text::first_lines(line, 1)));
    parts.join("\n…\n")
}
