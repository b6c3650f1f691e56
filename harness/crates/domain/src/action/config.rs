//! Steps that change one level of config: its limits, its cascade policy, and whether it is enforced.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Mode;
use crate::limits::Limits;

/// Neither key names the system level, and `entity` alone the entity's `_default_`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LevelKeys {
    pub entity: Option<String>,
    pub resource: Option<String>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetLimits {
    pub entity: Option<String>,
    pub resource: Option<String>,
    pub limits: Limits,
    pub cascade: Option<bool>,
    /// For the system level.
    pub on_unavailable: Option<Mode>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetCascade {
    pub entity: Option<String>,
    pub resource: Option<String>,
    /// Leave it out to clear the policy.
    pub policy: Option<bool>,
}
