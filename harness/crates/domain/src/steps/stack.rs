//! `set_version` and `stack`: the version record, which build each Lambda runs, and the stack's settings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::observation::Nothing;
use super::{Doubt, Performer, StepKind};
use std::collections::{BTreeMap, BTreeSet};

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

impl StepKind for SetVersion {
    type Observation = Nothing;

    const PERFORMER: Performer = Performer::Harness;

    fn doubts(&self) -> Vec<Option<Doubt>> {
        let is_empty = self.stamp.is_none() && self.minimum.is_none() && self.forget.is_none();
        let reason = "`forget` removes it";
        vec![
            Doubt::of_step(
                "this step changes nothing",
                "add `stamp`, `minimum` or `forget`",
            )
            .when(is_empty),
            Doubt::idle("stamp", reason).when(self.forget.is_some()),
            Doubt::idle("minimum", reason).when(self.forget == Some(Forget::Record)),
        ]
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShowStack {}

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

impl StepKind for ShowStack {
    type Observation = StackVersions;

    const PERFORMER: Performer = Performer::Harness;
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
