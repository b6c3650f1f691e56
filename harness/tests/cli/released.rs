//! What released commits left on users' disks. `samples/` holds files that each read or wrote.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Desk, ROOT, Ran, cases, column};

const RELEASED: [&str; 2] = ["1ca8e86", "82aea2b"];

fn samples(commit: &str) -> PathBuf {
    Path::new(ROOT).join("harness/tests/samples").join(commit)
}

#[test]
fn scenarios_hold_with_their_snapshots_claims_and_known_defects() {
    for commit in RELEASED {
        let (desk, folder) = (Desk::new(), samples(commit).join("scenarios"));
        Ran::of(desk.command("run --against 0.14.0").arg(folder))
            .exits(0)
            .says("15 admitted against a quota of 10")
            .says("Known defects: 1 seen (early-ratchet");
        let report = desk.report();
        assert!(!report["unmatched"].to_string().contains("defect"));
        assert!(cases(&report).all(|case| case["status"] != "skip"));
    }
}

#[test]
fn a_saved_finding_shows_the_breach_that_it_is_named_for() {
    let folders = RELEASED.map(|commit| fs::read_dir(samples(commit).join("findings")).unwrap());
    for path in folders
        .into_iter()
        .flatten()
        .map(|file| file.unwrap().path())
    {
        let desk = Desk::new();
        Ran::of(desk.command("run --strict --against 0.17.0").arg(&path)).exits(1);
        let failures = desk.report()["cases"][0]["failures"].take();
        let mut checks = failures
            .as_array()
            .unwrap()
            .iter()
            .map(|failure| &failure["check"]);
        let name = |check: &str| format!("{}.yaml", check.replace('/', "-"));
        assert!(
            checks.any(|check| path.ends_with(name(check.as_str().unwrap()))),
            "{path:?}"
        );
    }
}

#[test]
fn a_breach_that_a_report_only_noted_outlives_a_merge() {
    let desk = Desk::new();
    let parts = ["one", "two"].map(|shard| samples("82aea2b").join(shard));
    Ran::of(desk.command("merge --out whole").args(parts))
        .exits(0)
        .says("Let pass by zae-compat 0.1.0: In step 3, old (0.14.0) was refused");
}

/// With both shards of a passing gate, in `one` and `two`.
pub fn with_released_reports() -> Desk {
    let desk = Desk::new();
    for shard in ["one", "two"] {
        for file in fs::read_dir(samples("1ca8e86").join(shard)).unwrap() {
            let file = file.unwrap();
            let name = format!("{shard}/{}", file.file_name().display());
            desk.write(&name, fs::read(file.path()).unwrap());
        }
    }
    desk
}

#[test]
fn its_shards_merge_and_its_reports_are_replaced() {
    let desk = with_released_reports();
    let mut parts = ["one", "two"]
        .map(|shard| column(&desk.report_in(shard), "trace_hash"))
        .concat();
    parts.sort_by_key(|(id, _)| id.to_string());
    desk.run("merge one two --against 0.16.0,0.14.0 --out whole")
        .exits(2)
        .says("against `0.14.0` is missing");
    desk.run("merge one two --out two").exits(0);
    assert_eq!(column(&desk.report_in("two"), "trace_hash"), parts);
}

#[test]
fn a_shard_of_it_that_was_cut_short_does_not_merge() {
    let desk = with_released_reports();
    let mut report = desk.report_in("one");
    report["cases"].as_array_mut().unwrap().pop();
    desk.write("one/report.json", report.to_string())
        .run("merge one two --out whole")
        .exits(2)
        .says("one is not a whole report");
}

fn cache(desk: &Desk, action: &str) -> Ran {
    let mut command = desk.command(&format!("cache {action}"));
    Ran::of(command.env("ZAE_COMPAT_CACHE", desk.path("cache"))).exits(0)
}

fn files_in_cache(desk: &Desk) -> Vec<String> {
    let walk = walkdir::WalkDir::new(desk.path("cache")).sort_by_file_name();
    let files = walk.into_iter().flatten().filter(|f| f.path().is_file());
    let name = |path: &Path| path.strip_prefix(desk.path("")).unwrap().to_owned();
    files
        .map(|f| name(f.path()).display().to_string())
        .collect()
}

const USERS_FILES: [&str; 6] = [
    "cache/builds/1.2.0/app.bin",
    "cache/driver/notes.lock",
    "cache/environments/prod/.complete",
    "cache/notes.txt",
    "cache/tools/hammer.sh",
    "cache/wheels/mine.whl",
];

#[test]
fn its_cache_is_shown_and_cleared_and_the_users_files_in_it_stay() {
    let desk = Desk::new();
    // Each line is a path, and after a space the file's text.
    let listing = fs::read_to_string(samples("1ca8e86").join("cache.txt")).unwrap();
    for line in listing.lines() {
        let (path, text) = line.split_once(' ').unwrap_or((line, ""));
        desk.write(&format!("cache/{path}"), text);
    }
    for path in USERS_FILES {
        desk.write(path, "");
    }
    let shown = cache(&desk, "show").says("wheels/release-0.17.0\n").stdout;
    assert_eq!(shown.matches("(candidate)").count(), 2, "{shown}");
    cache(&desk, "clear");
    assert_eq!(files_in_cache(&desk), USERS_FILES);
}
