//! `seed`, `delete_bucket`, `show`, `load_fixture` and `load`: raw items, which the harness itself handles.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::observation::Nothing;
use super::{Doubt, Mistake, Performer, StepKind};
use crate::table::{Item, Key, Level, Namespace, fixture};
use base::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    Config,
    Bucket,
    Entity,
    Version,
}

/// The keys that name an item.
pub struct Address<'a> {
    pub item: ItemKind,
    pub entity: Option<&'a str>,
    pub resource: Option<&'a str>,
    pub shard: u32,
}

impl Address<'_> {
    fn validate(&self) -> Result<(), Mistake> {
        let names_too_little = match self.item {
            ItemKind::Bucket => self.entity.is_none() || self.resource.is_none(),
            ItemKind::Entity => self.entity.is_none(),
            ItemKind::Config | ItemKind::Version => false,
        };
        Mistake::new("this names no item", "add `entity` or `resource`").when(names_too_little)
    }

    fn doubts(&self) -> Vec<Option<Doubt>> {
        let has_no_resource = matches!(self.item, ItemKind::Entity | ItemKind::Version);
        let reason = "it is no part of this item's key";
        vec![
            Doubt::idle("entity", reason).when(self.item == ItemKind::Version),
            Doubt::idle("resource", reason).when(has_no_resource),
            Doubt::idle("shard", reason).when(self.item != ItemKind::Bucket),
        ]
    }

    pub fn key(&self, namespace: Namespace) -> Key {
        let entity = self.entity.unwrap_or_default();
        let resource = self.resource.unwrap_or_default();
        match self.item {
            ItemKind::Config => Key::config(namespace.id, &Level::new(self.entity, self.resource)),
            ItemKind::Bucket => Key::bucket(namespace.id, entity, resource, self.shard),
            ItemKind::Entity => Key::entity(namespace.id, entity),
            ItemKind::Version => Key::version_record(),
        }
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Seed {
    pub item: ItemKind,
    pub entity: Option<String>,
    pub resource: Option<String>,
    #[serde(default)]
    pub shard: u32,
    /// Attributes to remove first. `*` stands for any text.
    #[serde(default)]
    pub remove: Vec<String>,
    /// Attributes to store, as plain values.
    #[serde(default)]
    pub set: Map<String, Value>,
}

impl Seed {
    pub fn address(&self) -> Address<'_> {
        Address {
            item: self.item,
            entity: self.entity.as_deref(),
            resource: self.resource.as_deref(),
            shard: self.shard,
        }
    }
}

impl StepKind for Seed {
    type Observation = Nothing;

    const PERFORMER: Performer = Performer::Harness;

    fn validate(&self) -> Result<(), Mistake> {
        self.address().validate()
    }

    fn doubts(&self) -> Vec<Option<Doubt>> {
        let is_empty = self.remove.is_empty() && self.set.is_empty();
        let mut doubts = self.address().doubts();
        doubts.push(
            Doubt::of_step("this step edits no attribute", "add `set` or `remove`").when(is_empty),
        );
        doubts
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DeleteBucket {
    pub entity: String,
    pub resource: String,
}

impl StepKind for DeleteBucket {
    type Observation = Nothing;

    const PERFORMER: Performer = Performer::Harness;
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Show {
    pub item: ItemKind,
    pub entity: Option<String>,
    pub resource: Option<String>,
    #[serde(default)]
    pub shard: u32,
    /// Attributes to see, besides those in `expect`. A name with `*` gives the names that fit it.
    #[serde(default)]
    pub attributes: Vec<String>,
}

impl Show {
    pub fn address(&self) -> Address<'_> {
        Address {
            item: self.item,
            entity: self.entity.as_deref(),
            resource: self.resource.as_deref(),
            shard: self.shard,
        }
    }
}

impl StepKind for Show {
    /// Each attribute that was asked for.
    type Observation = BTreeMap<String, Value>;

    const PERFORMER: Performer = Performer::Harness;

    fn validate(&self) -> Result<(), Mistake> {
        self.address().validate()
    }

    fn doubts(&self) -> Vec<Option<Doubt>> {
        let asks_for = |name| self.attributes.iter().any(|own| own == name);
        let is_of_shards = asks_for("shards") || asks_for("tokens");
        let names_a_bucket = self.entity.is_some() && self.resource.is_some();
        let mut doubts = self.address().doubts();
        doubts.extend([
            Doubt::of_step(
                "this step looks at no attribute",
                "add `expect` or `attributes`",
            )
            .when(self.attributes.is_empty()),
            Doubt::of_step(
                "only a bucket has `shards` and `tokens`",
                "add `entity` and `resource`",
            )
            .when(is_of_shards && !names_a_bucket),
        ]);
        doubts
    }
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

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LoadFixture {
    /// A folder of `fixtures/`, such as `v0_14`.
    pub from: String,
}

impl StepKind for LoadFixture {
    type Observation = Nothing;

    const PERFORMER: Performer = Performer::Harness;

    fn validate(&self) -> Result<(), Mistake> {
        match fixture::items(&self.from) {
            Ok(_) => Ok(()),
            Err(error) => Err(Mistake::new(error.message, error.hint.unwrap_or_default())),
        }
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Load {
    /// In DynamoDB's JSON, as `aws dynamodb scan` prints them.
    #[schemars(with = "Vec<Map<String, Value>>")]
    pub items: Vec<Value>,
}

impl Load {
    /// Those that are well formed: all, once the step has been validated.
    pub fn items(&self) -> impl Iterator<Item = Item> {
        let items = self.items.iter();
        items.filter_map(|item| Item::deserialize(item).ok())
    }
}

impl StepKind for Load {
    type Observation = Nothing;

    const PERFORMER: Performer = Performer::Harness;

    fn validate(&self) -> Result<(), Mistake> {
        let hint = "write each item once, as in { PK: { S: ... }, SK: { S: ... } }";
        let mut keys = BTreeSet::new();
        for (item, number) in self.items.iter().zip(1..) {
            let flaw = match Item::deserialize(item).map(|item| item.key()) {
                Err(cause) => format!("is not in DynamoDB's JSON: {cause}"),
                Ok(None) => "has no PK and SK strings".to_owned(),
                Ok(Some(key)) if keys.insert(key.clone()) => continue,
                Ok(Some(_)) => "has the key of an earlier one".to_owned(),
            };
            return Err(Mistake::new(format!("item {number} {flaw}"), hint));
        }
        Mistake::new("this loads no item", hint).when(keys.is_empty())
    }
}
