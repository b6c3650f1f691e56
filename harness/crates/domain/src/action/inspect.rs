//! `inspect`: the rules of `zae-compat inspect`, on the case's table.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::hazard::{ALL as RULES, Callers};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Inspect {
    /// Versions, usually written as `$role`.
    pub fleet: Vec<String>,
    /// As `--callers`. Left out, it is `use-config`, as an `acquire` without `limits` does.
    pub callers: Option<Callers>,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Findings {
    /// The ids of the rules that fired.
    #[schemars(extend("items" = one_of(RULES.iter().map(|rule| rule.id))))]
    pub findings: BTreeSet<&'static str>,
    /// The ids of those that found an error.
    #[schemars(extend("incidental" = true, "items" = one_of(RULES.iter().map(|rule| rule.id))))]
    pub errors: BTreeSet<&'static str>,
    /// The headings that the findings are printed under.
    #[schemars(extend("incidental" = true, "items" = one_of(RULES.iter().map(|rule| rule.title))))]
    pub titles: BTreeSet<&'static str>,
    /// Each remedy that is printed.
    #[schemars(extend("incidental" = true, "items" = one_of(RULES.iter().flat_map(|rule| rule.remedies.0).copied())))]
    pub remedies: BTreeSet<&'static str>,
    #[schemars(skip)]
    pub detail: String,
}

fn one_of(texts: impl Iterator<Item = &'static str>) -> Value {
    json!({"type": "string", "enum": texts.collect::<BTreeSet<_>>()})
}
