//! `read`: reading config with a real build, and with its emulator beside it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::CallEnd;
use crate::table::Level;
use crate::table::limit::{FIELDS, FieldType, in_manifest_words, without_unused};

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

/// A limit in a manifest's words, without what is absent, empty or false. A schedule is its number of entries.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct LimitRead(Value);

impl Read {
    pub fn level(&self) -> Level {
        Level::new(self.entity.as_deref(), self.resource.as_deref())
    }
}

impl LimitRead {
    /// From a limit in a manifest's words or in the library's.
    pub fn of(limit: &Value) -> Self {
        let limit = without_unused(in_manifest_words(limit));
        let fields = FIELDS.iter().filter_map(|known| {
            let value = match known.holds {
                FieldType::Schedule => limit[known.key].as_array()?.len().into(),
                FieldType::Flag => limit[known.key].as_bool()?.into(),
                _ => Value::from(limit[known.key].as_number()?.clone()),
            };
            Some((known.key, value))
        });
        Self(fields.collect())
    }
}

impl JsonSchema for LimitRead {
    fn schema_name() -> Cow<'static, str> {
        "LimitRead".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let fields = FIELDS.iter().map(|known| match known.holds {
            FieldType::Schedule => (known.key, generator.subschema_for::<Option<usize>>()),
            FieldType::Flag => (known.key, generator.subschema_for::<Option<bool>>()),
            _ => (known.key, generator.subschema_for::<Option<Number>>()),
        });
        json_schema!({"type": "object", "properties": Value::from_iter(fields)})
    }
}
