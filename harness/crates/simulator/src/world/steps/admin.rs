//! Calls of the repository on entities and buckets, and `call` for any other method.

use serde_json::{Value, json};

use super::Play;
use super::{StepRun, without_nulls};
use base::error::Result;
use domain::history::{Intent, Outcome};
use domain::kept;
use domain::steps::admin::{Call, CreateEntity, ResetBucket, SetParent, TopUp};
use domain::steps::observation::CallResult;

impl Play for CreateEntity {
    async fn run(&self, run: &StepRun<'_>) -> Result<CallResult> {
        let arguments =
            json!({"entity_id": self.entity, "parent_id": self.parent, "cascade": self.cascade});
        run.call("create_entity", arguments).await
    }
}

impl Play for SetParent {
    async fn run(&self, run: &StepRun<'_>) -> Result<CallResult> {
        let arguments = json!({"entity_id": self.entity, "parent_id": self.parent});
        run.call("set_parent", arguments).await
    }
}

impl Play for ResetBucket {
    async fn run(&self, run: &StepRun<'_>) -> Result<CallResult> {
        let arguments =
            json!({"entity_id": self.entity, "resource": self.resource, "limits": self.limits});
        run.call("reset_bucket", without_nulls(arguments)).await
    }
}

impl Play for TopUp {
    async fn run(&self, run: &StepRun<'_>) -> Result<CallResult> {
        let arguments =
            json!({"entity_id": self.entity, "resource": self.resource, "amounts": self.amounts});
        run.call("top_up", arguments).await
    }
}

impl Play for Call {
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
