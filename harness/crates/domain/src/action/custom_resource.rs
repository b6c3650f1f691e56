//! `custom_resource`: the limits as a CloudFormation resource, from a template that the CLI or a person wrote.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Manifest;
use crate::outcome::OutcomeKind;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CustomResource {
    /// Leave out both this and `properties` to delete the resource.
    pub manifest: Option<Manifest>,
    /// Those of a template that is written by hand. `TableName` and `Namespace` are added.
    pub properties: Option<Map<String, Value>>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Deployment {
    #[schemars(schema_with = "super::observation::outcome_of_a_call")]
    pub outcome: OutcomeKind,
    pub status: Status,
    #[schemars(skip)]
    pub detail: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Status {
    CreateComplete,
    CreateFailed,
    DeleteComplete,
    DeleteFailed,
    UpdateComplete,
    UpdateRollbackComplete,
    UpdateRollbackFailed,
    NoResponse,
}
