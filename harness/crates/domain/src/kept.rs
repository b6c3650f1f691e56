//! Values that one step keeps for later steps.

use std::collections::BTreeMap;

use serde_json::Value;

/// By name.
pub type Kept = BTreeMap<String, Value>;

/// The name in `{ kept: NAME }`.
pub fn name_in(value: &Value) -> Option<&str> {
    let map = value.as_object().filter(|map| map.len() == 1)?;
    map.get("kept")?.as_str()
}

/// With each `{ kept: NAME }` replaced. What a failed step could not keep is null.
pub fn filled(value: &Value, kept: &Kept) -> Value {
    match value {
        _ if let Some(name) = name_in(value) => kept.get(name).cloned().unwrap_or_default(),
        Value::Array(items) => items.iter().map(|item| filled(item, kept)).collect(),
        Value::Object(fields) => (fields.iter())
            .map(|(name, field)| (name.clone(), filled(field, kept)))
            .collect(),
        scalar => scalar.clone(),
    }
}

/// The part at a path such as `value.0.event_id`.
pub fn part<'a>(observed: &'a Value, path: &str) -> Option<&'a Value> {
    observed.pointer(&format!("/{}", path.replace('.', "/")))
}
