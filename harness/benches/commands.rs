//! The gate and the search.

use crate::Bench;
use crate::meter::SELDOM;
use crate::support::both_ways::compare;
use crate::support::{cases, column};

const EVERY_RELEASE: &str = "--build 0.14.0 0.15.1 0.16.0 0.17.0";

fn gate_command(bench: &Bench) -> &'static str {
    bench.size("gate", "gate over-admission")
}

pub fn both_ways(bench: &Bench) {
    let runs = bench.size(500, 8);
    let search = format!("explore {EVERY_RELEASE} --runs {runs}");
    for (arguments, least) in [(gate_command(bench), 1), (&search, runs)] {
        let histories = compare(&bench.desk, arguments);
        println!("  {arguments}: {histories} histories have the same requests and outcomes");
        assert!(histories >= least);
    }
}

pub fn explore(bench: &Bench) {
    let runs = bench.size(256, 8);
    let arguments = format!("explore --build 0.14.0 0.17.0 --runs {runs} --jobs 2");
    bench.side_by_side(&arguments, SELDOM, |_| {
        format!("{} findings", cases(&bench.desk.report()).count())
    });
}

pub fn gate(bench: &Bench) {
    let arguments = format!("{} --jobs 2", gate_command(bench));
    bench.side_by_side(&arguments, SELDOM, |cost| {
        let report = bench.desk.report();
        assert_eq!(report["verdict"], "pass");
        format!(
            "{} cases; harness and store {:.1}% of the CPU time",
            cases(&report).count(),
            100.0 * cost.harness_cpu_seconds / cost.cpu_seconds
        )
    });
}

/// The second core is used, and no state passes between cases.
pub fn jobs(bench: &Bench) {
    let [(two, forwards), (one, backwards)] = ["--jobs 2", "--jobs 1 --reverse"].map(|options| {
        let cost = bench.measure(&format!("{} {options}", gate_command(bench)), SELDOM);
        println!("  {options}: {cost}");
        (cost.seconds, column(&bench.desk.report(), "trace_hash"))
    });
    println!("  --jobs 2 is {:.2} times as fast", one / two);
    assert!(forwards == backwards, "the trace hashes differ");
    println!("  every trace hash is the same");
}

pub fn long_search(bench: &Bench) {
    let arguments = format!("explore {EVERY_RELEASE} --for {}", bench.size("10m", "10s"));
    let cost = bench.measure(&arguments, SELDOM);
    let fifths = cost.memory.chunks(cost.memory.len().div_ceil(5));
    let means: Vec<f64> = fifths
        .map(|part| (part.iter().sum::<f64>() / part.len() as f64).round())
        .collect();
    println!(
        "  {} runs; mean MB in each fifth of the time: {means:?}",
        bench.desk.report()["exploration"]["runs"]
    );
}
