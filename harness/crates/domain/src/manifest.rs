//! The shape of a zae-limiter manifest: its levels, and the keys that each part has.

use std::sync::LazyLock;

use schemars::schema_for;
use serde_json::Value;

use crate::table::Level;
use crate::table::limit::{BURST, FIELDS, FieldType, ScheduleEntry};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Manifest,
    System,
    Entity,
    /// Of a resource, or of an entity for a resource.
    Level,
    Limit,
    /// A map from names that the writer chooses.
    Each(&'static Part),
    Field(FieldType),
    /// A flag that null leaves to the next level.
    Policy,
    Word(&'static [&'static str]),
    Other,
}

impl Part {
    /// Those that zae-limiter reads here. It passes over any other without a word.
    pub fn keys(self) -> Vec<(&'static str, Self)> {
        let limits = ("limits", Self::Each(&Self::Limit));
        let resources = ("resources", Self::Each(&Self::Level));
        match self {
            Self::Manifest => vec![
                ("namespace", Self::Other),
                ("system", Self::System),
                resources,
                ("entities", Self::Each(&Self::Entity)),
            ],
            Self::System => vec![limits, ("on_unavailable", Self::Word(&["allow", "block"]))],
            Self::Entity => vec![resources],
            Self::Level => vec![
                limits,
                ("cascade", Self::Policy),
                ("disabled", Self::Policy),
            ],
            Self::Limit => (FIELDS.iter().map(|known| (known.key, known.holds)))
                .chain([(BURST, FieldType::Count)])
                .map(|(key, holds)| (key, Self::Field(holds)))
                .collect(),
            // Those of each entry.
            Self::Field(FieldType::Schedule) => entry_keys().collect(),
            _ => Vec::new(),
        }
    }

    /// What it has under a key, if that is read.
    pub fn child(self, key: &str) -> Option<Self> {
        match self {
            Self::Each(inner) => Some(*inner),
            _ => Some(self.keys().into_iter().find(|(known, _)| *known == key)?.1),
        }
    }

    pub fn is_map(self) -> bool {
        use Part::{Field, Other, Policy, Word};
        !matches!(self, Field(_) | Policy | Word(_) | Other)
    }

    pub fn is_count(self) -> bool {
        matches!(
            self,
            Self::Field(FieldType::Count | FieldType::OptionalCount)
        )
    }
}

fn entry_keys() -> impl Iterator<Item = (&'static str, Part)> {
    static SCHEMA: LazyLock<Value> = LazyLock::new(|| schema_for!(ScheduleEntry).to_value());
    members(&SCHEMA["properties"]).map(|(key, schema)| match schema["type"][0] == "integer" {
        true => (key, Part::Field(FieldType::OptionalCount)),
        false => (key, Part::Other),
    })
}

fn members(map: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let members = map.as_object().into_iter().flatten();
    members.map(|(name, value)| (name.as_str(), value))
}

/// Each level that a manifest has, with what it says of it.
pub fn levels(manifest: &Value) -> Vec<(Level, &Value)> {
    let mut levels = Vec::from_iter(manifest.get("system").map(|said| (Level::System, said)));
    let entities = members(&manifest["entities"]).map(|(entity, owner)| (Some(entity), owner));
    for (entity, owner) in [(None, manifest)].into_iter().chain(entities) {
        let resources = members(&owner["resources"]);
        levels.extend(resources.map(|(name, said)| (Level::new(entity, Some(name)), said)));
    }
    levels
}

/// The keys that lead to a level.
pub fn path(level: &Level) -> Vec<&str> {
    match level {
        Level::System => vec!["system"],
        Level::Resource(resource) => vec!["resources", resource],
        Level::Entity { entity, resource } => vec!["entities", entity, "resources", resource],
    }
}
