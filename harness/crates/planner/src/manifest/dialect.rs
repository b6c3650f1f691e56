//! zae-limiter reads YAML 1.1, in which `yes` is a boolean and `1_000` a number.

use std::sync::Arc;

use serde_json::Value;

use base::error::Result;
use base::source::{Mark, Source};
use base::yaml::{Entry, Node, Shape};
use domain::manifest::Part;
use domain::table::limit::FieldType;

/// A part of a manifest as zae-limiter reads it.
pub fn read(part: Part, node: &Node, source: &Source) -> Value {
    let of_entry = |Entry { key, value, .. }: &Entry| {
        let inner = part.child(key).unwrap_or(Part::Other);
        (key.clone(), read(inner, value, source))
    };
    match &node.shape {
        Shape::Map(entries) => entries.iter().map(of_entry).collect(),
        Shape::List(items) => items.iter().map(|item| read(part, item, source)).collect(),
        Shape::Scalar(Value::String(text)) => {
            let other = match part {
                Part::Policy | Part::Field(FieldType::Flag) => flag(text).map(Value::from),
                _ if part.is_count() => text.replace('_', "").parse::<u64>().ok().map(Value::from),
                _ => None,
            };
            (other.filter(|_| !is_quoted(node.at, source))).unwrap_or_else(|| text.as_str().into())
        }
        Shape::Scalar(value) => value.clone(),
    }
}

/// Refuses a key that zae-limiter would take for another, or fail on.
pub fn check_keys(part: Part, node: &Node, source: &Arc<Source>) -> Result<()> {
    for Entry { key, at, value } in node.entries() {
        let is_digits = key.chars().all(|c| c.is_ascii_digit() || c == '_');
        let is_respelt = is_digits && key.len() > 1 && (key.starts_with('0') || key.contains('_'));
        if (is_respelt || flag(key).is_some()) && !is_quoted(*at, source) {
            let message = format!("zae-limiter would not read `{key}` as that name");
            return Err(source.error(*at, message).hint("put it in quotes"));
        }
        let inner = part.child(key).unwrap_or(Part::Other);
        let needs_a_value = matches!(
            inner,
            Part::System | Part::Each(_) | Part::Field(FieldType::Count | FieldType::Flag)
        );
        if value.is_null() && needs_a_value {
            let message = format!("`{key}` has no value, on which zae-limiter fails");
            return Err(source.error(*at, message).hint("give it one, or remove it"));
        }
        check_keys(inner, value, source)?;
    }
    Ok(())
}

fn flag(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "yes" | "on" | "true" => Some(true),
        "no" | "off" | "false" => Some(false),
        _ => None,
    }
}

fn is_quoted(at: Mark, source: &Source) -> bool {
    let line = source.text.lines().nth(at.line.saturating_sub(1));
    let first = line.and_then(|line| line.chars().nth(at.column.saturating_sub(1)));
    matches!(first, Some('"' | '\''))
}
