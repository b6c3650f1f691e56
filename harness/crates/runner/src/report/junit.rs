//! junit.xml: a suite for each scenario. A known defect passes, with its account as output.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{BuildFacts, Format, Report, SIGNATURE, Verdict};
use crate::run::result::{CaseResult, Status};
use base::error::{Context, Result};
use base::text;

pub const XML: Format = Format {
    file: "junit.xml",
    render,
    is_signed: |text| {
        text.contains("<testsuites name=\"zae-compat\"")
            && text.contains(&format!("<property name=\"harness\" value=\"{SIGNATURE}"))
    },
};

fn render(report: &Report) -> Result<String> {
    let mut junit = quick_junit::Report::new("zae-compat");
    let properties = properties(report);
    let mut add_suite = |name: &str, tests: Vec<TestCase>| {
        let mut suite = TestSuite::new(in_xml(name));
        suite.add_properties(properties.clone());
        suite.add_test_cases(tests);
        junit.add_test_suite(suite);
    };
    for cases in report.cases.chunk_by(|a, b| a.scenario == b.scenario) {
        let tests = cases.iter().map(|case| test_case(report, case));
        add_suite(&cases[0].scenario, tests.collect());
    }
    // Without this, a run that checked nothing would look green.
    let is_unexplained = report.verdict == Verdict::Error && report.troubled().count() == 0;
    let has_stopped = is_unexplained || !report.errors.is_empty();
    if has_stopped || report.cases.is_empty() {
        let outcome = if has_stopped {
            Status::Error
        } else {
            Status::Pass
        };
        let status = status(outcome, &report.reason, &report.errors.join("\n"));
        add_suite("zae-compat", vec![TestCase::new("the run", status)]);
    }
    junit.to_string().or_unchecked("cannot write junit.xml")
}

fn properties(report: &Report) -> Vec<(String, String)> {
    let run = &report.run;
    let describe = |build: &BuildFacts| format!("{} sha256:{}", build.describe(), build.sha256);
    let builds = text::join(report.builds.iter().map(describe), "; ");
    let all = [
        ("harness", run.harness.clone()),
        ("store", run.store.clone()),
        ("seed", run.seed.to_string()),
        ("builds", builds),
    ];
    all.map(|(name, value)| (name.to_owned(), in_xml(&value)))
        .into()
}

fn status(status: Status, message: &str, description: &str) -> TestCaseStatus {
    let mut status = match status {
        Status::Pass | Status::Known => TestCaseStatus::success(),
        Status::Skip => TestCaseStatus::skipped(),
        Status::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    status.set_message(in_xml(message));
    status.set_description(in_xml(description));
    status
}

fn test_case(report: &Report, case: &CaseResult) -> TestCase {
    let (headline, account) = (
        text::first_lines(case.headline(), 1),
        report.account_of(case),
    );
    let status = status(case.status, &headline, &account);
    let mut test = TestCase::new(in_xml(&case.id), status);
    test.set_classname(in_xml(&case.scenario));
    if case.status == Status::Known {
        test.set_system_out(in_xml(&account));
    }
    if !case.evidence.is_empty() {
        test.set_system_err(in_xml(&case.evidence.describe()));
    }
    test
}

/// XML has no way to write these two, and the library drops only control characters.
fn in_xml(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
