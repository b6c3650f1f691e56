//! Steps that change one level of config: its limits, its cascade policy, and whether it is enforced.

use schemars::JsonSchema;
use serde::Deserialize;

use super::acquire::Mode;
use super::observation::CallResult;
use super::{Doubt, Mistake, StepKind};
use crate::limits::Limits;
use crate::table::Level;
use base::error::Result;

/// Neither key names the system level, and `entity` alone the entity's `_default_`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LevelKeys {
    pub entity: Option<String>,
    pub resource: Option<String>,
}

impl LevelKeys {
    pub fn level(&self) -> Level {
        Level::new(self.entity.as_deref(), self.resource.as_deref())
    }

    fn require_an_owner(&self) -> Result<(), Mistake> {
        let message = "the system level has no such setting";
        Mistake::new(message, "add `entity` or `resource`").when(self.level() == Level::System)
    }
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

impl StepKind for SetLimits {
    type Observation = CallResult;

    fn doubts(&self) -> Vec<Option<Doubt>> {
        let is_system = self.entity.is_none() && self.resource.is_none();
        vec![
            Doubt::idle("cascade", "the system level has no cascade policy").when(is_system),
            Doubt::idle("on_unavailable", "only the system level has it").when(!is_system),
            doubt_on_limits(&self.limits),
        ]
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct DeleteLimits(pub LevelKeys);

impl StepKind for DeleteLimits {
    type Observation = CallResult;
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetCascade {
    pub entity: Option<String>,
    pub resource: Option<String>,
    /// Leave it out to clear the policy.
    pub policy: Option<bool>,
}

impl SetCascade {
    pub fn keys(&self) -> LevelKeys {
        LevelKeys {
            entity: self.entity.clone(),
            resource: self.resource.clone(),
        }
    }
}

impl StepKind for SetCascade {
    type Observation = CallResult;

    fn validate(&self) -> Result<(), Mistake> {
        self.keys().require_an_owner()
    }
}

/// A step that sets a level's `disabled`, by a method in whose name `{}` is `entity` or `resource`.
macro_rules! switch {
    ($name:ident) => {
        #[derive(Debug, Clone, Deserialize, JsonSchema)]
        #[serde(transparent)]
        pub struct $name(pub LevelKeys);

        impl StepKind for $name {
            type Observation = CallResult;

            fn validate(&self) -> Result<(), Mistake> {
                self.0.require_an_owner()
            }
        }
    };
}

switch!(Disable);
switch!(Enable);
switch!(Bypass);
switch!(ClearDisabled);

/// The first limit that zae-limiter would refuse to make.
pub fn doubt_on_limits(limits: &Limits) -> Option<Doubt> {
    limits.iter().find_map(|(name, limit)| {
        let message = format!("the limit `{name}` is not valid: {}", limit.flaw()?);
        let hint = "correct it, or `expect` the error";
        Some(Doubt::of_key("limits", Mistake::new(message, hint)))
    })
}
