//! How each kind of step is played, one file for each kind or close family.

mod acquire;
mod admin;
mod command;
mod config;
pub mod custom_resource;
mod heat;
mod inspect;
mod item;
mod lambda;
mod process;
mod read;
mod run;
mod stack;
mod time;

use serde_json::Value;

use base::error::Result;
use domain::action::{Action, Observation};
use domain::steps::StepKind;
pub use run::StepRun;

trait Play: StepKind {
    async fn run(&self, run: &StepRun<'_>) -> Result<Self::Observation>;
}

macro_rules! dispatch {
    ($($(#[$doc:meta])* $word:literal => $name:ident($kind:ty),)*) => {
        async fn play(action: &Action, run: &StepRun<'_>) -> Result<Observation> {
            match action {
                $(Action::$name(keys) => keys.run(run).await.map(Observation::$name),)*
            }
        }
    };
}

domain::with_step_kinds!(dispatch);

/// An argument that is not given must not be passed, since an older build may lack it.
fn without_nulls(mut arguments: Value) -> Value {
    if let Value::Object(fields) = &mut arguments {
        fields.retain(|_, value| !value.is_null());
    }
    arguments
}
