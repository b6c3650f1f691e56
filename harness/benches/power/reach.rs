//! Which cases of the default gate run each line of 0.17.0.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use sha2::{Digest, Sha256};

use crate::mutant::Mutant;
use crate::support::{self, Desk, Ran};

/// By case, and then by module.
pub struct Reach(BTreeMap<String, BTreeMap<String, BTreeSet<u32>>>);

impl Reach {
    /// Measured once for each binary, unless `ZAE_COMPAT_REACH` names an earlier measurement.
    pub fn of_the_gate() -> Self {
        let binary = hex::encode(&Sha256::digest(fs::read(support::binary()).unwrap())[..8]);
        let usual = format!("{}/reach-{binary}.json", env!("CARGO_TARGET_TMPDIR"));
        let path = support::path_from("ZAE_COMPAT_REACH").unwrap_or(usual);
        if !fs::exists(&path).unwrap() {
            let desk = Desk::new();
            let mut gate = desk.command("gate --coverage");
            Ran::of(gate.env("ZAE_COMPAT_REACH", &path)).exits(0);
        }
        Self(serde_json::from_slice(&fs::read(path).unwrap()).unwrap())
    }

    /// Those that are compared with the baseline come first, and one case of each scenario before a second of any.
    /// The order decides only how soon a mutant is caught.
    pub fn cases_for(&self, mutant: &Mutant) -> Vec<String> {
        let lines = mutant.first_line..=mutant.last_line;
        let mut counts: BTreeMap<Vec<&str>, usize> = BTreeMap::new();
        let mut ranked = Vec::new();
        for (id, modules) in &self.0 {
            let reached = modules.get(&mutant.module);
            if reached.is_some_and(|reached| reached.range(lines.clone()).next().is_some()) {
                let earlier = counts.entry(id.split('/').take(2).collect()).or_default();
                let breadth = reached.map_or(0, BTreeSet::len);
                let is_compared = id.starts_with("behaviour/") || id.starts_with("surface/");
                ranked.push((Reverse(is_compared), *earlier, Reverse(breadth), id));
                *earlier += 1;
            }
        }
        ranked.sort();
        ranked.into_iter().map(|(.., id)| id.clone()).collect()
    }
}
