//! `create_table`, `open`, `restart` and `stop`: the long-lived process that holds a repository.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::observation::{CallResult, Nothing};
use super::{Doubt, Mistake, StepKind};
use base::error::Result;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateTable {}

impl StepKind for CreateTable {
    type Observation = CallResult;
}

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
}

impl StepKind for Open {
    type Observation = CallResult;

    fn validate(&self) -> Result<(), Mistake> {
        Mistake::new(
            "a repository is either connected or built",
            "remove `connect` or `builder`",
        )
        .when(self.connect && self.builder.is_some())?;
        let own_keys = [
            "namespace",
            "auto_update",
            "config_cache_ttl",
            "rejection_cache_ttl",
        ];
        let mut methods = self.builder.iter().flat_map(Map::keys);
        match methods.find(|name| own_keys.contains(&name.as_str())) {
            Some(name) => Err(Mistake::new(
                format!("`{name}` is a key of the step"),
                "move it out of `builder`",
            )),
            None => Ok(()),
        }
    }

    fn doubts(&self) -> Vec<Option<Doubt>> {
        let reason = "`connect` never changes the stack";
        vec![Doubt::idle("auto_update", reason).when(self.connect && self.auto_update)]
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Restart {}

impl StepKind for Restart {
    type Observation = CallResult;
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stop {}

impl StepKind for Stop {
    type Observation = Nothing;
}
