//! One small change to the 0.17.0 wheel, as `mutate.py` draws it.

use std::fmt::{self, Display};
use std::path::Path;
use std::process::Command;

use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::support::{ROOT, Ran, wheels};

#[derive(Deserialize)]
pub struct Mutant {
    pub module: String,
    function: String,
    kind: String,
    pub first_line: u32,
    pub last_line: u32,
    start: usize,
    end: usize,
    text: String,
}

/// From the pool `tuning` or `held-out`.
pub fn draw(pool: &str, seed: u64, count: u64) -> Vec<Mutant> {
    #[derive(Deserialize)]
    struct Drawn {
        population: usize,
        pool: usize,
        mutants: Vec<Mutant>,
    }
    let mut python = Command::new("python3");
    python.arg(format!("{ROOT}/harness/benches/power/mutate.py"));
    python
        .arg(&*wheels::RELEASED)
        .arg(pool)
        .args([seed, count].map(|number| number.to_string()));
    let drawn: Drawn = serde_json::from_str(&Ran::of(&mut python).exits(0).stdout).unwrap();
    println!(
        "Seed {seed}: {count} of the {} {pool} mutants, of {} in all",
        drawn.pool, drawn.population
    );
    drawn.mutants
}

impl Mutant {
    /// Its name in `equivalent.yaml`.
    pub fn id(&self) -> String {
        let hash = hex::encode(&Sha256::digest(format!("{} {}", self.start, self.text))[..2]);
        format!("{}:{} {} {hash}", self.module, self.first_line, self.kind)
    }

    pub fn write(&self, wheel: &Path) {
        wheels::edit(wheel, &self.module, None, |content| {
            content.splice(self.start..self.end, self.text.bytes());
        });
    }
}

impl Display for Mutant {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let text = self.text.replace('\n', "");
        write!(out, "{} in {}: {text:.100}", self.id(), self.function)
    }
}
