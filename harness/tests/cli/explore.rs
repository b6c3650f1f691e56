//! `explore`: what it finds, and what it makes of it.

use rustix::process::Signal;

use crate::faults::{start_until, stop};
use crate::support::{Desk, cases, wheels};

const MIXED: &str = "explore --build 0.14.0 0.17.0";
const TOO_MANY_SHARDS: &str = "_create = Repository.build_composite_create
Repository.build_composite_create = lambda *given, **named: _create(*given, **{**named, 'shard_count': 512})";

/// A desk with `faulty.whl`, whose repository module ends in these lines.
fn with_fault(lines: &str) -> Desk {
    let (desk, module) = (Desk::new(), "zae_limiter/repository.py");
    wheels::write(&desk.path("faulty.whl"), module, lines, None);
    desk
}

#[test]
fn a_seed_gives_the_same_findings_at_any_jobs_and_each_replays() {
    let desk = Desk::new();
    desk.run(&format!("{MIXED} --runs 12 --jobs 1"))
        .exits(0)
        .says("Nothing new was found");
    let first = desk.report();
    desk.run(&format!("{MIXED} --runs 12 --jobs 2")).exits(0);
    assert_eq!(desk.report(), first);
    assert!(
        desk.read("reports/latest/index.html")
            .contains("What the search exercised")
    );
    let found = cases(&first).count();
    desk.run("run reports/latest/findings --strict --out again")
        .exits(1)
        .says(&format!("{found} fail."));
}

#[test]
fn a_fault_that_nobody_listed_is_new_and_shrunk() {
    let desk = with_fault("Repository._now_ms = lambda self: 1767614400000");
    desk.run("explore --build faulty.whl --runs 2")
        .exits(1)
        .says("is still refused");
    let report = desk.report();
    let findings = report["exploration"]["findings"].as_object().unwrap();
    let finding = findings.values().next().unwrap();
    assert!(
        finding["steps"].as_u64().unwrap() <= 4 && finding["needs_mixed_fleet"] == false,
        "{finding:#}"
    );
    let replay = report["cases"][0]["replay"].as_str().unwrap();
    desk.run(replay.strip_prefix("zae-compat").unwrap())
        .exits(1);
}

#[test]
fn shards_of_a_search_merge() {
    let desk = Desk::new();
    for shard in [1, 2] {
        desk.run(&format!(
            "explore --build 0.17.0 --runs 5 --shard {shard}/2 --out {shard}"
        ))
        .exits(0);
    }
    desk.run("merge 1 2 --out reports/latest")
        .exits(0)
        .says("5 runs gave");
}

#[test]
#[ignore = "slow: a finding is announced only 64 runs after it is seen"]
fn an_interrupt_keeps_what_was_found() {
    let desk = Desk::new();
    let search = start_until(&mut desk.command(&format!("{MIXED} --for 1h")), "found ");
    stop(search, Signal::INT).exits(3).says("interrupted");
    desk.run("run reports/latest/findings --strict --out again")
        .exits(1);
}

#[test]
fn an_interrupt_after_a_new_finding_fails_and_says_that_it_was_cut_short() {
    let desk = with_fault(TOO_MANY_SHARDS);
    let mut search = desk.command("explore --build faulty.whl --for 1h");
    let ran = stop(start_until(&mut search, "which is new"), Signal::INT);
    ran.exits(1).says("Not checked\n  interrupted");
}

#[test]
fn a_history_that_is_stopped_for_its_shards_is_a_finding() {
    let desk = with_fault(TOO_MANY_SHARDS);
    desk.run("explore --build faulty.whl --runs 1")
        .exits(1)
        .says("found shards-unexplained");
    assert!(desk.report()["exploration"]["unchecked"].is_null());
}

#[test]
fn a_finding_that_its_user_has_edited_is_kept() {
    let desk = Desk::new();
    let edited = "# Written by zae-compat explore. 00000000\ntitle: Mine now\n";
    desk.write("reports/latest/findings/mine.yaml", edited)
        .write(
            "reports/latest/findings/old.yaml",
            "# Written by zae-compat explore.\ntitle: Old\n",
        )
        .run("explore --build 0.17.0 --runs 1")
        .exits(0);
    assert_eq!(desk.read("reports/latest/findings/mine.yaml"), edited);
    assert!(!desk.path("reports/latest/findings/old.yaml").exists());
}
