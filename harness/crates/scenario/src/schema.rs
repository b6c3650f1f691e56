//! The keys around a step's own, and the JSON Schema of scenario files, for editors.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema, schema_for};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::Header;
use crate::cast::{Demands, Versions};
use domain::action::Action;
use domain::script::{Fault, Hold, Pick};

/// The keys that every step takes.
#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Common {
    /// The actor that does it.
    #[serde(rename = "by")]
    _by: Option<String>,
    /// What it must observe.
    #[serde(rename = "expect")]
    _expect: Option<Map<String, Value>>,
    /// Shown in reports, and how a known-defects file refers to it.
    pub name: Option<String>,
    /// True, false, or a version range for each of some roles.
    #[serde(rename = "when")]
    _when: Option<Value>,
    /// Let it fail without saying so in `expect`.
    pub tolerant: Option<bool>,
    /// Set to false if what it observes depends on the seed.
    pub snapshot: Option<bool>,
    #[serde(default)]
    pub faults: Vec<Fault>,
    pub hold: Option<Hold>,
    /// The namespace to act in. That of an `open` stays the actor's own.
    pub namespace: Option<String>,
    /// Parts of what it observes, such as `value.0.event_id`, to use later as `{ kept: NAME }`.
    #[serde(default)]
    pub keep: BTreeMap<String, String>,
    /// A map, or a list of maps, of further keys for this step.
    #[serde(rename = "use")]
    _use: Option<Value>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Repeat {
    pub times: u32,
    #[serde(rename = "steps")]
    #[schemars(with = "Vec<Step>")]
    _steps: Vec<Value>,
}

/// Runs lanes of steps side by side, one request at a time.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Concurrently {
    /// Each a step, or a list of steps. No two may share an actor.
    #[serde(rename = "lanes")]
    _lanes: Vec<Value>,
    /// The lane, from 0, that sends each of the first requests.
    #[serde(default)]
    pub order: Vec<usize>,
    #[serde(default)]
    pub pick: Pick,
}

/// Plays its steps once for each combination of values, one round after another in the same case.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Each {
    /// Axes, as in a matrix. The last changes fastest.
    #[serde(rename = "of")]
    _of: Map<String, Value>,
    #[serde(rename = "steps")]
    #[schemars(with = "Vec<Step>")]
    _steps: Vec<Value>,
}

pub struct Step;
pub struct Actor;

impl JsonSchema for Actor {
    fn schema_name() -> Cow<'static, str> {
        "Actor".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [generator.subschema_for::<Versions>(), generator.subschema_for::<Demands>()]})
    }
}

impl JsonSchema for Step {
    fn schema_name() -> Cow<'static, str> {
        "Step".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let common = Common::json_schema(generator).to_value()["properties"].take();
        let mut verbs = json!({"repeat": generator.subschema_for::<Repeat>(), "each": generator.subschema_for::<Each>(), "concurrently": generator.subschema_for::<Concurrently>()});
        let actions = Action::json_schema(generator).to_value();
        for variant in actions["oneOf"].as_array().into_iter().flatten() {
            let verb = variant["required"][0].as_str().expect("it is the one key");
            let reference = variant["properties"][verb]["$ref"].as_str();
            let name = reference.expect("its keys are a type").rsplit('/').next();
            let mut keys = generator.definitions()[name.unwrap_or_default()].clone();
            for (key, schema) in common.as_object().into_iter().flatten() {
                keys["properties"][key] = schema.clone();
            }
            // `use` may supply any key.
            let required = remove(&mut keys, "required").unwrap_or(json!([]));
            keys["anyOf"] = json!([{"required": required}, {"required": ["use"]}]);
            keys["type"] = json!(["object", if verb == "wait" { "string" } else { "null" }]);
            keys["description"] = variant.get("description").unwrap_or(&json!(verb)).clone();
            verbs[verb] = keys;
        }
        json_schema!({"type": ["object", "array", "null"], "properties": verbs, "additionalProperties": false, "maxProperties": 1})
    }
}

pub fn scenario() -> Value {
    let mut schema = schema_for!(Header).to_value();
    allow_variables(&mut schema);
    schema["$defs"]["Variable"] = json!({"type": "string", "pattern": "^\\$"});
    schema
}

/// Lets `$name` stand wherever a value may.
fn allow_variables(schema: &mut Value) {
    for (keyword, part) in schema.as_object_mut().into_iter().flatten() {
        match (keyword.as_str(), part) {
            ("properties", Value::Object(parts)) => parts.values_mut().for_each(or_variable),
            ("$defs", Value::Object(parts)) => parts.values_mut().for_each(allow_variables),
            ("items" | "additionalProperties", part) => or_variable(part),
            _ => {}
        }
    }
}

fn or_variable(part: &mut Value) {
    allow_variables(part);
    if part.is_object() {
        let description = remove(part, "description");
        *part = json!({"anyOf": [part.take(), {"$ref": "#/$defs/Variable"}]});
        if let Some(text) = description {
            part["description"] = text;
        }
    }
}

fn remove(schema: &mut Value, keyword: &str) -> Option<Value> {
    schema.as_object_mut()?.remove(keyword)
}
