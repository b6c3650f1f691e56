//! The catalogue of what zae-limiter's design records promise, and what they accept.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::invariants::Explanation;
use crate::parse_document;
use base::error::Result;
use base::source::Source;

pub const FILE: &str = "claims.yaml";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Catalogue {
    #[serde(rename = "format")]
    _format: Option<u64>,
    claims: Vec<Claim>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    /// Stable: scenarios and reports refer to it.
    pub id: String,
    /// The design record that makes it.
    pub record: String,
    pub kind: ClaimKind,
    pub statement: String,
    /// How far an accepted risk may go.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bound: Option<String>,
    /// The breaches that this risk accounts for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explains: Vec<Explanation>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ClaimKind {
    Guarantee,
    Risk,
}

pub fn parse(source: &Arc<Source>) -> Result<Vec<Claim>> {
    let document = parse_document(source)?;
    let Catalogue { claims, .. } = document.typed(source)?;
    let nodes = document.get("claims").expect("it has claims").items();
    for (index, (claim, node)) in claims.iter().zip(nodes).enumerate() {
        if claims[..index].iter().any(|earlier| earlier.id == claim.id) {
            return Err(source.error(node.at, format!("the id `{}` is used twice", claim.id)));
        }
        if (claim.kind == ClaimKind::Risk) != claim.bound.is_some() {
            return Err(source.error(node.at, "a risk has a `bound`, and a guarantee has none"));
        }
    }
    Ok(claims)
}
