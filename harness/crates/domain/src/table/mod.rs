//! A typed view of zae-limiter's items. No other module spells an attribute's name.

pub mod bucket;
pub mod change;
pub mod config;
pub mod cron;
pub mod difference;
pub mod entity;
pub mod fixture;
pub mod item;
pub mod key;
pub mod lean;
pub mod limit;
pub mod registry;
pub mod rename;
pub mod schedule;
pub mod version_record;

use std::collections::BTreeMap;
use std::sync::Arc;

use bucket::Bucket;
pub use item::{Attribute, Item};
pub use key::{BucketId, Key, Level, Place};

/// Every item of one table.
#[derive(Debug, Clone, Default)]
pub struct Table(BTreeMap<Key, Arc<Item>>);

impl Table {
    pub fn get(&self, key: &Key) -> Option<&Arc<Item>> {
        self.0.get(key)
    }

    /// Stores or deletes an item, and returns what was there.
    pub fn set(&mut self, key: Key, item: Option<Arc<Item>>) -> Option<Arc<Item>> {
        match item {
            Some(item) => self.0.insert(key, item),
            None => self.0.remove(&key),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Key, &Arc<Item>)> {
        self.0.iter()
    }

    pub fn version_record(&self) -> Option<version_record::VersionRecord> {
        self.get(&Key::version_record())
            .map(|item| version_record::VersionRecord::read(item))
    }

    /// The namespace that clients use unless told otherwise. Empty until one is registered.
    pub fn default_namespace(&self) -> Namespace<'_> {
        self.namespace_named("default")
    }

    /// Empty unless it is registered.
    pub fn namespace_named(&self, name: &str) -> Namespace<'_> {
        let id = self
            .get(&Key::namespace_named(name))
            .and_then(|item| entity::namespace_id(item));
        self.namespace(id.unwrap_or_default())
    }

    pub fn namespace<'a>(&'a self, id: &'a str) -> Namespace<'a> {
        Namespace { table: self, id }
    }
}

/// One tenant's part of a table.
#[derive(Debug, Clone, Copy)]
pub struct Namespace<'a> {
    table: &'a Table,
    pub id: &'a str,
}

impl<'a> Namespace<'a> {
    pub fn item(self, key: &Key) -> Option<&'a Item> {
        self.table.get(key).map(Arc::as_ref)
    }

    pub fn config(self, level: &Level) -> Option<&'a Item> {
        self.item(&Key::config(self.id, level))
    }

    pub fn entity(self, entity: &str) -> entity::Entity<'a> {
        self.item(&Key::entity(self.id, entity))
            .map(entity::Entity::read)
            .unwrap_or_default()
    }

    /// The shards of one bucket that exist as items.
    pub fn shards(
        self,
        entity: &str,
        resource: &str,
    ) -> impl Iterator<Item = (&'a Key, Bucket<'a>)> + use<'a> {
        let prefix = key::bucket_prefix(self.id, entity, resource);
        let from = Key {
            pk: prefix.clone(),
            sk: String::new(),
        };
        let shards = self
            .table
            .0
            .range(from..)
            .take_while(move |(key, _)| key.pk.starts_with(&prefix));
        shards.map(|(key, item)| (key, Bucket(item)))
    }

    /// A limit's stored balance over all shards, in thousandths of a token.
    pub fn tokens(self, entity: &str, resource: &str, limit: &str) -> i64 {
        let balances = self
            .shards(entity, resource)
            .filter_map(|(_, shard)| shard.balance(limit));
        balances.fold(0, |total, balance| total.saturating_add(balance.tokens))
    }

    pub fn shard_count(self, entity: &str, resource: &str) -> i64 {
        self.shards(entity, resource)
            .map(|(_, shard)| shard.shard_count())
            .max()
            .unwrap_or(1)
    }
}
