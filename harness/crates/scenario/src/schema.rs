//! The JSON Schema of scenario files, for editors.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema, schema_for};
use serde_json::{Value, json};

use crate::Header;
use crate::cast::{Demands, Versions};
use crate::steps::{Common, Concurrently, Repeat};
use crate::variables::Each;
use domain::action::Action;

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
        for variant in Action::json_schema(generator).to_value()["oneOf"]
            .as_array()
            .into_iter()
            .flatten()
        {
            for (verb, reference) in variant["properties"].as_object().into_iter().flatten() {
                let name = reference["$ref"]
                    .as_str()
                    .and_then(|path| path.rsplit('/').next())
                    .unwrap_or_default();
                let mut keys = generator.definitions()[name].clone();
                for (key, schema) in common.as_object().into_iter().flatten() {
                    keys["properties"][key] = schema.clone();
                }
                // `use` may supply any key.
                let required = keys
                    .as_object_mut()
                    .and_then(|keys| keys.remove("required"));
                keys["anyOf"] =
                    json!([{"required": required.unwrap_or(json!([]))}, {"required": ["use"]}]);
                keys["type"] = if verb == "wait" {
                    json!(["object", "string"])
                } else {
                    json!(["object", "null"])
                };
                keys["description"] = variant.get("description").unwrap_or(&json!(verb)).clone();
                verbs[verb] = keys;
            }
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
    let or_variable = |part: &mut Value| {
        allow_variables(part);
        if part.is_object() {
            let description = part
                .as_object_mut()
                .and_then(|fields| fields.remove("description"));
            *part = json!({"anyOf": [part.take(), {"$ref": "#/$defs/Variable"}]});
            description
                .into_iter()
                .for_each(|text| part["description"] = text);
        }
    };
    for (keyword, part) in schema.as_object_mut().into_iter().flatten() {
        match keyword.as_str() {
            "properties" => part
                .as_object_mut()
                .into_iter()
                .flatten()
                .for_each(|(_, property)| or_variable(property)),
            "items" | "additionalProperties" => or_variable(part),
            "$defs" => part
                .as_object_mut()
                .into_iter()
                .flatten()
                .for_each(|(_, definition)| allow_variables(definition)),
            _ => {}
        }
    }
}
