//! Mistakes in files and arguments, and files as users save them.

use crate::SMALL;
use crate::support::{Desk, ROOT, Ran, column};

#[test]
fn a_mistake_is_named_with_its_line_and_a_hint() {
    let mistakes = [
        ("times: 10,", "times: [10,", "small.yaml:", "hint"),
        ("times: 10", "tmes: 10", "small.yaml:7", "`times`"),
        ("acquire:", "aquire:", "small.yaml:7", "`acquire`"),
        ("admitted: 5", "admited: 5", "small.yaml:8", "`admitted`"),
        (
            "deploy: { by: app }",
            "deploy: { by: ap }",
            "small.yaml:5",
            "`app`",
        ),
        ("\"0.17.0\"", "0.10", "small.yaml:3", "\"0.10\""),
        (
            "entity: alice",
            "entity: $who",
            "small.yaml:7",
            "unknown variable",
        ),
        (
            "deploy: { by: app }",
            "concurrently: { order: [1], lanes: [sweep: {}] }",
            "small.yaml:5",
            "from 0",
        ),
        ("format: 2", "format: 3", "small.yaml:1", "later zae-compat"),
        (
            "title:",
            "claims: [cascade/gate]\ntitle:",
            "small.yaml:2",
            "cascade/gated",
        ),
    ];
    for (right, wrong, place, hint) in mistakes {
        Desk::new()
            .write("small.yaml", SMALL.replace(right, wrong))
            .run("run small.yaml")
            .exits(2)
            .says(place)
            .says(hint);
    }
}

#[test]
fn each_sample_of_a_typo_is_refused_with_its_line_and_cause() {
    let samples = [
        ("axis-key", 7, "nothing reads `$m.expcet`"),
        ("empty-range", 7, "no version from 0.13.0 on fits"),
        ("list-for-map", 4, "expected a map of keys"),
        ("no-space", 7, "put a space after the colon"),
        ("nth-zero", 7, "`nth: 0` never fires"),
        ("rule-id", 8, "did you mean `below-minimum`?"),
    ];
    for (name, line, cause) in samples {
        let file = format!("{ROOT}/harness/tests/typos/{name}.yaml");
        let desk = Desk::new();
        Ran::of(desk.command("run").arg(&file))
            .exits(2)
            .says(&format!("{file}:{line}:"))
            .says(cause);
    }
}

#[test]
fn what_matches_nothing_is_refused() {
    let desk = Desk::new();
    desk.write("empty/notes.txt", "");
    for arguments in [
        "run missing.yaml",
        "run empty",
        "gate no-such-scenario",
        "list no-such-scenario",
        "explain no-such-claim",
        "gate --shard 3/2",
    ] {
        desk.run(arguments).exits(2);
    }
}

#[test]
fn oversized_input_is_refused_by_its_limit() {
    let bomb: String = (1..12)
        .map(|n| format!("  a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)))
        .collect();
    let axes: String = (0..12)
        .map(|n| format!("  axis{n}: [1, 2, 3, 4]\n"))
        .collect();
    let repeat = |steps: &str| format!("{{repeat: {{times: 1000000, steps: [{steps}]}}}}");
    let additions = [
        format!("let:\n  a0: &a0 [x]\n{bomb}"),
        format!("let: {{deep: {}{}}}", "[".repeat(5000), "]".repeat(5000)),
        format!("matrix:\n{axes}"),
        format!("  - {}", repeat(&repeat("{wait: 1s}"))),
        format!("# {}", "x".repeat(2 << 20)),
    ];
    for addition in additions {
        Desk::new()
            .write("small.yaml", format!("{SMALL}{addition}\n"))
            .run("run small.yaml")
            .exits(2)
            .says("small.yaml")
            .says("limit");
    }
}

#[test]
fn files_as_users_save_them_give_the_same_result() {
    let as_on_windows = |text: &str| format!("\u{feff}\r\n{}\r\n", text.replace('\n', "\r\n"));
    let (desk, scenario) = (Desk::new(), "mes scénarios/délai 限.yaml");
    desk.write(scenario, SMALL)
        .run("run 'mes scénarios' --bless")
        .exits(0);
    let clean = column(&desk.report(), "trace_hash");
    let snapshot = "mes scénarios/snapshots/délai 限.snap";
    desk.write(scenario, as_on_windows(SMALL))
        .write(snapshot, as_on_windows(&desk.read(snapshot)));
    desk.write("our defects.yaml", as_on_windows("defects: []\n"));
    desk.run("run 'mes scénarios' --known-defects 'our defects.yaml'")
        .exits(0);
    assert_eq!(column(&desk.report(), "trace_hash"), clean);
}
