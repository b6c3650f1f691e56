//! The kinds of step, one file for each kind or close family. `action.rs` lists them.

pub mod acquire;
pub mod admin;
pub mod command;
pub mod config;
pub mod custom_resource;
pub mod heat;
pub mod inspect;
pub mod item;
pub mod lambda;
pub mod lease;
pub mod observation;
pub mod process;
pub mod read;
pub mod stack;
pub mod time;

use schemars::JsonSchema;
use serde::Serialize;

use command::Manifest;

/// One kind of step. The type's fields are the step's keys.
pub trait StepKind {
    /// Its fields are the keys of the step's `expect`.
    type Observation: Serialize + JsonSchema;

    const PERFORMER: Performer = Performer::Actor;

    /// Finds what is wrong with the keys, beyond their types.
    fn validate(&self) -> Result<(), Mistake> {
        Ok(())
    }

    /// Finds what would do nothing, or what the build would refuse. A step that may fail is exempt.
    fn doubts(&self) -> Vec<Option<Doubt>> {
        Vec::new()
    }

    /// What it counts towards a case's limit of calls.
    fn calls(&self) -> u32 {
        1
    }

    /// The manifest that it hands to zae-limiter.
    fn manifest(&self) -> Option<&Manifest> {
        None
    }
}

/// Whether a step takes `by`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Performer {
    Actor,
    ActorOrDeployed,
    Harness,
}

/// Something wrong in a step as it is written.
#[derive(Debug, Clone)]
pub struct Mistake {
    pub message: String,
    pub hint: String,
}

impl Mistake {
    pub fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            hint: hint.into(),
        }
    }

    /// Fails with this mistake if `is_made`.
    pub fn when(self, is_made: bool) -> Result<(), Self> {
        if is_made { Err(self) } else { Ok(()) }
    }
}

/// A mistake, unless another cell of the matrix gives the same place an effect.
#[derive(Debug)]
pub struct Doubt {
    /// None if it is about the whole step.
    pub key: Option<&'static str>,
    pub mistake: Mistake,
}

impl Doubt {
    /// `key` does nothing, for the reason given.
    pub fn idle(key: &'static str, reason: &str) -> Self {
        let message = format!("`{key}` has no effect: {reason}");
        Self::of_key(key, Mistake::new(message, "correct it, or remove it"))
    }

    pub fn of_key(key: &'static str, mistake: Mistake) -> Self {
        let key = Some(key);
        Self { key, mistake }
    }

    fn of_step(message: &str, hint: &str) -> Self {
        let mistake = Mistake::new(message, hint);
        Self { key: None, mistake }
    }

    fn when(self, applies: bool) -> Option<Self> {
        applies.then_some(self)
    }
}
