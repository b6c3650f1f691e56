//! Steps that change one level of config: its limits, its cascade policy, and whether it is enforced.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Mode;
use crate::limits::Limits;
use crate::table::Level;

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
    /// Further keywords, which are passed on as they are.
    #[serde(default)]
    pub with: Map<String, Value>,
}

impl SetLimits {
    pub fn level(&self) -> Level {
        Level::new(self.entity.as_deref(), self.resource.as_deref())
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetCascade {
    pub entity: Option<String>,
    pub resource: Option<String>,
    /// Leave it out to clear the policy.
    pub policy: Option<bool>,
}
