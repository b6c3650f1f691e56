//! AWS's own rules, where a scenario cannot show them: in reports, in errors, and in format 1.

use crate::SMALL;
use crate::support::{Desk, wheels};

const TEMPLATE: &str = "zae_limiter/infra/cfn_template.yaml";

#[test]
fn every_report_has_the_new_actions_and_the_limits_that_are_near() {
    let desk = Desk::new();
    let ran = desk
        .run("gate aws/needs --candidate 0.17.0 --verbose")
        .exits(0);
    let pages = ["report.json", "summary.md", "index.html"];
    let pages = pages.map(|name| desk.read(&format!("reports/latest/{name}")));
    for text in pages.iter().chain([&ran.said]) {
        for words in [
            "the client needs dynamodb:ConditionCheckItem",
            "the aggregator needs dynamodb:ConditionCheckItem",
            "the cli needs cloudformation:ExecuteChangeSet",
            "48630 bytes, and AWS allows 51200",
        ] {
            assert!(text.contains(words), "`{words}` is not in:\n{text}");
        }
        assert!(!text.contains("needs dynamodb:UpdateItem"), "{text}");
    }
}

#[test]
fn format_1_keeps_a_stand_in_that_refuses_nothing() {
    let desk = Desk::new();
    wheels::edit(&desk.path("long.whl"), TEMPLATE, None, |template| {
        template.resize(51_201, b'\n');
    });
    let scenario = SMALL.replace("\"0.17.0\"", "\"*\"");
    desk.write("one.yaml", &scenario)
        .write("two.yaml", format!("format: 2\n{scenario}"));
    desk.run("run one.yaml --against long.whl").exits(0);
    desk.run("run two.yaml --against long.whl").exits(1);
    assert!(
        desk.read("reports/latest/report.json")
            .contains("51201 bytes")
    );
    desk.write("diff.yaml", format!("permission_diff: true\n{scenario}"))
        .run("run diff.yaml")
        .exits(2)
        .says("diff.yaml:1")
        .says("format: 2");
}

#[test]
fn a_policy_that_cannot_be_evaluated_ends_its_case_by_name() {
    let statement = "{ Effect: Allow, Action: '*', Resource: '*', Condition: { IpAddress: { 'aws:SourceIp': 10.0.0.0/8 } } }";
    let actor = format!("{{ version: '0.17.0', policy: {{ Statement: {statement} }} }}");
    Desk::new()
        .write("own.yaml", SMALL.replace("\"0.17.0\"", &actor))
        .run("run own.yaml --against 0.17.0")
        .exits(3)
        .says("aws:SourceIp");
}
