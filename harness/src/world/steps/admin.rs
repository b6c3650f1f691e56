//! Calls of the repository on entities and buckets, and `call` for any other method.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::observation::CallResult;
use super::{Doubt, StepKind, StepRun, without_nulls};
use crate::base::error::Result;
use crate::base::text;
use crate::world::history::{Intent, Outcome};
use crate::world::kept;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateEntity {
    pub entity: String,
    pub parent: Option<String>,
    #[serde(default)]
    pub cascade: bool,
}

impl StepKind for CreateEntity {
    type Observation = CallResult;

    async fn run(&self, run: &StepRun<'_>) -> Result<CallResult> {
        let arguments =
            json!({"entity_id": self.entity, "parent_id": self.parent, "cascade": self.cascade});
        run.call("create_entity", arguments).await
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetParent {
    pub entity: String,
    /// Leave it out for no parent.
    pub parent: Option<String>,
}

impl StepKind for SetParent {
    type Observation = CallResult;

    async fn run(&self, run: &StepRun<'_>) -> Result<CallResult> {
        let arguments = json!({"entity_id": self.entity, "parent_id": self.parent});
        run.call("set_parent", arguments).await
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResetBucket {
    pub entity: String,
    pub resource: String,
    /// The names of the limits to reset. All by default.
    pub limits: Option<Vec<String>>,
}

impl StepKind for ResetBucket {
    type Observation = CallResult;

    fn doubts(&self) -> Vec<Option<Doubt>> {
        let is_empty = self.limits.as_ref().is_some_and(Vec::is_empty);
        vec![Doubt::idle("limits", "it names no limit").when(is_empty)]
    }

    async fn run(&self, run: &StepRun<'_>) -> Result<CallResult> {
        let arguments =
            json!({"entity_id": self.entity, "resource": self.resource, "limits": self.limits});
        run.call("reset_bucket", without_nulls(arguments)).await
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TopUp {
    pub entity: String,
    pub resource: String,
    /// The tokens to add to each limit.
    pub amounts: BTreeMap<String, u32>,
}

impl StepKind for TopUp {
    type Observation = CallResult;

    fn doubts(&self) -> Vec<Option<Doubt>> {
        vec![Doubt::idle("amounts", "it names no limit").when(self.amounts.is_empty())]
    }

    async fn run(&self, run: &StepRun<'_>) -> Result<CallResult> {
        let arguments =
            json!({"entity_id": self.entity, "resource": self.resource, "amounts": self.amounts});
        run.call("top_up", arguments).await
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub method: String,
    /// Its keyword arguments.
    #[serde(default)]
    pub with: Map<String, Value>,
    /// `repository` (default), `limiter`, `package`, or a class or module in it, such as `Limit`.
    pub on: Option<String>,
    /// Properties, or methods without arguments, of the result or of each of its items. They replace it.
    #[serde(default)]
    pub read: Vec<String>,
    /// Set when the step expects `raised`.
    #[serde(skip)]
    pub is_described: bool,
}

impl Call {
    /// What the history calls it. The limiter's methods mean what the repository's of that name do.
    fn name(&self) -> String {
        let owner = self
            .on
            .as_deref()
            .filter(|on| !["repository", "limiter"].contains(on));
        let parts = owner.into_iter().chain([self.method.as_str()]);
        text::join(parts.chain(self.read.first().map(String::as_str)), ".")
    }
}

impl StepKind for Call {
    type Observation = CallResult;

    fn doubts(&self) -> Vec<Option<Doubt>> {
        vec![Doubt::idle("read", "it names nothing").when(self.read.is_empty())]
    }

    async fn run(&self, run: &StepRun<'_>) -> Result<CallResult> {
        let arguments = kept::filled(&self.with.clone().into(), &run.state().kept);
        let call = without_nulls(json!({
            "method": self.method,
            "arguments": arguments,
            "namespace": run.scope(run.role()),
            "on": self.on,
            "read": self.read,
            "describe": self.is_described || run.world.script.rules.is_compared,
        }));
        let (intent, call) = (
            Intent::Call(self.name(), arguments),
            json!({"repository": call}),
        );
        Ok(CallResult::of(
            &run.with_client(run.role(), intent, &call).await?,
        ))
    }
}

impl StepRun<'_> {
    /// Has the step's actor call a method of its repository.
    pub(super) async fn call_repository(&self, method: &str, arguments: Value) -> Result<Outcome> {
        let call = json!({"method": method, "arguments": arguments, "namespace": self.scope(self.role()), "describe": self.world.script.rules.is_compared});
        let call = json!({"repository": without_nulls(call)});
        let intent = Intent::Call(method.to_owned(), arguments);
        self.with_client(self.role(), intent, &call).await
    }

    pub(super) async fn call(&self, method: &str, arguments: Value) -> Result<CallResult> {
        let outcome = self.call_repository(method, arguments).await?;
        Ok(CallResult::of(&outcome))
    }
}
