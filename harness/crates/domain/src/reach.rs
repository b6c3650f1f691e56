//! The lines of a build that actors have run.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// By the path of their module.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Reach(pub BTreeMap<String, BTreeSet<u32>>);

impl Reach {
    pub fn absorb(&mut self, other: Self) {
        for (module, lines) in other.0 {
            self.0.entry(module).or_default().extend(lines);
        }
    }
}
