//! Holds a matcher against the JSON Schema of what it will be shown.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Doubts, Mistake};
use base::error::Result;
use base::source::Source;
use base::text;
use base::yaml::{Entry, Node, Shape};
use domain::kept;

pub const OPERATORS: [&str; 7] = [
    "at_most",
    "at_least",
    "contains",
    "lacks",
    "in_any_order",
    "length",
    "release",
];

/// Refuses a key or a word that is never seen, since its absence would always hold.
/// Doubts an operator that every value meets.
pub fn check(
    matcher: &Node,
    schema: &Value,
    source: &Arc<Source>,
    doubts: &mut Doubts,
) -> Result<()> {
    if kept::name_in(&matcher.to_json()).is_some() {
        return Ok(());
    }
    if matcher.entries().is_empty() {
        let form = literal(matcher, schema, source)?;
        let mut items = matcher.items().iter();
        return items.try_for_each(|item| check(item, &form["items"], source, doubts));
    }
    for entry @ Entry { key, at, value } in matcher.entries() {
        if OPERATORS.contains(&key.as_str()) {
            let doubt = is_always_met(entry, schema, source, doubts)?.then(|| {
                let written = text::inline(&value.to_json());
                let message = format!("`{key}: {written}` holds for every value");
                Mistake::new(message, "say what must be seen, or remove it")
            });
            doubts.note("matcher", *at, doubt);
            continue;
        }
        let field = field(key, schema).map_err(|hint| {
            Mistake::new(format!("unknown key `{key}` in an expectation"), hint).at(*at, source)
        })?;
        // Any key may be absent.
        if !value.is_null() {
            check(value, field, source, doubts)?;
        }
    }
    Ok(())
}

/// Also checks the operator's argument.
fn is_always_met(
    Entry { key, at, value }: &Entry,
    schema: &Value,
    source: &Arc<Source>,
    doubts: &mut Doubts,
) -> Result<bool> {
    let form = |kind| {
        let message = || format!("`{key}` does not apply to {}", describe(schema));
        let hint = "`at_most` and `at_least` are for numbers, and `contains` and `lacks` for lists";
        form_of(schema, kind).ok_or_else(|| source.error(*at, message()).hint(hint))
    };
    let parts = match &value.shape {
        Shape::List(parts) => parts,
        _ => std::slice::from_ref(value),
    };
    let mut each = |schema: &Value| {
        parts
            .iter()
            .try_for_each(|part| check(part, schema, source, doubts))
    };
    Ok(match key.as_str() {
        "at_least" | "at_most" => {
            let (form, bound) = (form("number")?, value.typed::<f64>(source)?);
            let is_least = form["minimum"].as_f64().is_some_and(|least| bound <= least);
            // Where a count must be 0 unless it is expected, `at_least: 0` lifts that.
            key == "at_least" && is_least && form["type"] == "integer" && form["success"].is_null()
        }
        // What a command printed, and no name or version.
        "contains" | "lacks" if schema["free_text"] == true => {
            each(&json!({"type": "string"}))?;
            parts.iter().all(|part| part.text() == Some(""))
        }
        "contains" | "lacks" => {
            let items = &form("array")?["items"];
            // These are compared whole, so a map among them holds no matcher.
            parts
                .iter()
                .try_for_each(|part| literal(part, items, source).map(drop))?;
            parts.iter().all(Node::is_null)
        }
        "in_any_order" => each(&form("array")?["items"]).map(|()| false)?,
        "length" => each(&json!({"type": "integer", "minimum": 0})).map(|()| false)?,
        _ => false,
    })
}

/// The schema of one key of an observed map, or else a hint.
fn field<'a>(key: &str, schema: &'a Value) -> Result<&'a Value, String> {
    let form = form_of(schema, "object").ok_or_else(|| text::suggest(key, OPERATORS))?;
    match form["properties"].as_object() {
        Some(fields) => (fields.get(key)).ok_or_else(|| text::suggest(key, fields.keys().cloned())),
        None => Ok(&form["additionalProperties"]),
    }
}

/// The form of the schema that the value has.
fn literal<'a>(node: &Node, schema: &'a Value, source: &Arc<Source>) -> Result<&'a Value> {
    let value = node.to_json();
    let kind = match &value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    let words = words_of(schema);
    let mistake = match (form_of(schema, kind), value.as_str()) {
        (Some(_), Some(word)) if !words.is_empty() && !words.contains(&word) => {
            Mistake::new(format!("unknown name `{word}`"), text::suggest(word, words))
        }
        (Some(form), _) => return Ok(form),
        (None, _) if value.is_number() && form_of(schema, "string").is_some() => {
            return Err(base::yaml::unquoted_number(source, node));
        }
        (None, _) => {
            let message = format!("this is {}, so it is never {value}", describe(schema));
            Mistake::new(
                message,
                "docs/reference/scenario.md lists what each step observes",
            )
        }
    };
    Err(mistake.at(node.at, source))
}

/// The JSON Schema of what `show` sees under a name.
pub fn schema_of_shown(name: &str) -> Value {
    match name {
        "exists" => json!({"type": "boolean"}),
        "ttl_seconds" => json!({"type": ["integer", "null"]}),
        "shards" => json!({"type": "integer", "minimum": 0}),
        "tokens" => json!({"type": "object", "additionalProperties": {"type": "integer"}}),
        _ if name.contains('*') => json!({"type": "array", "items": {"type": "string"}}),
        _ => json!({}),
    }
}

fn alternatives(schema: &Value) -> Vec<&Value> {
    match schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        Some(parts) => parts.iter().flat_map(alternatives).collect(),
        None => vec![schema],
    }
}

fn types_of(form: &Value) -> Vec<&str> {
    let listed = form["type"].as_array().into_iter().flatten();
    (listed.chain([&form["type"]]).filter_map(Value::as_str)).collect()
}

/// The alternative that describes values of one JSON type. One without a type describes all.
fn form_of<'a>(schema: &'a Value, kind: &str) -> Option<&'a Value> {
    let is_kind = |name: &&str| *name == kind || *name == "integer" && kind == "number";
    let mut forms = alternatives(schema).into_iter();
    forms.find(|form| form["type"].is_null() || types_of(form).iter().any(is_kind))
}

/// Empty if it may be any text.
fn words_of(schema: &Value) -> Vec<&str> {
    let words = alternatives(schema).into_iter().flat_map(|form| {
        let listed = form["enum"].as_array().into_iter().flatten();
        listed.chain([&form["const"]])
    });
    words.filter_map(Value::as_str).collect()
}

fn describe(schema: &Value) -> &'static str {
    let kinds = [
        ("array", "a list"),
        ("object", "a map"),
        ("number", "a number"),
        ("boolean", "true or false"),
    ];
    let found = kinds
        .iter()
        .find(|(kind, _)| form_of(schema, kind).is_some());
    found.map_or("text", |(_, words)| words)
}
