//! `wait`, `skew` and `sweep`: time, and what expires with it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::time::Span;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    #[serde(rename = "for")]
    pub span: Span,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Skew {
    /// Such as `10m` or `-10m`.
    pub offset: Span,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Swept {
    /// Shards of buckets.
    pub swept: usize,
}
