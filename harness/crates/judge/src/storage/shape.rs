//! The form of all that a history stored: keys, attributes and their types, index keys, TTLs and the table.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use serde_json::Value;

use crate::names::Names;
use base::text;
use domain::history::{Change, History};
use domain::table::{Attribute, Item};

/// The settings that decide what can be stored and found. Backups, tags and the like are the operator's.
const TABLE_SETTINGS: [&str; 4] = [
    "KeySchema",
    "BillingMode",
    "TimeToLiveSpecification",
    "StreamSpecification",
];

/// By item, such as `{namespace default}/ENTITY#alice / #META`.
pub type Shape = BTreeMap<String, Parts>;
type Parts = BTreeMap<Part, Forms>;
/// Every form that a part had when a call ended.
pub type Forms = BTreeSet<String>;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Whole,
    /// With its path, if it is inside a map or a list.
    Attribute(String),
    IndexKey(String),
    Lifetime,
    Setting(String),
}

impl Part {
    /// The map or list that holds it, if it is inside one.
    pub fn container(&self) -> Option<Self> {
        let Self::Attribute(path) = self else {
            return None;
        };
        let outer = path.strip_suffix("[]");
        let outer = outer.or_else(|| Some(path.rsplit_once('.')?.0))?;
        Some(Self::Attribute(outer.to_owned()))
    }
}

impl Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Whole => write!(out, "the item"),
            Self::Attribute(name) => write!(out, "the attribute {name} of"),
            Self::IndexKey(name) => write!(out, "the index key {name} of"),
            Self::Lifetime => write!(out, "the TTL of"),
            Self::Setting(name) => write!(out, "{name} of"),
        }
    }
}

struct Reader<'a> {
    drawn: Names,
    keys: Vec<&'a str>,
    ttl: &'a str,
}

pub fn of(history: &History) -> Shape {
    let table = &history.table_definition;
    let definitions = table["AttributeDefinitions"]
        .as_array()
        .into_iter()
        .flatten();
    let reader = Reader {
        drawn: Names::drawn_in(history),
        keys: definitions
            .filter_map(|definition| definition["AttributeName"].as_str())
            .collect(),
        ttl: table["TimeToLiveSpecification"]["AttributeName"]
            .as_str()
            .unwrap_or_default(),
    };
    let mut shape = Shape::from([("the table".to_owned(), of_table(table))]);
    for (id, operation) in history.operations.iter().enumerate() {
        // The order of one call's writes is the build's own affair.
        for Change { key, before, after } in history.net_changes(id) {
            let Some(item) = after.as_deref() else {
                continue;
            };
            let name = format!("{} / {}", reader.key(&key.pk), reader.key(&key.sk));
            let parts = shape.entry(name).or_default();
            reader.read(item, parts);
            let expiry = item.integer(reader.ttl);
            if before
                .as_ref()
                .is_none_or(|before| before.integer(reader.ttl) != expiry)
            {
                let lifetime = expiry.map(|seconds| {
                    format!("{} s", seconds.saturating_sub(operation.ended_ms / 1000))
                });
                note(parts, Part::Lifetime, lifetime.unwrap_or("none".to_owned()));
            }
        }
    }
    shape
}

impl Reader<'_> {
    fn key(&self, key: &str) -> String {
        self.drawn.generalise(&with_any_later_shard(key))
    }

    fn read(&self, item: &Item, parts: &mut Parts) {
        parts.entry(Part::Whole).or_default();
        for (name, value) in &item.0 {
            match value {
                _ if ["PK", "SK"].contains(&name.as_str()) => {}
                Attribute::S(key) if self.keys.contains(&name.as_str()) => {
                    note(parts, Part::IndexKey(name.clone()), self.key(key));
                }
                _ => note_type(parts, name.clone(), value),
            }
        }
    }
}

/// Shards after the first are drawn at random, and so are taken for one. A shard's number ends a
/// bucket's key: any other number is a name.
fn with_any_later_shard(key: &str) -> String {
    let kind = key.split('#').next().unwrap_or_default();
    match key.rsplit_once('#') {
        Some((bucket, shard))
            if kind.ends_with("BUCKET") && shard.parse::<u32>().is_ok_and(|shard| shard > 0) =>
        {
            format!("{bucket}#{{shard}}")
        }
        _ => key.to_owned(),
    }
}

fn note_type(parts: &mut Parts, path: String, value: &Attribute) {
    let kind = match value {
        Attribute::S(_) => "S",
        Attribute::N(_) => "N",
        Attribute::B(_) => "B",
        Attribute::Bool(_) => "BOOL",
        Attribute::Null(_) => "NULL",
        Attribute::Strings(_) => "SS",
        Attribute::Numbers(_) => "NS",
        Attribute::Binaries(_) => "BS",
        Attribute::M(fields) => {
            for (name, field) in fields {
                note_type(parts, format!("{path}.{name}"), field);
            }
            "M"
        }
        Attribute::L(items) => {
            for item in items {
                note_type(parts, format!("{path}[]"), item);
            }
            "L"
        }
    };
    note(parts, Part::Attribute(path), kind.to_owned());
}

fn of_table(table: &Value) -> Parts {
    let mut parts = Parts::from([(Part::Whole, Forms::new())]);
    for name in TABLE_SETTINGS
        .into_iter()
        .filter(|name| !table[name].is_null())
    {
        note(
            &mut parts,
            Part::Setting(name.to_owned()),
            text::inline(&table[name]),
        );
    }
    for (list, noun, name) in [
        ("GlobalSecondaryIndexes", "global index", "IndexName"),
        ("LocalSecondaryIndexes", "local index", "IndexName"),
        ("AttributeDefinitions", "key attribute", "AttributeName"),
    ] {
        for entry in table[list].as_array().into_iter().flatten() {
            let part = Part::Setting(format!(
                "the {noun} {}",
                entry[name].as_str().unwrap_or_default()
            ));
            let facts = ["KeySchema", "Projection", "AttributeType"].into_iter();
            note(
                &mut parts,
                part,
                text::join(
                    facts.filter_map(|key| entry.get(key)).map(text::inline),
                    " ",
                ),
            );
        }
    }
    parts
}

fn note(parts: &mut Parts, part: Part, form: String) {
    parts.entry(part).or_default().insert(form);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_number_that_ends_a_buckets_key_is_a_shard() {
        for (key, general) in [
            ("ns/BUCKET#7#8#9", "ns/BUCKET#7#8#{shard}"),
            ("BUCKET#7#300", "BUCKET#7#{shard}"),
        ] {
            assert_eq!(with_any_later_shard(key), general);
        }
        for key in ["ns/BUCKET#7#8#0", "ns/ENTITY#7", "#CONFIG#8", "#OP#9"] {
            assert_eq!(with_any_later_shard(key), key);
        }
    }
}
