//! `wait`, `skew` and `sweep`: time, and what expires with it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::observation::Nothing;
use super::{Doubt, Mistake, Performer, StepKind};
use crate::time::Span;
use base::error::Result;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    #[serde(rename = "for")]
    pub span: Span,
}

impl StepKind for Wait {
    type Observation = Nothing;

    const PERFORMER: Performer = Performer::Harness;

    fn validate(&self) -> Result<(), Mistake> {
        let hint = "`skew` sets one actor's clock back";
        Mistake::new("time cannot run backwards", hint).when(self.span.ms < 0)
    }

    fn doubts(&self) -> Vec<Option<Doubt>> {
        let hint = "give a time of 1ms or more";
        vec![Doubt::of_step("no time passes in this wait", hint).when(self.span.ms == 0)]
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Skew {
    /// Such as `10m` or `-10m`.
    pub offset: Span,
}

impl StepKind for Skew {
    type Observation = Nothing;
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sweep {}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Swept {
    /// Shards of buckets.
    pub swept: usize,
}

impl StepKind for Sweep {
    type Observation = Swept;

    const PERFORMER: Performer = Performer::Harness;
}
