//! Items in DynamoDB's JSON form.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Key;

/// The attribute that says when an item expires.
pub const TTL: &str = "ttl";

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Attribute {
    S(String),
    N(String),
    B(String),
    #[serde(rename = "BOOL")]
    Bool(bool),
    #[serde(rename = "NULL")]
    Null(bool),
    M(BTreeMap<String, Attribute>),
    L(Vec<Attribute>),
    #[serde(rename = "SS")]
    Strings(Vec<String>),
    #[serde(rename = "NS")]
    Numbers(Vec<String>),
    #[serde(rename = "BS")]
    Binaries(Vec<String>),
}

impl Attribute {
    pub fn from_plain(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null(true),
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Number(number) => Self::N(number.to_string()),
            Value::String(text) => Self::S(text.clone()),
            Value::Array(items) => Self::L(items.iter().map(Self::from_plain).collect()),
            Value::Object(fields) => {
                let field = |(name, value): (&String, _)| (name.clone(), Self::from_plain(value));
                Self::M(fields.iter().map(field).collect())
            }
        }
    }

    /// The value without its type tag.
    pub fn to_plain(&self) -> Value {
        match self {
            Self::S(text) | Self::B(text) => text.as_str().into(),
            Self::N(digits) => digits
                .parse()
                .map_or_else(|_| digits.as_str().into(), Value::Number),
            Self::Bool(flag) => (*flag).into(),
            Self::Null(_) => Value::Null,
            Self::M(fields) => fields
                .iter()
                .map(|(k, v)| (k.clone(), v.to_plain()))
                .collect(),
            Self::L(items) => items.iter().map(Self::to_plain).collect(),
            Self::Strings(set) | Self::Numbers(set) | Self::Binaries(set) => set.clone().into(),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Item(pub BTreeMap<String, Attribute>);

impl Item {
    pub fn with_key(key: &Key) -> Self {
        let parts = [("PK", &key.pk), ("SK", &key.sk)];
        Self(
            parts
                .map(|(name, part)| (name.to_owned(), Attribute::S(part.clone())))
                .into(),
        )
    }

    pub fn key(&self) -> Option<Key> {
        Some(Key {
            pk: self.text("PK")?.to_owned(),
            sk: self.text("SK")?.to_owned(),
        })
    }

    pub fn set(&mut self, name: impl Into<String>, value: Attribute) {
        self.0.insert(name.into(), value);
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        match self.0.get(name)? {
            Attribute::S(text) => Some(text),
            _ => None,
        }
    }

    /// A number as it is stored, whole or not.
    pub fn digits(&self, name: &str) -> Option<&str> {
        match self.0.get(name)? {
            Attribute::N(digits) => Some(digits),
            _ => None,
        }
    }

    pub fn integer(&self, name: &str) -> Option<i64> {
        self.digits(name)?.parse().ok()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        match self.0.get(name)? {
            Attribute::Bool(flag) => Some(*flag),
            _ => None,
        }
    }

    /// When DynamoDB may delete this item.
    pub fn expires_at_ms(&self) -> Option<i64> {
        self.instant_ms(TTL)
    }

    /// An attribute that holds seconds since 1970.
    pub fn instant_ms(&self, name: &str) -> Option<i64> {
        self.integer(name)
            .map(|seconds| seconds.saturating_mul(1000))
    }
}
