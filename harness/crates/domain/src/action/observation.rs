//! What steps observe: the parts that several kinds share, and the names that `expect` uses.
//!
//! An observation is a struct, and its JSON Schema describes its fields to the checks. Two marks
//! are our own: `success` gives the value that goes without saying, and `incidental` keeps a field
//! out of snapshots, since it depends on wording, ids, versions or the shards drawn.

use std::collections::BTreeMap;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;
use serde_json::Value;

use crate::message::Ending;
use crate::outcome::{Outcome, OutcomeKind};

pub type Fields = BTreeMap<String, Field>;

/// One key that a kind of step observes.
#[derive(Debug)]
pub struct Field {
    /// Its value when the step goes well, if that goes without saying.
    pub success: Option<Value>,
    pub is_incidental: bool,
    pub schema: Value,
}

pub(super) fn fields_in<T: JsonSchema>() -> Fields {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<T>();
    let whole = schema.as_value();
    let field = |schema: &Value| Field {
        success: schema.get("success").cloned(),
        is_incidental: whole["incidental"] == true || schema["incidental"] == true,
        schema: schema.clone(),
    };
    let properties = whole["properties"].as_object().into_iter().flatten();
    properties
        .map(|(name, schema)| (name.clone(), field(schema)))
        .collect()
}

/// A step's requests, counted.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[schemars(extend("incidental" = true))]
pub struct Traffic {
    pub requests: usize,
    pub reads: usize,
    pub writes: usize,
    pub config_reads: usize,
    pub version_reads: usize,
    /// Items.
    pub changed: usize,
    /// The IAM actions that a policy denied, in the order of their names.
    pub denied: Vec<String>,
}

/// Why a call did not return. Empty if it did.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct CallError {
    /// The exception's class.
    pub error: Option<String>,
    pub can_auto_update: Option<bool>,
    /// Explains a failure, and cannot be expected.
    #[schemars(skip)]
    pub detail: Option<String>,
}

impl CallError {
    pub fn of(outcome: &Outcome) -> Self {
        match outcome {
            Outcome::Ended(Ending::Value(_)) | Outcome::Killed => Self::default(),
            Outcome::Ended(Ending::Unsupported(what)) => {
                Self::explained(Some(format!("this build has no {what}")))
            }
            Outcome::Ended(Ending::Error(raised)) => Self {
                error: Some(raised.class().to_owned()),
                can_auto_update: raised.can_auto_update,
                detail: Some(if raised.is("ZAELimiterError") {
                    raised.message.clone()
                } else {
                    raised.traceback.clone()
                }),
            },
        }
    }

    fn explained(detail: Option<String>) -> Self {
        Self {
            detail,
            ..Self::default()
        }
    }
}

/// How any call but an acquire ended.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CallEnd {
    #[schemars(schema_with = "outcome_of_a_call")]
    pub outcome: OutcomeKind,
    #[serde(flatten)]
    pub error: CallError,
}

pub(super) fn outcome_of_a_call(_: &mut SchemaGenerator) -> Schema {
    use OutcomeKind::{Killed, Limited, Ok, Refused, Unavailable, Unsupported};
    let words = [Ok, Limited, Unavailable, Refused, Unsupported, Killed];
    json_schema!({"type": "string", "enum": words, "success": Ok})
}

impl CallEnd {
    pub(super) fn explained(outcome: OutcomeKind, detail: Option<String>) -> Self {
        let error = CallError::explained(detail);
        Self { outcome, error }
    }

    pub fn of(outcome: &Outcome) -> Self {
        Self {
            outcome: outcome.kind(),
            error: CallError::of(outcome),
        }
    }
}

/// How a call of the repository ended, and what it returned.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CallResult {
    #[serde(flatten)]
    pub end: CallEnd,
    #[schemars(extend("incidental" = true))]
    pub value: Option<Value>,
    /// The public attributes of the exception.
    #[schemars(extend("incidental" = true))]
    pub raised: Option<Value>,
}

impl CallResult {
    pub fn of(outcome: &Outcome) -> Self {
        Self {
            end: CallEnd::of(outcome),
            value: outcome.value().cloned(),
            raised: outcome.raised().and_then(|raised| raised.details.clone()),
        }
    }
}
