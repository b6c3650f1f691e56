//! What went wrong in a case, as plain text.

use std::collections::BTreeSet;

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
        if failures.iter().any(|own| own.is_fatal()) {
            failures.retain(|own| own.is_fatal());
        }
        failures.truncate(MAX_FAILURES);
        let mut lines = self.opening(case, &failures);
        if case.failures.len() > failures.len() {
            let rest = text::count(case.failures.len() - failures.len(), "more failure");
            lines.push(format!("and {rest} in the report"));
        }
        if !lines.iter().any(|line| line.contains(FRAME)) {
            let records = case.evidence.records.iter();
            let telling = records.filter(|own| own.is_in_a_failed_step && !own.remark.is_routine());
            let mut told = BTreeSet::new();
            let distinct = telling.filter(|own| told.insert(&own.remark.text));
            let shown = distinct.take(MAX_RECORDS);
            lines.extend(shown.map(|own| own.with_text(&excerpt(&own.remark.text))));
        }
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
            let Failure {
                file,
                line,
                message,
                check,
                ..
            } = failure;
            lines.push(format!(
                "{file}:{line}: {}{message} [{check}]",
                failure.label()
            ));
            let detail = failure.detail.iter().flat_map(|detail| detail.lines());
            lines.extend(detail.map(|line| format!("  | {line}")));
        }
        if let Some(problem) = &case.problem {
            let file = (self.scenarios.get(&case.scenario)).map_or("", |scenario| &scenario.file);
            let message = problem.message.replace('\n', "\n  | ");
            lines.push(format!("{file}:{}: {message}", problem.line.unwrap_or(1)));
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
