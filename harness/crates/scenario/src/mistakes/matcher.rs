//! Holds a matcher against the JSON Schema of what it will be shown.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Doubts, error, vocabulary};
use base::error::{Error, Result};
use base::source::{Mark, Source};
use base::text;
use base::yaml::{self, Entry, Node, Shape};
use domain::action::Mistake;
use domain::kept;
use domain::version::Version;

pub const OPERATORS: [&str; 7] = [
    "at_most",
    "at_least",
    "contains",
    "lacks",
    "in_any_order",
    "length",
    "release",
];

/// Refuses a matcher that no value can meet, and doubts one that every value meets.
pub fn check(matcher: &Node, schema: &Value, doubts: &mut Doubts) -> Result<()> {
    let source = doubts.source;
    let entries = matcher.entries();
    if kept::name_in(&matcher.to_json()).is_some() {
        return Ok(());
    }
    if let Some(list) = form_of(schema, "array").filter(|_| !matcher.items().is_empty()) {
        return (matcher.items().iter()).try_for_each(|item| check(item, &list["items"], doubts));
    }
    if entries.is_empty() {
        return literal(matcher, schema, source);
    }
    for entry in entries {
        if OPERATORS.contains(&entry.key.as_str()) {
            operator(entry, schema, doubts)?;
        } else {
            check(&entry.value, field(entry, schema, source)?, doubts)?;
        }
    }
    let bound = |word| matcher.get(word)?.to_json().as_f64();
    match (bound("at_least"), bound("at_most")) {
        (Some(least), Some(most)) if least > most => {
            let message = format!("no number is at least {least} and at most {most}");
            Err(source.error(matcher.at, message).hint("swap the two"))
        }
        _ => Ok(()),
    }
}

fn operator(entry: &Entry, schema: &Value, doubts: &mut Doubts) -> Result<()> {
    let (Entry { key, at, value }, source) = (entry, doubts.source);
    let kind = match key.as_str() {
        "at_most" | "at_least" => "number",
        "contains" | "lacks" if is_free_text(schema) => return parts_of_a_text(entry, doubts),
        "contains" | "lacks" | "in_any_order" | "length" => "array",
        _ => "string",
    };
    let Some(form) = form_of(schema, kind) else {
        let message = format!("`{key}` does not apply to {}", describe(schema));
        let hint = "`at_most` and `at_least` are for numbers, `contains` and `lacks` for lists, \
                    and `release` for versions";
        return Err(source.error(*at, message).hint(hint));
    };
    let is_always_met = match kind {
        "number" => {
            let bound: f64 = value.typed(source)?;
            // Where a count must be 0 unless it is expected, `at_least: 0` lifts that.
            key == "at_least"
                && form["minimum"].as_f64().is_some_and(|least| bound <= least)
                && form["type"] == "integer"
                && form["success"].is_null()
        }
        "array" if key == "length" => {
            return check(value, &json!({"type": "integer", "minimum": 0}), doubts);
        }
        "array" if key == "in_any_order" => {
            value.typed::<Vec<Value>>(source)?;
            return check(value, form, doubts);
        }
        "array" => {
            let items = match &value.shape {
                Shape::List(items) => items,
                _ => std::slice::from_ref(value),
            };
            (items.iter()).try_for_each(|item| literal(item, &form["items"], source))?;
            items.iter().all(Node::is_null)
        }
        _ => {
            let version: String = value.typed(source)?;
            let parsed = version.parse::<Version>();
            parsed.map_err(|why| source.error(value.at, why))?;
            false
        }
    };
    let doubt = is_always_met.then(|| {
        let written = text::inline(&value.to_json());
        let message = format!("`{key}: {written}` holds for every value");
        Mistake::new(message, "say what must be seen, or remove it")
    });
    doubts.note("matcher", *at, doubt);
    Ok(())
}

/// Whether it is what a command printed, and no name or version.
fn is_free_text(schema: &Value) -> bool {
    schema["free_text"] == true
}

fn parts_of_a_text(Entry { key, at, value }: &Entry, doubts: &mut Doubts) -> Result<()> {
    let parts = match &value.shape {
        Shape::List(parts) => parts,
        _ => std::slice::from_ref(value),
    };
    for part in parts
        .iter()
        .filter(|part| kept::name_in(&part.to_json()).is_none())
    {
        literal(part, &json!({"type": "string"}), doubts.source)?;
    }
    let doubt = parts.iter().all(|part| part.text() == Some("")).then(|| {
        Mistake::new(
            format!("`{key}` names no text"),
            "say what must be seen, or remove it",
        )
    });
    doubts.note("matcher", *at, doubt);
    Ok(())
}

/// The schema of one key of an observed map.
fn field<'a>(entry: &Entry, schema: &'a Value, source: &Arc<Source>) -> Result<&'a Value> {
    let key = entry.key.as_str();
    let unknown = |hint: String| -> Error {
        let mistake = Mistake::new(format!("unknown key `{key}` in an expectation"), hint);
        error(source, entry.at, mistake)
    };
    let Some(form) = form_of(schema, "object") else {
        return Err(unknown(text::suggest(key, OPERATORS)));
    };
    let schema = match form["properties"].as_object() {
        Some(fields) => (fields.get(key))
            .ok_or_else(|| unknown(text::suggest(key, fields.keys().map(String::as_str))))?,
        None => match vocabulary::near_miss(key, OPERATORS) {
            Some(meant) if is_open(form) => {
                return Err(unknown(format!("did you mean `{meant}`?")));
            }
            _ => &form["additionalProperties"],
        },
    };
    // Any key may be absent.
    Ok(if entry.value.is_null() {
        &Value::Null
    } else {
        schema
    })
}

fn literal(node: &Node, schema: &Value, source: &Arc<Source>) -> Result<()> {
    let value = node.to_json();
    let kind = match &value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    let Some(form) = form_of(schema, kind).filter(|form| is_in_range(&value, form)) else {
        let is_text = form_of(schema, "string").is_some();
        return Err(if kind == "number" && is_text {
            yaml::unquoted_number(source, node)
        } else {
            mismatch(node.at, &value, schema, source)
        });
    };
    let words = words_of(schema);
    if let Some(word) = value.as_str()
        && !words.is_empty()
        && !words.contains(&word)
    {
        let error = source.error(node.at, format!("unknown name `{word}`"));
        return Err(error.hint(text::suggest(word, words)));
    }
    let mut items = node.items().iter();
    items.try_for_each(|item| literal(item, &form["items"], source))
}

fn mismatch(at: Mark, value: &Value, schema: &Value, source: &Arc<Source>) -> Error {
    let message = format!("this is {}, so it is never {value}", describe(schema));
    let hint = "docs/reference/scenario.md lists what each step observes";
    source.error(at, message).hint(hint)
}

fn is_in_range(value: &Value, form: &Value) -> bool {
    value.as_f64().is_none_or(|number| {
        let is_whole = number.fract() == 0.0 || !types_of(form).contains(&"integer");
        is_whole && form["minimum"].as_f64().is_none_or(|least| number >= least)
    })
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

/// Whether it may be any value.
fn is_open(form: &Value) -> bool {
    form["type"].is_null()
}

/// The alternative that describes values of one JSON type.
fn form_of<'a>(schema: &'a Value, kind: &str) -> Option<&'a Value> {
    let is_kind = |own: &&str| *own == kind || *own == "integer" && kind == "number";
    let mut forms = alternatives(schema).into_iter();
    forms.find(|form| is_open(form) || types_of(form).iter().any(is_kind))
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
