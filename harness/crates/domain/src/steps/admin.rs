//! Calls of the repository on entities and buckets, and `call` for any other method.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::observation::CallResult;
use super::{Doubt, StepKind};
use base::text;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateEntity {
    pub entity: String,
    pub parent: Option<String>,
    #[serde(default)]
    pub cascade: bool,
}

impl StepKind for CreateEntity {
    type Observation = CallResult;
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetParent {
    pub entity: String,
    /// Leave it out for no parent.
    pub parent: Option<String>,
}

impl StepKind for SetParent {
    type Observation = CallResult;
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResetBucket {
    pub entity: String,
    pub resource: String,
    /// The names of the limits to reset. All by default.
    pub limits: Option<Vec<String>>,
}

impl StepKind for ResetBucket {
    type Observation = CallResult;

    fn doubts(&self) -> Vec<Option<Doubt>> {
        let is_empty = self.limits.as_ref().is_some_and(Vec::is_empty);
        vec![Doubt::idle("limits", "it names no limit").when(is_empty)]
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TopUp {
    pub entity: String,
    pub resource: String,
    /// The tokens to add to each limit.
    pub amounts: BTreeMap<String, u32>,
}

impl StepKind for TopUp {
    type Observation = CallResult;

    fn doubts(&self) -> Vec<Option<Doubt>> {
        vec![Doubt::idle("amounts", "it names no limit").when(self.amounts.is_empty())]
    }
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
        let owner = self
            .on
            .as_deref()
            .filter(|on| !["repository", "limiter"].contains(on));
        let parts = owner.into_iter().chain([self.method.as_str()]);
        text::join(parts.chain(self.read.first().map(String::as_str)), ".")
    }
}

impl StepKind for Call {
    type Observation = CallResult;

    fn doubts(&self) -> Vec<Option<Doubt>> {
        vec![Doubt::idle("read", "it names nothing").when(self.read.is_empty())]
    }
}
