//! `open`: the long-lived process that holds a repository.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Open {
    /// Use `Repository.connect`, which never changes the stack.
    pub connect: bool,
    pub auto_update: bool,
    pub config_cache_ttl: Option<u32>,
    pub rejection_cache_ttl: Option<u32>,
    /// Use `Repository.builder()`: each of its further methods to call, with the argument.
    pub builder: Option<Map<String, Value>>,
    /// Further keywords, which are passed on as they are.
    pub with: Map<String, Value>,
    /// Further keywords of its `RateLimiter`.
    pub limiter: Map<String, Value>,
}

impl Open {
    /// Whether it has any that the model does not know.
    pub fn has_further_options(&self) -> bool {
        let mut all = self.builder.iter().chain([&self.with, &self.limiter]);
        all.any(|options| !options.is_empty())
    }
}
