//! Limits by name, as a scenario gives them.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::table::limit::WrittenLimit;

pub type Limits = BTreeMap<String, WrittenLimit>;

pub fn arguments(limits: &Limits) -> Value {
    let named = limits.iter();
    (named.map(|(name, limit)| (name, limit.arguments()))).collect()
}
