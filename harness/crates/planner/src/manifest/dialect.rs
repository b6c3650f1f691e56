//! zae-limiter reads YAML 1.1, in which `yes` is a boolean and `1_000` a number.

use std::sync::Arc;

use serde_json::Value;

use base::error::Result;
use base::source::{Mark, Source};
use base::yaml::{Entry, Node, Shape};

const FLAGS: [&str; 3] = ["cascade", "disabled", "soft"];
const NUMBERS: [&str; 6] = [
    "capacity",
    "burst",
    "refill_amount",
    "refill_period",
    "refill_period_seconds",
    "reset_after_seconds",
];
/// zae-limiter fails on one of these that has no value.
const NEVER_EMPTY: [&str; 9] = [
    "system",
    "resources",
    "entities",
    "limits",
    "capacity",
    "burst",
    "refill_amount",
    "refill_period",
    "soft",
];

/// The value of `key` as zae-limiter reads it.
pub fn read(key: &str, node: &Node, source: &Source) -> Value {
    match &node.shape {
        Shape::Map(entries) => (entries.iter())
            .map(|entry| (entry.key.clone(), read(&entry.key, &entry.value, source)))
            .collect(),
        Shape::List(items) => items.iter().map(|own| read(key, own, source)).collect(),
        Shape::Scalar(Value::String(text)) => {
            let as_flag = flag(text).filter(|_| FLAGS.contains(&key));
            let as_number = text.replace('_', "").parse::<u64>().ok();
            let as_number = as_number.filter(|_| NUMBERS.contains(&key));
            let other = as_flag.map(Value::from).or(as_number.map(Value::from));
            (other.filter(|_| !is_quoted(node.at, source))).unwrap_or_else(|| text.as_str().into())
        }
        Shape::Scalar(value) => value.clone(),
    }
}

/// Refuses a key that zae-limiter would take for another, or fail on.
pub fn check_keys(node: &Node, source: &Arc<Source>) -> Result<()> {
    for Entry { key, at, value } in node.entries() {
        let is_digits = key.chars().all(|c| c.is_ascii_digit() || c == '_');
        let is_respelt = is_digits && key.len() > 1 && (key.starts_with('0') || key.contains('_'));
        if (is_respelt || flag(key).is_some()) && !is_quoted(*at, source) {
            let message = format!("zae-limiter would not read `{key}` as that name");
            return Err(source.error(*at, message).hint("put it in quotes"));
        }
        if value.is_null() && NEVER_EMPTY.contains(&key.as_str()) {
            let message = format!("`{key}` has no value, on which zae-limiter fails");
            return Err(source.error(*at, message).hint("give it one, or remove it"));
        }
        check_keys(value, source)?;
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
