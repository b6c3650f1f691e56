//! What people copy from Markdown is what they wrote.

use crate::SMALL;
use crate::support::Desk;

#[test]
fn names_and_commands_are_copied_unchanged_and_stay_inert() {
    let desk = Desk::new();
    let title = "'Ask @ops to run `grep a_b *.yaml` on ns/ENTITY#1: my_key'";
    let holds = SMALL.replace("Five a minute", title);
    desk.write(
        "team/fails.yaml",
        holds.replace("admitted: 5", "admitted: 6"),
    )
    .write("team/my_case.yaml", &holds)
    .write("team/@ops#1.yaml", &holds)
    .run("run team --against 0.17.0")
    .exits(1);
    let write_up = desk.run("write-up team/fails.yaml --against 0.17.0");
    for (page, expected) in [
        (
            desk.read("reports/latest/summary.md"),
            "- `team/@ops#1`: 1\n- team/my_case: 1\n",
        ),
        (
            write_up.exits(0).stdout,
            "Ask `@ops` to run `grep a_b *.yaml` on `ns/ENTITY#1`: my_key",
        ),
    ] {
        assert!(page.contains(expected), "{page}");
        assert!(!page.contains('\\') && !page.contains("&#"), "{page}");
    }
}
