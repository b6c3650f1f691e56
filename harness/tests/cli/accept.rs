//! `accept`, and the settings in `pyproject.toml`.

use crate::behaviour::{RENAMING, SCENARIO};
use crate::support::{Desk, wheels};

const GATE: &str = "gate team/ --candidate candidate.whl";
const ACCEPT: &str = "accept reports/latest --reason Meant.";
const SETTINGS: &str = "[project]\r\nname = 'other'\r\n[tool.zae-compat]\r\nscenarios = ['team']\r\nwaivers = 'meant.yaml'\r\nreleases = ['0.17.0']\r\n";

fn candidate(desk: &Desk, lines: &str) {
    wheels::write(
        &desk.path("candidate.whl"),
        "zae_limiter/repository.py",
        lines,
        None,
    );
}

#[test]
fn one_entry_accepts_a_change_in_every_scenario_and_no_further_change() {
    let desk = Desk::new();
    let expecting = SCENARIO.replace("alice } }", "alice }, expect: { value: { name: alice } } }");
    for (name, scenario) in [("one", SCENARIO), ("two", &expecting)] {
        desk.write(
            &format!("team/{name}.yaml"),
            format!("{scenario}behaviour_diff: '>=0.17'"),
        );
    }
    candidate(desk.write("pyproject.toml", SETTINGS), RENAMING);
    let failed = desk.run(GATE).exits(1).says("zae-compat accept");
    failed
        .says("From pyproject.toml: --scenarios=team --against=0.17.0")
        .says("The build differs from its baseline");

    desk.write("meant.yaml", "# Ours\r\nwaivers: []\r\n");
    desk.run(&format!("{ACCEPT} --only answers"))
        .exits(0)
        .says("Added 1 entry to meant.yaml");
    assert!(
        desk.read("meant.yaml")
            .contains(r#"values: ["alice → other"]"#)
    );
    assert!(
        desk.read("meant.yaml")
            .starts_with("# Ours\r\nwaivers:\r\n")
    );
    desk.run(GATE).exits(1);
    desk.run(ACCEPT).exits(0);
    desk.run(GATE).exits(0);
    assert_eq!(
        desk.read("meant.yaml")
            .matches("answers with another value.name")
            .count(),
        1
    );

    candidate(&desk, &RENAMING.replace("other", "third"));
    desk.run(GATE).exits(1).says("third");
}

#[test]
fn what_is_broken_is_not_accepted() {
    let desk = Desk::new();
    desk.write(
        "small.yaml",
        crate::SMALL.replace("admitted: 5", "admitted: 6"),
    );
    desk.run("run small.yaml").exits(1);
    desk.run(ACCEPT)
        .exits(1)
        .says("does not cover what is broken in 1 case");
    assert!(!desk.path("waivers.yaml").exists());
}

#[test]
fn a_fix_is_pinned_so_that_undoing_it_fails() {
    let desk = Desk::new();
    let gate = "gate defects/unaudited-write/ --candidate candidate.whl --against 0.17.0";
    let checking = "_create = Repository.create_entity
@functools.wraps(_create)
async def _checked(self, *arguments, principal=None, **keywords):
    if '#' in (principal or ''):
        raise ValidationError('principal', principal, 'it has a #')
    return await _create(self, *arguments, principal=principal, **keywords)
Repository.create_entity = _checked";
    candidate(&desk, checking);
    desk.run(gate).exits(0).says("1 fixed");
    desk.run(ACCEPT).exits(0).says("the fix of unaudited-write");
    let pinned = format!("{gate} --waivers waivers.yaml");
    desk.run(&pinned).exits(0);
    candidate(&desk, "");
    desk.run(gate).exits(0);
    desk.run(&pinned)
        .exits(1)
        .says("undoes the fix of `unaudited-write`");
}

#[test]
fn a_mistake_in_the_settings_is_named_with_its_place() {
    let desk = Desk::new();
    desk.write("pyproject.toml", SETTINGS.replace("releases", "relases"));
    desk.run("gate")
        .exits(2)
        .says("pyproject.toml:6:1: unknown field `relases`");
    assert_eq!(desk.write("reports/latest/.keep", "").run("gate").exit, 2);
    assert_eq!(desk.report()["verdict"], "error");
}
