//! Calls of the repository: on entities, buckets and levels of config, and `call` for any other.

use serde_json::{Value, json};

use crate::world::json::without_nulls;
use crate::world::run::StepRun;
use base::error::Result;
use domain::action::{
    Call, CallResult, CreateEntity, LevelKeys, ResetBucket, SetCascade, SetLimits, SetParent, TopUp,
};
use domain::history::{Intent, Outcome};
use domain::table::Level;
use domain::table::key::ANY_RESOURCE;
use domain::{kept, limits};

impl StepRun<'_> {
    pub(super) async fn create_entity(&self, keys: &CreateEntity) -> Result<CallResult> {
        let arguments =
            json!({"entity_id": keys.entity, "parent_id": keys.parent, "cascade": keys.cascade});
        self.call("create_entity", limits::with(arguments, &keys.with))
            .await
    }

    pub(super) async fn set_parent(&self, keys: &SetParent) -> Result<CallResult> {
        let arguments = json!({"entity_id": keys.entity, "parent_id": keys.parent});
        self.call("set_parent", arguments).await
    }

    pub(super) async fn reset_bucket(&self, keys: &ResetBucket) -> Result<CallResult> {
        let arguments =
            json!({"entity_id": keys.entity, "resource": keys.resource, "limits": keys.limits});
        self.call("reset_bucket", without_nulls(arguments)).await
    }

    pub(super) async fn top_up(&self, keys: &TopUp) -> Result<CallResult> {
        let arguments =
            json!({"entity_id": keys.entity, "resource": keys.resource, "amounts": keys.amounts});
        self.call("top_up", arguments).await
    }

    pub(super) async fn set_limits(&self, keys: &SetLimits) -> Result<CallResult> {
        let (method, mut arguments) = keys.level().method("set");
        arguments["limits"] = limits::arguments(&keys.limits);
        arguments["cascade"] = json!(keys.cascade);
        arguments["on_unavailable"] = json!(keys.on_unavailable);
        let arguments = limits::with(without_nulls(arguments), &keys.with);
        self.call(&method, arguments).await
    }

    pub(super) async fn delete_limits(&self, keys: &LevelKeys) -> Result<CallResult> {
        let level = Level::new(keys.entity.as_deref(), keys.resource.as_deref());
        let (method, arguments) = level.method("delete");
        self.call(&method, arguments).await
    }

    pub(super) async fn set_cascade(&self, keys: &SetCascade) -> Result<CallResult> {
        let verb = keys.policy.map_or("clear", |_| "set");
        let (owner, mut arguments) = owner(keys.entity.as_deref(), keys.resource.as_deref());
        arguments["cascade"] = json!(keys.policy);
        let method = format!("{verb}_{owner}_cascade");
        self.call(&method, without_nulls(arguments)).await
    }

    /// Sets a level's `disabled`, by a method in whose name `{}` is `entity` or `resource`.
    pub(super) async fn switch(&self, method: &str, keys: &LevelKeys) -> Result<CallResult> {
        let (owner, arguments) = owner(keys.entity.as_deref(), keys.resource.as_deref());
        self.call(&method.replace("{}", owner), arguments).await
    }

    pub(super) async fn call_any(&self, keys: &Call) -> Result<Outcome> {
        let arguments = kept::filled(&keys.with.clone().into(), &self.state().kept);
        let call = without_nulls(json!({
            "method": keys.method,
            "arguments": arguments,
            "namespace": self.scope(self.role()),
            "on": keys.on,
            "read": keys.read,
            "describe": keys.is_described || self.world.script.rules.is_compared,
        }));
        let call = json!({"repository": call});
        let intent = Intent::Call(keys.name(), arguments);
        self.with_client(self.role(), intent, &call).await
    }

    /// Has the step's actor call a method of its repository.
    pub(super) async fn call_repository(&self, method: &str, arguments: Value) -> Result<Outcome> {
        let call = json!({"method": method, "arguments": arguments, "namespace": self.scope(self.role()), "describe": self.world.script.rules.is_compared});
        let call = json!({"repository": without_nulls(call)});
        let intent = Intent::Call(method.to_owned(), arguments);
        self.with_client(self.role(), intent, &call).await
    }

    async fn call(&self, method: &str, arguments: Value) -> Result<CallResult> {
        let outcome = self.call_repository(method, arguments).await?;
        Ok(CallResult::of(&outcome))
    }
}

/// For settings that a resource or an entity has: which of the two, and the arguments that name it.
fn owner(entity: Option<&str>, resource: Option<&str>) -> (&'static str, Value) {
    let resource = resource.filter(|name| *name != ANY_RESOURCE);
    let arguments = without_nulls(json!({"entity_id": entity, "resource": resource}));
    (entity.map_or("resource", |_| "entity"), arguments)
}
