//! Exit status, snapshots, known defects and determinism.

use crate::SMALL;
use crate::support::{Desk, Ran, cases, column};

#[test]
fn a_wrong_expectation_fails_and_its_replay_command_works() {
    let desk = Desk::new();
    desk.write(
        "my scenario.yaml",
        SMALL.replace("admitted: 5", "admitted: 6"),
    );
    desk.run("run 'my scenario.yaml'")
        .exits(1)
        .says("my scenario.yaml:8")
        .says("expected admitted 6, got 5")
        .says("app 0.17.0");
    let report = desk.report();
    assert_eq!(
        (&report["format"], &report["verdict"]),
        (&1.into(), &"fail".into())
    );
    desk.run(
        report["cases"][0]["replay"]
            .as_str()
            .unwrap()
            .strip_prefix("zae-compat")
            .unwrap(),
    )
    .exits(1);
    assert_eq!(
        column(&desk.report(), "trace_hash"),
        column(&report, "trace_hash")
    );
}

#[test]
fn bless_rewrites_a_snapshot_and_never_an_expectation() {
    let desk = Desk::new();
    desk.write("small.yaml", SMALL)
        .run("run small.yaml --bless")
        .exits(0);
    let blessed = desk.read("snapshots/small.snap");
    let as_insta_reads_it = insta::Snapshot::from_file(&desk.path("snapshots/small.snap")).unwrap();
    assert!(
        format!("{:?}", as_insta_reads_it.contents())
            .contains("{admitted: 5, limited: 5, limited_by: [rpm]}")
    );

    desk.write(
        "snapshots/small.snap",
        blessed.replace("limited: 5", "limited: 4"),
    );
    desk.run("run small.yaml")
        .exits(1)
        .says("differs from its snapshot");
    desk.run("run small.yaml --bless").exits(0);
    assert_eq!(desk.read("snapshots/small.snap"), blessed);

    let wrong = SMALL.replace("admitted: 5", "admitted: 6");
    desk.write("small.yaml", &wrong)
        .run("run small.yaml --bless")
        .exits(1);
    assert_eq!(
        (desk.read("small.yaml"), desk.read("snapshots/small.snap")),
        (wrong, blessed)
    );
}

#[test]
fn one_seed_gives_one_trace_at_any_jobs_and_in_any_order() {
    let desk = Desk::new();
    let hashes = |options: &str| {
        desk.run(&format!(
            "gate over-admission/unspent race cascade/missed stack/old-cli {options}"
        ))
        .exits(0);
        column(&desk.report(), "trace_hash")
    };
    let first = hashes("--seed 7 --jobs 1");
    assert_eq!(hashes("--seed 7 --jobs 2 --reverse"), first);
    assert_ne!(hashes("--seed 8"), first);
}

#[test]
fn the_587_case_says_which_write_minted_the_excess() {
    let ran = Desk::new().run("gate over-admission/one-batch").exits(0);
    ran.says("15 admitted against a quota of 10")
        .says("aggregator (0.14.0) doubled the bucket's shards")
        .says("minted 5 tokens");
}

#[test]
fn known_defects_fail_only_a_strict_gate() {
    let desk = Desk::new();
    desk.run("gate defects/repeated-allowance")
        .exits(0)
        .says("repeated-allowance");
    assert!(cases(&desk.report()).all(|case| case["status"] == "known"));
    desk.run("gate defects/repeated-allowance --strict")
        .exits(1)
        .says("repeated-allowance");
    desk.run("gate defects/repeated-allowance --no-known-defects")
        .exits(1);
}

#[test]
fn a_listed_defect_fails_when_worse_and_is_announced_when_fixed() {
    let desk = Desk::new();
    let run = |expected: u32, listed: u32| {
        let listing = format!("{{scenario: team/small, observed: {{step 3.admitted: {listed}}}}}");
        desk.write(
            "ours.yaml",
            format!("defects: [{{id: ours, title: Too few, reason: Unknown, cases: [{listing}]}}]"),
        );
        desk.write(
            "team/small.yaml",
            SMALL.replace("admitted: 5", &format!("admitted: {expected}")),
        );
        desk.run("run team --known-defects ours.yaml")
    };
    run(8, 5).exits(0).says("Too few");
    run(8, 6)
        .exits(1)
        .says("worse than the known defect `ours`");
    run(5, 4).exits(0).says("fixed");
}

