//! Whose code the CPU time of a search goes to.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::Bench;
use crate::meter::{Cost, SELDOM};
use crate::support::{Ran, wheels};

pub fn share(bench: &Bench) {
    let desk = &bench.desk;
    let (sampler, log) = (include_str!("sampler.py"), desk.path("samples"));
    let lines = format!("exec({sampler:?}, {{'LOG': {log:?}}})");
    // The library and both Lambdas import this module.
    let module = "zae_limiter/schema.py";
    wheels::write(&desk.path("sampled.whl"), module, &lines, None);
    for (_, binary) in bench.binaries() {
        let install = "gate stack/new-stack --candidate sampled.whl";
        Ran::of(&mut desk.command_of(binary, install)).exits(0);
    }
    desk.write("samples", "");
    let runs = bench.size(256, 8);
    let arguments = format!("explore --build sampled.whl --runs {runs} --jobs 2");
    bench.side_by_side(&arguments, SELDOM, |cost| {
        let log = desk.read("samples");
        desk.write("samples", "");
        shares(&log, cost)
    });
}

/// A line of the log is one sample's owner, or the user time of an actor that has ended.
fn shares(log: &str, cost: &Cost) -> String {
    let (mut samples, mut actor_seconds) = (BTreeMap::<&str, f64>::new(), 0.0);
    for line in log.lines() {
        match line.parse::<f64>() {
            Ok(seconds) => actor_seconds += seconds,
            Err(_) => *samples.entry(line).or_default() += 1.0,
        }
    }
    assert!(samples.contains_key("zae-limiter"), "nothing was sampled");
    let seconds_a_sample = actor_seconds / samples.values().sum::<f64>();
    let rest = cost.cpu_seconds - actor_seconds - cost.harness_cpu_seconds;
    samples
        .values_mut()
        .for_each(|count| *count *= seconds_a_sample);
    let others = [
        ("harness and store", cost.harness_cpu_seconds),
        ("kernel and start-up", rest),
    ];
    let share = |(owner, seconds): (&str, f64)| {
        format!("{owner} {:.1}%", 100.0 * seconds / cost.cpu_seconds)
    };
    samples.into_iter().chain(others).map(share).join(", ")
}
