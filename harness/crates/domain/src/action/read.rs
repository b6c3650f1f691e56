//! `read`: reading config with a real build, and with its emulator beside it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::CallEnd;
use crate::table::Level;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    pub entity: Option<String>,
    pub resource: Option<String>,
    #[serde(default)]
    pub reader: Reader,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reader {
    /// The getter of one level.
    #[default]
    Level,
    /// A client's walk over the levels of an entity and a resource.
    Resolver,
    /// The provisioner's walk over them.
    Provisioner,
}

/// `names`, `limits` and `level` are absent if the build's reader failed.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Reading {
    #[serde(flatten)]
    pub end: CallEnd,
    pub names: Option<Vec<String>>,
    pub limits: Option<BTreeMap<String, LimitRead>>,
    /// The kind of level at which a walk stopped.
    #[schemars(extend("enum" = ["system", "resource", "entity_default", "entity", null]))]
    pub level: Option<String>,
    pub emulated: Emulated,
    #[schemars(extend("success" = true))]
    pub agrees: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Emulated {
    Fails,
    #[serde(untagged)]
    Names(Vec<String>),
}

/// A limit in a manifest's words, without what is absent, empty or false.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct LimitRead {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capacity: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refill_amount: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refill_period: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reset_after_seconds: Option<Number>,
    /// The number of entries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reset_schedule: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub soft: Option<bool>,
}

impl Read {
    pub fn level(&self) -> Level {
        Level::new(self.entity.as_deref(), self.resource.as_deref())
    }
}

impl LimitRead {
    /// From a limit in a manifest's words or in the library's.
    pub fn of(limit: &Value) -> Self {
        let number = |name: &str| limit[name].as_number().cloned();
        let entries = |name: &str| limit[name].as_array().map(Vec::len).filter(|n| *n > 0);
        Self {
            capacity: number("capacity"),
            refill_amount: number("refill_amount"),
            refill_period: number("refill_period").or(number("refill_period_seconds")),
            reset_after_seconds: number("reset_after_seconds").or(number("reset_after")),
            schedule: entries("schedule"),
            reset_schedule: entries("reset_schedule"),
            soft: limit["soft"].as_bool().filter(|is_soft| *is_soft),
        }
    }
}