#[test]
fn a_run_in_which_no_case_ran_is_no_pass() {
    let desk = Desk::new();
    desk.write("small.yaml", SMALL.replace("0.17.0", ">=0.99"))
        .run("run small.yaml")
        .exits(3);
    assert_eq!(desk.report()["cases"][0]["status"], "skip");
}

#[test]
fn a_case_that_checks_nothing_is_no_pass() {
    let (desk, header) = (Desk::new(), SMALL.split("  - ").next().unwrap());
    desk.write(
        "small.yaml",
        format!("{header}  - open: {{ by: app, when: {{ app: '>=0.99' }} }}\n")
            .replace("0.17.0", ">=0.17"),
    );
    desk.run("run small.yaml").exits(3);
    desk.write(
        "small.yaml",
        format!("{SMALL}  - call: {{ by: app, method: _missing, expect: {{ error: null }} }}\n"),
    );
    desk.run("run small.yaml").exits(1).says("got unsupported");
}

#[test]
fn claims_one_folder_up_are_found_from_inside_a_folder() {
    let desk = Desk::new();
    desk.write(
        "claims.yaml",
        "claims: [{id: ours, record: Ours, kind: guarantee, statement: It holds.}]",
    );
    desk.write("team/small.yaml", format!("claims: [ours]\n{SMALL}"));
    Ran::of(
        desk.command("list --scenarios .")
            .current_dir(desk.path("team")),
    )
    .exits(0)
    .says("team/small");
}

#[test]
fn a_known_defect_of_one_build_does_not_keep_the_others_from_being_blessed() {
    let desk = Desk::new();
    desk.write(
        "team/small.yaml",
        SMALL.replace("\"0.17.0\"", "'>=0.16'").replace(
            "capacity: 5 } } }",
            "capacity: 5 } } }
  - stack: { when: { app: '<0.17' }, name: wrong, expect: { record: false } }",
        ),
    );
    let listing = "{scenario: team/small, builds: {app: '<0.17'}, observed: {wrong.record: true}}";
    desk.write(
        "team/known-defects.yaml",
        format!("defects: [{{id: a, title: A, reason: B, cases: [{listing}]}}]"),
    );
    desk.run("run team --bless")
        .exits(0)
        .says("1 known, 1 pass");
    assert!(
        desk.read("team/snapshots/small.snap")
            .contains("admitted: 5")
    );
}

#[test]
fn a_fault_that_never_strikes_is_no_pass() {
    let never = SMALL.replace(
        "times: 10,",
        "times: 10, faults: [{request: Scan, inject: deny}],",
    );
    Desk::new()
        .write("small.yaml", never)
        .run("run small.yaml")
        .exits(3)
        .says("never sent the request");
}

#[test]
fn an_unknown_aws_operation_is_named() {
    let lines = "import boto3
_acquire = RateLimiter.acquire
def _after_a_look(self, **named):
    boto3.client('lambda').list_functions()
    return _acquire(self, **named)
RateLimiter.acquire = _after_a_look";
    crate::support::Ran::of(&mut crate::with_candidate(&Desk::new(), lines))
        .exits(3)
        .says("functions");
}

#[test]
fn a_team_can_add_its_scenarios_to_the_gate() {
    let desk = Desk::new();
    desk.write("team/small.yaml", SMALL)
        .run("gate --scenarios team team/")
        .exits(1)
        .says("has no snapshot");
    desk.run("run team --bless").exits(0);
    desk.run("gate --scenarios team team/ stack/new-stack")
        .exits(0);
    assert_eq!(cases(&desk.report()).count(), 5);
}
