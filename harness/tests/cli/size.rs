//! A small file that would expand past the memory is refused before it does.

use crate::SMALL;
use crate::support::{Desk, Ran, binary};

/// Gives the scenario to a command that has 2 GB of address space.
fn in_2_gb(command: &str, addition: &str) -> Ran {
    let desk = Desk::new();
    desk.write("big.yaml", format!("{SMALL}{addition}\n"));
    let script = format!("ulimit -v 2000000; exec \"$0\" {command} big.yaml");
    Ran::of(desk.without_aws("sh").args(["-c", &script, &binary()]))
}

fn step(value: &str) -> String {
    format!("{{call: {{by: app, method: get_entity, with: {{entity_id: {value}}}}}}}")
}

fn repeat(times: usize, steps: &str) -> String {
    format!("{{repeat: {{times: {times}, steps: [{steps}]}}}}")
}

fn numbers(count: usize) -> String {
    format!("{:?}", Vec::from_iter(0..count))
}

#[test]
fn each_way_to_multiply_a_value_is_bounded() {
    let (text, uses) = ("x".repeat(200_000), step("$big"));
    let big = format!("let: {{big: {text}}}");
    let many = |item: &str| format!("[{}]", format!("{item}, ").repeat(20_000));
    let each = format!(
        "{{each: {{of: {{n: {}}}, steps: [{uses}]}}}}",
        numbers(1000)
    );
    let matrix = format!("matrix:\n  n: {}", numbers(1000));
    let names: String = (0..30_000).map(|n| format!("  v{n}: 1\n")).collect();
    let (bytes, values) = ("32 MiB of text", "1000000 values");
    for (addition, limit) in [
        (format!("  - {}\n{big}", repeat(9000, &uses)), bytes),
        (
            format!("  - {}\n{big}", repeat(90, &repeat(90, &uses))),
            bytes,
        ),
        (format!("  - {}", repeat(9000, &step(&text))), bytes),
        (
            format!("  - {}", repeat(9000, &step(&numbers(9000)))),
            values,
        ),
        (format!("  - {}\n{big}", step(&many("$big"))), bytes),
        (format!("  - {each}\n{big}"), bytes),
        (format!("  - {uses}\n{big}\n{matrix}"), bytes),
        (format!("{matrix}\n  label: [{text}]"), bytes),
        (format!("{matrix}\nlet:\n{names}"), values),
        (format!("let: {{a: &a {text}, b: {}}}", many("*a")), bytes),
    ] {
        in_2_gb("run", &addition)
            .exits(2)
            .says("big.yaml:")
            .says(limit);
    }
}

#[test]
fn a_scenario_just_under_the_limit_is_read() {
    let text = "x".repeat(200_000);
    for steps in [repeat(160, &step(&text)), repeat(990, &step(&numbers(990)))] {
        in_2_gb("list --scenarios", &format!("  - {steps}")).exits(0);
    }
}
