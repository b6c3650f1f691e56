//! The driver's short path past the AWS SDK, beside the whole SDK. The benchmark compares far more.

use crate::support::{Desk, Ran, both_ways, wheels};
use crate::with_candidate;

fn desk_with_probe() -> Desk {
    let desk = Desk::new();
    let lines = format!("exec({:?}, {{}})", include_str!("probe.py"));
    wheels::write(
        &desk.path("probe.whl"),
        "zae_limiter/__init__.py",
        &lines,
        None,
    );
    desk
}

#[test]
fn a_build_sees_the_same_values_errors_and_retries_on_either_path() {
    let desk = desk_with_probe();
    desk.write("probe.yaml", include_str!("probe.yaml"));
    assert_eq!(
        both_ways::compare(&desk, "run probe.yaml --candidate probe.whl"),
        22
    );
    assert_eq!(desk.report()["verdict"], "pass");
}

#[test]
fn generated_histories_are_the_same_on_either_path() {
    let search = "explore --build 0.17.0 --runs 4";
    assert!(both_ways::compare(&Desk::new(), search) >= 4);
}

#[test]
fn the_flag_chooses_the_path_and_is_replayed() {
    let desk = desk_with_probe();
    for (flag, path) in [("", "short"), ("--whole-sdk", "whole")] {
        let scenario = format!(
            "format: 2
title: Which path
snapshot: false
actors: {{ app: '0.17.0', blocking: {{ same_as: app, api: sync }} }}
steps:
  - create_table: {{ by: app }}
  - call: {{ by: app, method: path_taken, expect: {{ value: {path} }} }}
  - call: {{ by: app, method: trusts_another_sdk, expect: {{ value: false }} }}
  - call: {{ by: blocking, method: path_taken, expect: {{ value: {path} }} }}"
        );
        desk.write("path.yaml", scenario)
            .run(&format!(
                "run path.yaml --candidate probe.whl --out {path} {flag}"
            ))
            .exits(0);
        let report = desk.report_in(path);
        let replay = report["cases"][0]["replay"].as_str().unwrap();
        assert_eq!(replay.contains("--whole-sdk"), path == "whole");
    }
    desk.run("merge short whole --out both")
        .exits(2)
        .says("differ in their --whole-sdk");
}

#[test]
fn a_patch_anywhere_in_the_sdk_takes_effect() {
    let desk = Desk::new();
    let lines = format!("exec({:?}, {{}})", include_str!("patches.py"));
    let wheel = desk.path("patches.whl");
    wheels::write(&wheel, "zae_limiter/__init__.py", &lines, None);
    let scenario = "format: 2
title: Patches
snapshot: false
actors: { app: '0.17.0' }
matrix: { how: [function, class, code, object, own-class, session, async-session] }
steps:
  - create_table: { by: app }
  - call: { by: app, method: first_error, with: { how: $how }, expect: { value: patched } }";
    desk.write("patches.yaml", scenario)
        .run("run patches.yaml --candidate patches.whl")
        .exits(0)
        .says("7 pass");
}

#[test]
fn a_patch_that_is_made_at_import_takes_effect() {
    let lines = "import botocore.awsrequest
def _fail(self):
    raise RuntimeError('patched')
_prepare = botocore.awsrequest.AWSRequest.prepare
botocore.awsrequest.AWSRequest.prepare = lambda self: (
    _fail(self) if 'UpdateItem' in self.headers.get('X-Amz-Target', '') else _prepare(self))";
    let desk = Desk::new();
    Ran::of(&mut with_candidate(&desk, lines))
        .exits(1)
        .says("patched");
}

#[test]
fn the_releases_library_and_lambdas_stay_on_the_short_path() {
    let lines = "
import sys
if link := sys.modules.get('zae_driver.link'):
    def _checked_send(*message, send=link.send):
        assert sys.modules['zae_driver.sdk_watch'].is_untouched()
        send(*message)
    link.send = _checked_send
";
    for package in [
        "zae_limiter",
        "zae_limiter_aggregator",
        "zae_limiter_provisioner",
    ] {
        let desk = Desk::new();
        let module = format!("{package}/__init__.py");
        wheels::edit(&desk.path("checked.whl"), &module, None, |content| {
            content.extend(lines.bytes())
        });
        desk.run("gate storage/diff --candidate checked.whl --against 0.17.0")
            .exits(0);
    }
}

/// Plays three cases, of which two are the same, and counts how often their common step really ran.
fn play_three_cases(returned: &str, flag: &str) -> usize {
    let desk = Desk::new();
    let lines = format!(
        "import os
async def _note(self):
    open({:?}, 'a').write('ran ')
    return {returned}
Repository.note = _note",
        desk.path("log")
    );
    wheels::write(
        &desk.path("noting.whl"),
        "zae_limiter/__init__.py",
        &lines,
        None,
    );
    let scenario = "format: 2
title: Three
snapshot: false
actors: { app: '0.17.0' }
matrix: { case: { one: { id: a }, same: { id: a }, other: { id: b } } }
steps:
  - create_table: { by: app }
  - call: { by: app, method: note }
  - create_entity: { by: app, entity: $case.id, expect: { outcome: ok } }";
    desk.write("three.yaml", scenario)
        .run(&format!(
            "run three.yaml --candidate noting.whl --jobs 1 {flag}"
        ))
        .exits(0);
    desk.read("log").split_whitespace().count()
}

#[test]
fn an_actor_that_is_told_nothing_new_needs_no_process() {
    assert_eq!(play_three_cases("1", ""), 2);
    assert_eq!(play_three_cases("1", "--whole-sdk"), 3);
}

#[test]
fn a_build_that_does_not_repeat_itself_is_played_in_full() {
    assert!(play_three_cases("os.getpid()", "") >= 3);
}
