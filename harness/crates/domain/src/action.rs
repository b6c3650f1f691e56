//! The table of step kinds. Each kind's keys, checks and observation are in `steps/`.
//!
//! The comments here and on each kind's keys are also the scenario schema's descriptions.

use std::fmt::{self, Display};
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use crate::steps::acquire::{Acquire, Drain, Mode, Path};
pub use crate::steps::command::Manifest;
pub use crate::steps::item::schema_of_shown;
use crate::steps::observation::{self, Fields};
pub use crate::steps::process::Open;
pub use crate::steps::{Doubt, Mistake, Performer};
use crate::steps::{
    StepKind, admin, command, config, custom_resource, heat, inspect, item, lambda, process, read,
    stack, time,
};
use base::error::Result;

macro_rules! step_kinds {
    ($($(#[$doc:meta])* $word:literal => $name:ident($kind:ty),)*) => {
        /// A step's kind, with its keys.
        #[derive(Debug, Clone, Deserialize, JsonSchema)]
        pub enum Action {
            $($(#[$doc])* #[serde(rename = $word)] $name($kind),)*
        }

        /// A step's kind alone.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Verb {
            $($name,)*
        }

        /// What a step of each kind observed.
        #[derive(Debug, Clone, Serialize)]
        #[serde(untagged)]
        pub enum Observation {
            $($name(<$kind as StepKind>::Observation),)*
        }

        impl Verb {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its name in scenarios.
            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$name => $word,)*
                }
            }

            pub fn performer(self) -> Performer {
                match self {
                    $(Self::$name => <$kind>::PERFORMER,)*
                }
            }

            /// The keys that its `expect` may use.
            pub fn fields(self) -> &'static Fields {
                match self {
                    $(Self::$name => {
                        static FIELDS: LazyLock<Fields> =
                            LazyLock::new(observation::fields_of::<$kind>);
                        &FIELDS
                    })*
                }
            }
        }

        impl Action {
            pub fn verb(&self) -> Verb {
                match self {
                    $(Self::$name(_) => Verb::$name,)*
                }
            }

            pub fn validate(&self) -> Result<(), Mistake> {
                match self {
                    $(Self::$name(keys) => keys.validate(),)*
                }
            }

            pub fn doubts(&self) -> Vec<Doubt> {
                match self {
                    $(Self::$name(keys) => keys.doubts().into_iter().flatten().collect(),)*
                }
            }

            pub fn calls(&self) -> u32 {
                match self {
                    $(Self::$name(keys) => keys.calls(),)*
                }
            }

            pub fn manifest(&self) -> Option<&Manifest> {
                match self {
                    $(Self::$name(keys) => keys.manifest(),)*
                }
            }
        }
    };
}

/// Hands the table to a macro.
#[macro_export]
macro_rules! with_step_kinds {
    ($define:ident) => {
        $define! {
            /// Run `zae-limiter deploy`.
            "deploy" => Deploy(command::Deploy),
            /// Run `zae-limiter upgrade`.
            "upgrade" => Upgrade(command::Upgrade),
            /// Run `zae-limiter limits apply` on a manifest.
            "apply" => Apply(command::Apply),
            /// Run any other `zae-limiter` command.
            "cli" => Cli(command::Cli),
            /// Make the table with the build's `create_table`, without a stack.
            "create_table" => CreateTable(process::CreateTable),
            /// Start the actor's process and open its repository. Other steps do so when they need to.
            "open" => Open(Open),
            /// End the actor's process and open it again as before, with empty caches.
            "restart" => Restart(process::Restart),
            /// End the actor's process.
            "stop" => Stop(process::Stop),
            "create_entity" => CreateEntity(admin::CreateEntity),
            /// Move an entity to another parent, or to none.
            "set_parent" => SetParent(admin::SetParent),
            /// Replace one config level.
            "set_limits" => SetLimits(config::SetLimits),
            "delete_limits" => DeleteLimits(config::DeleteLimits),
            /// Set or clear one level's cascade policy.
            "set_cascade" => SetCascade(config::SetCascade),
            /// Refuse every request at one level.
            "disable" => Disable(config::Disable),
            /// Enforce the limits at one level, even if a wider level is disabled or bypassed.
            "enable" => Enable(config::Enable),
            /// Admit every request at one level, and debit nothing.
            "bypass" => Bypass(config::Bypass),
            /// Undo `disable`, `enable` or `bypass`, so that the level inherits again.
            "clear_disabled" => ClearDisabled(config::ClearDisabled),
            /// Restore a bucket's balance.
            "reset_bucket" => ResetBucket(admin::ResetBucket),
            /// Add tokens to a bucket's balance.
            "top_up" => TopUp(admin::TopUp),
            /// Call any other public method of the repository or the limiter, or a function of the package.
            "call" => Call(admin::Call),
            /// Read config with the real build and with its emulator, and compare the two.
            "read" => Read(read::Read),
            "acquire" => Acquire(Acquire),
            /// Acquire until every shard refuses.
            "drain" => Drain(Drain),
            /// Deliver stream records to the aggregator: the deployed one, or the build of `by`.
            "aggregate" => Aggregate(lambda::Aggregate),
            /// Invoke the provisioner directly: the deployed one, or the build of `by`.
            "provision" => Provision(lambda::Provision),
            /// Create, update or delete the limits as a CloudFormation resource, rolling back on failure.
            "custom_resource" => CustomResource(custom_resource::CustomResource),
            /// Let time pass. `wait: 5h` is short for `wait: {for: 5h}`.
            "wait" => Wait(time::Wait),
            /// Set how far an actor's clock is from the true time.
            "skew" => Skew(time::Skew),
            /// Delete the items whose TTL has passed, as DynamoDB would.
            "sweep" => Sweep(time::Sweep),
            /// Stand in for heavy traffic, by lowering a bucket's reserved write capacity.
            "heat" => Heat(heat::Heat),
            /// Restore a bucket's write capacity.
            "cool" => Cool(heat::Cool),
            /// Edit the version record directly.
            "set_version" => SetVersion(stack::SetVersion),
            /// Edit a raw item directly.
            "seed" => Seed(item::Seed),
            /// Delete every shard of a bucket, as an operator would.
            "delete_bucket" => DeleteBucket(item::DeleteBucket),
            /// Look at a raw item.
            "show" => Show(item::Show),
            /// Look at the version record, at which build each Lambda runs, and at the stack's template and tags.
            "stack" => Stack(stack::ShowStack),
            /// Replace the table's items with those that a release recorded.
            "load_fixture" => LoadFixture(item::LoadFixture),
            /// Replace the table's items with these.
            "load" => Load(item::Load),
            /// Run the rules of `zae-compat inspect` on the table.
            "inspect" => Inspect(inspect::Inspect),
        }
    };
}

with_step_kinds!(step_kinds);

impl Display for Verb {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.word())
    }
}
