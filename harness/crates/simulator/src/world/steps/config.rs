//! Steps that change one level of config: its limits, its cascade policy, and whether it is enforced.

use serde_json::{Value, json};

use super::Play;
use super::{StepRun, without_nulls};
use base::error::Result;
use domain::limits::{self};
use domain::steps::config::{
    Bypass, ClearDisabled, DeleteLimits, Disable, Enable, LevelKeys, SetCascade, SetLimits,
};
use domain::steps::observation::CallResult;
use domain::table::Level;
use domain::table::key::ANY_RESOURCE;

impl Play for SetLimits {
    async fn run(&self, run: &StepRun<'_>) -> Result<CallResult> {
        let level = Level::new(self.entity.as_deref(), self.resource.as_deref());
        let (method, mut arguments) = level_method("set", &level);
        arguments["limits"] = limits::arguments(&self.limits);
        arguments["cascade"] = json!(self.cascade);
        arguments["on_unavailable"] = json!(self.on_unavailable);
        run.call(&method, without_nulls(arguments)).await
    }
}

impl Play for DeleteLimits {
    async fn run(&self, run: &StepRun<'_>) -> Result<CallResult> {
        let (method, arguments) = level_method("delete", &self.0.level());
        run.call(&method, arguments).await
    }
}

impl Play for SetCascade {
    async fn run(&self, run: &StepRun<'_>) -> Result<CallResult> {
        let verb = self.policy.map_or("clear", |_| "set");
        let (owner, mut arguments) = owner(&self.keys());
        arguments["cascade"] = json!(self.policy);
        let method = format!("{verb}_{owner}_cascade");
        run.call(&method, without_nulls(arguments)).await
    }
}

macro_rules! switch {
    ($name:ident, $method:literal) => {
        impl Play for $name {
            async fn run(&self, run: &StepRun<'_>) -> Result<CallResult> {
                let (owner, arguments) = owner(&self.0);
                run.call(&format!($method, owner), arguments).await
            }
        }
    };
}

switch!(Disable, "disable_{}");
switch!(Enable, "enable_{}");
switch!(Bypass, "bypass_{}");
switch!(ClearDisabled, "clear_{}_disabled");

/// For settings that a resource or an entity has: which of the two, and the arguments that name it.
fn owner(keys: &LevelKeys) -> (&'static str, Value) {
    let resource = keys.resource.as_deref().filter(|own| *own != ANY_RESOURCE);
    let arguments = without_nulls(json!({"entity_id": keys.entity, "resource": resource}));
    match keys.entity {
        Some(_) => ("entity", arguments),
        None => ("resource", arguments),
    }
}

/// The repository's method for a level's limits, and the arguments that name the level.
pub(super) fn level_method(verb: &str, level: &Level) -> (String, Value) {
    match level {
        Level::System => (format!("{verb}_system_defaults"), json!({})),
        Level::Resource(resource) => (
            format!("{verb}_resource_defaults"),
            json!({"resource": resource}),
        ),
        Level::Entity { entity, resource } => (
            format!("{verb}_limits"),
            json!({"entity_id": entity, "resource": resource}),
        ),
    }
}
