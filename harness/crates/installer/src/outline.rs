//! The functions of a build, as its interpreter compiles them.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::environment;
use base::error::{Context, Result};
use domain::build::Build;
use host::process;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Definition {
    /// With its class.
    pub name: String,
    pub line: u32,
    /// Those of its body that hold code.
    pub lines: BTreeSet<u32>,
}

/// By the path of their module, such as `zae_limiter/bucket.py`.
pub fn functions(build: &Build) -> Result<BTreeMap<String, Vec<Definition>>> {
    let outline = environment::module(&build.interpreter, "outline", &build.site());
    let printed = process::run(outline, "list the candidate's functions")?;
    serde_json::from_str(&printed).or_unchecked("cannot read the candidate's functions")
}
