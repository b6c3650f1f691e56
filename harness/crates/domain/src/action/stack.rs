//! `set_version` and `stack`: the version record, which build each Lambda runs, and the stack's settings.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetVersion {
    /// `lambda_version`.
    pub stamp: Option<String>,
    /// `client_min_version`.
    pub minimum: Option<String>,
    pub forget: Option<Forget>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Forget {
    /// Delete the whole record.
    Record,
    /// Store NULL as `lambda_version`.
    Stamp,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(extend("incidental" = true))]
pub struct StackVersions {
    /// Whether there is a version record.
    pub record: bool,
    pub stamp: Option<String>,
    pub minimum: Option<String>,
    /// A version, or `placeholder` until code is uploaded.
    pub aggregator: Option<String>,
    pub provisioner: Option<String>,
    #[serde(flatten)]
    pub settings: Settings,
}

/// All empty if there is no stack.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Settings {
    /// The versions of the actors whose own template would define the same resources.
    pub template_of: BTreeSet<String>,
    pub parameters: BTreeMap<String, String>,
    pub tags: BTreeMap<String, String>,
    /// The exports that have no value. CloudFormation would roll the stack back.
    pub blank_exports: Vec<String>,
}
