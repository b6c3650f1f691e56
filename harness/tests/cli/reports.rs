//! The report files, and shards.

use crate::SMALL;
use crate::support::{Desk, Ran, column};

const MARKUP: &str = "<script>x</script> | ]]> ``` [a](b)\\n::error::forged";

#[test]
fn users_text_stays_text_in_every_format() {
    let desk = Desk::new();
    let scenario = SMALL
        .replace("Five a minute", &format!("\"{MARKUP}\""))
        .replace("alice", &format!("\"{MARKUP}\""));
    desk.write(
        "small.yaml",
        scenario.replace("admitted: 5", &format!("error: \"{MARKUP}\"")),
    );
    let ran = Ran::of(desk.command("run small.yaml").env("GITHUB_ACTIONS", "true"))
        .exits(1)
        .says("::error file=small.yaml,line=8,");
    assert!(
        !ran.said
            .lines()
            .any(|line| line.trim_start().starts_with("::error::forged")),
        "{}",
        ran.said
    );
    for name in ["index.html", "junit.xml"] {
        let text = desk.read(&format!("reports/latest/{name}"));
        assert!(
            text.contains("forged") && !text.contains("<script>x"),
            "{name}"
        );
    }
    let summary = desk.read("reports/latest/summary.md");
    let outside_blocks: String = summary.split("````").step_by(2).collect();
    let outside_blocks = outside_blocks.replace("`<script>x</script>`", "");
    assert!(
        summary.contains("forged") && !outside_blocks.contains("<script>"),
        "{summary}"
    );
}

#[test]
fn every_report_names_what_was_run() {
    let desk = Desk::new();
    desk.write("small.yaml", SMALL)
        .run("run small.yaml --seed 4711 --against 0.17.0")
        .exits(0);
    let report = desk.report();
    for name in ["report.json", "index.html", "junit.xml", "summary.md"] {
        let text = desk.read(&format!("reports/latest/{name}"));
        for fact in [
            report["builds"][0]["sha256"].as_str().unwrap(),
            "0.17.0",
            "embedded",
            "4711",
            env!("CARGO_PKG_VERSION"),
        ] {
            assert!(text.contains(fact), "{name} lacks {fact}");
        }
    }
}

#[test]
fn a_pass_is_brief_unless_it_is_verbose() {
    let desk = Desk::new();
    let gate = "gate defects/late-refund defects/skipped-reset --candidate 0.16.0 --against 0.16.0";
    let brief = desk.run(gate).exits(0).says("Known defects: 2 seen");
    assert!(brief.stdout.lines().count() <= 6, "{}", brief.stdout);
    let report = desk.report();
    let mut defects = report["defects"].as_array().unwrap().iter();
    let defect = defects
        .find(|defect| defect["id"] == "skipped-reset")
        .unwrap();
    let title = defect["title"].as_str().unwrap();
    assert!(!brief.said.contains(title));
    let verbose = desk.run("merge reports/latest --against 0.16.0 --verbose --out again");
    verbose.exits(0).says(title);
}

#[test]
fn merged_shards_equal_one_whole_run() {
    let desk = Desk::new();
    let gate =
        |options: &str| desk.run(&format!("gate stack/new-stack defects/repeated {options}"));
    gate("--out whole").exits(0);
    gate("--shard 1/2 --out one").exits(0);
    gate("--shard 2/2 --out two").exits(0);
    desk.run("merge two one --out merged").exits(0);
    assert_eq!(desk.report_in("merged"), desk.report_in("whole"));
    assert_eq!(
        ["one", "two"].map(|shard| column(&desk.report_in(shard), "id").len()),
        [3, 2]
    );

    desk.run("merge one --out merged")
        .exits(2)
        .says("shard 2/2 is missing");
    assert_eq!(desk.report_in("merged")["verdict"], "error");
    desk.run("merge one two one --out merged")
        .exits(2)
        .says("shard 1/2 is repeated");
    gate("--shard 2/2 --seed 1 --out two").exits(0);
    desk.run("merge one two --out merged")
        .exits(2)
        .says("differ in their seed");
}

#[test]
fn the_sample_report_opens_and_so_does_that_of_the_first_release() {
    for sample in ["reports/sample", "harness/tests/samples/1ca8e86/whole"] {
        let (desk, root) = (Desk::new(), crate::support::ROOT);
        desk.run(&format!("merge {root}/{sample} --out again"))
            .exits(0);
        let page = desk.read("again/index.html");
        assert!(page.contains("15 admitted against a quota of 10"));
    }
}
