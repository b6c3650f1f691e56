//! Calls of the repository on entities and buckets, and `call` for any other method.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use base::text;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateEntity {
    pub entity: String,
    pub parent: Option<String>,
    #[serde(default)]
    pub cascade: bool,
    /// Further keywords, which are passed on as they are.
    #[serde(default)]
    pub with: Map<String, Value>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetParent {
    pub entity: String,
    /// Leave it out for no parent.
    pub parent: Option<String>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResetBucket {
    pub entity: String,
    pub resource: String,
    /// The names of the limits to reset. All by default.
    pub limits: Option<Vec<String>>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TopUp {
    pub entity: String,
    pub resource: String,
    /// The tokens to add to each limit.
    pub amounts: BTreeMap<String, u32>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub method: String,
    /// Its keyword arguments.
    #[serde(default)]
    pub with: Map<String, Value>,
    /// `repository` (default), `limiter`, `package`, or a class or module in it, such as `Limit`.
    pub on: Option<String>,
    /// Properties, or methods without arguments, of the result or of each of its items. They replace it.
    #[serde(default)]
    pub read: Vec<String>,
    /// Set when the step expects `raised`.
    #[serde(skip)]
    pub is_described: bool,
}

impl Call {
    /// What the history calls it. The limiter's methods mean what the repository's of that name do.
    pub fn name(&self) -> String {
        let is_other = |on: &&str| !["repository", "limiter"].contains(on);
        let owner = self.on.as_deref().filter(is_other);
        let parts = owner.into_iter().chain([self.method.as_str()]);
        text::join(parts.chain(self.read.first().map(String::as_str)), ".")
    }
}
