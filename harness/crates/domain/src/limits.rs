//! Limits by name, as a scenario gives them.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::table::limit::WrittenLimit;

pub type Limits = BTreeMap<String, WrittenLimit>;

/// The arguments of a call, and those that its step passes on.
pub fn with(mut arguments: Value, further: &Map<String, Value>) -> Value {
    for (keyword, value) in further {
        arguments[keyword] = value.clone();
    }
    arguments
}

pub fn arguments(limits: &Limits) -> Value {
    let named = limits.iter();
    (named.map(|(name, limit)| (name, limit.arguments()))).collect()
}
