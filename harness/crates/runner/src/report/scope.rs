//! What a run set out to check.

use std::collections::BTreeSet;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use host::files;

/// What the whole run set out to check, by which `merge` can tell that a part of it is missing.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Scope {
    /// The builds that the candidate was run against, as they were named.
    pub against: BTreeSet<String>,
    /// Those that the whole run needs, unless `merge --against` names others.
    pub usual: Vec<String>,
    /// How many cases all shards have together.
    pub cases: usize,
    /// A hash of those cases' ids.
    pub ids: String,
}

impl Scope {
    pub fn set_cases<'a>(&mut self, ids: impl ExactSizeIterator<Item = &'a String>) {
        self.cases = ids.len();
        self.ids = Self::hash(ids);
    }

    pub fn hash<'a>(ids: impl Iterator<Item = &'a String>) -> String {
        files::sha256(ids.sorted().join("\n"))
    }
}
