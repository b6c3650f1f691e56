//! Ten times the input may take about ten times the time and memory, and no more.

use crate::meter::OFTEN;
use crate::support::Desk;
use crate::{Bench, inspect, reference};

const MOST_GROWTH: f64 = 12.0;

/// Writes an input of a size, and returns the command for it.
type Input = fn(&Desk, usize) -> &'static str;

pub fn scaling(bench: &Bench) {
    let inputs: [(&str, usize, Input); 4] = [
        ("steps on many buckets", 700, many_buckets),
        ("steps on one bucket", 700, one_bucket),
        ("cases", 40, reference::command),
        ("items", 100_000, inspect::command),
    ];
    let mut steep = Vec::new();
    for (unit, usual, input) in inputs {
        let size = bench.size(usual, usual / 20);
        let [small, large] = [size, size * 10].map(|size| {
            let cost = bench.measure(input(&bench.desk, size), OFTEN);
            println!("  {size} {unit}: {cost}");
            cost
        });
        let (time, memory) = (large.seconds / small.seconds, large.peak() / small.peak());
        println!("    {time:.1} times the time, {memory:.1} times the memory");
        steep.extend((time.max(memory) > MOST_GROWTH).then_some(unit));
    }
    assert!(bench.is_small || steep.is_empty(), "not linear: {steep:?}");
}

fn many_buckets(desk: &Desk, steps: usize) -> &'static str {
    long_case(desk, (0..steps).map(|step| acquire(step / 10)))
}

/// The bucket keeps refilling, so that the judge has its whole past to account for.
fn one_bucket(desk: &Desk, steps: usize) -> &'static str {
    let step = |step| match step % 10 {
        9 => "wait: 50s".to_owned(),
        _ => acquire(0),
    };
    long_case(desk, (0..steps).map(step))
}

fn acquire(entity: usize) -> String {
    format!("acquire: {{ by: app, entity: e{entity}, resource: r, consume: {{ rpm: 1 }} }}")
}

fn long_case(desk: &Desk, steps: impl Iterator<Item = String>) -> &'static str {
    let opening = "format: 2
title: Long
actors: { app: '0.17.0' }
steps:
  - deploy: { by: app }
  - set_limits: { by: app, limits: { rpm: { capacity: 8 } } }
";
    let steps: String = steps.map(|step| format!("  - {step}\n")).collect();
    desk.write("long.yaml", opening.to_owned() + &steps);
    "run long.yaml"
}
