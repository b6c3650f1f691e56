//! `heat` and `cool`: heavy traffic, stood in for by editing a bucket's reserved write capacity.

use schemars::JsonSchema;
use serde::Deserialize;

use super::observation::Nothing;
use super::{Performer, StepKind};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Heat {
    pub entity: String,
    pub resource: String,
    /// Writes left on each shard, of 1,000. At the default of 100 the aggregator doubles the shards; at 0 a client does.
    pub left: Option<u32>,
}

impl StepKind for Heat {
    type Observation = Nothing;

    const PERFORMER: Performer = Performer::Harness;
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cool {
    pub entity: String,
    pub resource: String,
}

impl StepKind for Cool {
    type Observation = Nothing;

    const PERFORMER: Performer = Performer::Harness;
}
