//! junit.xml: a suite for each scenario. A known defect passes, with its account as output.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Report, Verdict};
use crate::run::result::{CaseResult, Status};
use base::error::{Context, Result};
use base::text;

pub fn render(report: &Report) -> Result<String> {
    let mut junit = quick_junit::Report::new("zae-compat");
    let properties = properties(report);
    let suite = |name: &str, cases: Vec<TestCase>| {
        let mut suite = TestSuite::new(in_xml(name));
        suite
            .add_properties(properties.iter().cloned())
            .add_test_cases(cases);
        suite
    };
    for cases in report.cases.chunk_by(|a, b| a.scenario == b.scenario) {
        junit.add_test_suite(suite(
            &cases[0].scenario,
            cases.iter().map(|case| test_case(report, case)).collect(),
        ));
    }
    // Without this, a run that checked nothing would look green.
    if !report.errors.is_empty() || report.verdict == Verdict::Error && report.troubled().is_empty()
    {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status
            .set_message(in_xml(&report.reason))
            .set_description(in_xml(&report.errors.join("\n")));
        junit.add_test_suite(suite("zae-compat", vec![TestCase::new("the run", status)]));
    } else if report.cases.is_empty() {
        junit.add_test_suite(suite(
            "zae-compat",
            vec![TestCase::new("the run", TestCaseStatus::success())],
        ));
    }
    junit.to_string().or_unchecked("cannot write junit.xml")
}

fn properties(report: &Report) -> Vec<(String, String)> {
    let run = &report.run;
    let builds = text::join(
        report
            .builds
            .iter()
            .map(|build| format!("{} sha256:{}", build.describe(), build.sha256)),
        "; ",
    );
    let all = [
        ("harness", run.harness.clone()),
        ("store", run.store.clone()),
        ("seed", run.seed.to_string()),
        ("builds", builds),
    ];
    all.map(|(name, value)| (name.to_owned(), in_xml(&value)))
        .into()
}

fn test_case(report: &Report, case: &CaseResult) -> TestCase {
    let mut status = match case.status {
        Status::Pass | Status::Known => TestCaseStatus::success(),
        Status::Skip => TestCaseStatus::skipped(),
        Status::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    status
        .set_message(in_xml(&text::first_lines(case.headline(), 1)))
        .set_description(in_xml(&report.account_of(case)));
    let mut test = TestCase::new(in_xml(&case.id), status);
    test.set_classname(in_xml(&case.scenario));
    if case.status == Status::Known {
        test.set_system_out(in_xml(&report.account_of(case)));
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
