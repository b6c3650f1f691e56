//! The gate's power to detect: `cargo bench --bench power -- SEED [COUNT] [--tuning]` plays mechanical mutants of 0.17.0.

mod mutant;
mod reach;
mod reuse;
#[path = "../../tests/support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use mutant::Mutant;
use reach::Reach;
use support::{Desk, ROOT, Ran};

const USUAL_COUNT: u64 = 100;
const WORKERS: usize = 2;
/// Most mutants fail in one of the first cases that reach them, so all of them get those first.
const ROUNDS: [Range<usize>; 3] = [0..12, 12..60, 60..usize::MAX];
const LEAST_PERCENT: usize = 85;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    /// The gate exits 1.
    Failed,
    /// The gate exits 3: the mutant hangs, or never sends what a case waits for.
    Stopped,
    Survived,
    Unreached,
    Equivalent,
}

struct Trial {
    mutant: Mutant,
    cases: Vec<String>,
    fate: Fate,
}

fn main() {
    let is_tuning = std::env::args().any(|word| word == "--tuning");
    let words = std::env::args().skip(1);
    let words = words.filter(|word| !["--bench", "--tuning", "--reuse"].contains(&&**word));
    let numbers: Vec<u64> = words.map(|word| word.parse().expect("a number")).collect();
    let Some(seed) = numbers.first() else {
        return println!("Give a seed: cargo bench --bench power -- SEED [COUNT] [--tuning]");
    };
    let pool = if is_tuning { "tuning" } else { "held-out" };
    let mutants = mutant::draw(pool, *seed, *numbers.get(1).unwrap_or(&USUAL_COUNT));
    if std::env::args().any(|word| word == "--reuse") {
        return reuse::compare(&mutants);
    }
    let reach = Reach::of_the_gate();
    let trial = |mutant| Trial {
        cases: reach.cases_for(&mutant),
        fate: Fate::Survived,
        mutant,
    };
    let mut trials: Vec<Trial> = mutants.into_iter().map(trial).collect();
    let workers = rayon::ThreadPoolBuilder::new().num_threads(WORKERS);
    workers.build_global().unwrap();
    for round in ROUNDS {
        let first = round.start + 1;
        println!("From case {first} of those that reach each mutant:");
        let alive = trials
            .iter_mut()
            .filter(|trial| trial.fate == Fate::Survived);
        alive.par_bridge().for_each(|trial| trial.play(&round));
    }
    conclude(&trials);
}

impl Trial {
    fn play(&mut self, round: &Range<usize>) {
        // One that is listed plays the first round, which checks the listing.
        if round.start > 0 && reason_for(&self.mutant).is_some() {
            self.fate = Fate::Equivalent;
            return;
        }
        if self.cases.is_empty() && round.start > 0 {
            self.fate = Fate::Unreached;
        }
        let cases = Vec::from_iter(self.cases.iter().take(round.end).skip(round.start));
        if cases.is_empty() && round.start > 0 {
            return;
        }
        let mut sign = format!("{} cases reach it", self.cases.len());
        if !cases.is_empty() {
            let desk = Desk::new();
            self.mutant.write(&desk.path("mutant.whl"));
            let mut gate = desk.command("gate --candidate mutant.whl --fail-fast --jobs 1");
            let ran = Ran::of(gate.args(cases.iter().map(|id| format!("--case={id}"))));
            self.fate = match ran.exit {
                0 => Fate::Survived,
                1 => Fate::Failed,
                3 => Fate::Stopped,
                _ => panic!("{}: {}", self.mutant, ran.said),
            };
            if ran.exit != 0 {
                let report = desk.report();
                let is_troubled = |case: &&serde_json::Value| {
                    case["status"] == "fail" || case["status"] == "error"
                };
                let case = support::cases(&report).find(is_troubled).expect(&ran.said);
                sign = case["scenario"].as_str().unwrap().to_owned();
            }
        }
        println!("  {:?}: {} ({sign})", self.fate, self.mutant);
    }
}

/// Why no caller could tell a mutant from the release.
fn reason_for(mutant: &Mutant) -> Option<String> {
    let text = std::fs::read_to_string(format!("{ROOT}/harness/benches/power/equivalent.yaml"));
    let mut reasons: BTreeMap<String, String> = serde_saphyr::from_str(&text.unwrap()).unwrap();
    reasons.remove(&mutant.id())
}

fn conclude(trials: &[Trial]) {
    let mut counts: BTreeMap<Fate, usize> = BTreeMap::new();
    for Trial { mutant, fate, .. } in trials {
        *counts.entry(*fate).or_default() += 1;
        match (fate, reason_for(mutant)) {
            (Fate::Failed | Fate::Stopped, None) => {}
            (Fate::Failed | Fate::Stopped, Some(_)) => panic!("{mutant} is listed, and was caught"),
            (_, reason) => println!("{fate:?}: {mutant} {}", reason.unwrap_or_default()),
        }
    }
    let count = |fate| counts.get(&fate).copied().unwrap_or(0);
    let caught = count(Fate::Failed) + count(Fate::Stopped);
    let faulty = trials.len() - count(Fate::Equivalent);
    println!("{counts:?}: {caught} of {faulty} that are not equivalent were caught");
    assert!(100 * caught >= LEAST_PERCENT * faulty);
}
