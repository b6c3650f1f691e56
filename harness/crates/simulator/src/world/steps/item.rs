//! `seed`, `delete_bucket`, `show`, `load_fixture` and `load`: raw items, which the harness itself handles.

use serde_json::{Value, json};

use super::Play;
use super::StepRun;
use super::run::Edit;
use base::error::{Error, Result};
use base::text;
use domain::history::Intent;
use domain::steps::item::{DeleteBucket, Load, LoadFixture, Seed, Show};
use domain::steps::observation::Nothing;
use domain::table::bucket::MILLI;
use domain::table::{Attribute, Item, Namespace, fixture};

impl Play for Seed {
    async fn run(&self, run: &StepRun<'_>) -> Result<Nothing> {
        let namespace = run.namespace_id()?;
        let key = (self.address()).key(run.state().database.table.namespace(&namespace));
        let stored = run.state().database.table.get(&key).cloned();
        let mut item = stored.as_deref().cloned().unwrap_or_default();
        for pattern in &self.remove {
            item.0.retain(|name, _| !text::fits_glob(pattern, name));
        }
        for (name, value) in &self.set {
            item.0.insert(name.clone(), Attribute::from_plain(value));
        }
        item.0.extend(Item::with_key(&key).0);
        run.edit(Intent::Seed, vec![(key, Some(item))])?;
        Ok(Nothing {})
    }
}

impl Play for DeleteBucket {
    async fn run(&self, run: &StepRun<'_>) -> Result<Nothing> {
        let namespace = run.namespace_id()?;
        let edits: Vec<Edit> = (run.state().database.table.namespace(&namespace))
            .shards(&self.entity, &self.resource)
            .map(|(key, _)| (key.clone(), None))
            .collect();
        if edits.is_empty() {
            let message = format!("{} has no {} bucket to delete", self.entity, self.resource);
            return Err(Error::bad_input(message));
        }
        run.edit(Intent::Seed, edits)?;
        Ok(Nothing {})
    }
}

impl Play for Show {
    async fn run(&self, run: &StepRun<'_>) -> Result<Self::Observation> {
        let id = run.namespace_id()?;
        let table = &run.state().database.table;
        let namespace = table.namespace(&id);
        let item = table.get(&self.address().key(namespace));
        let entity = self.entity.as_deref().unwrap_or_default();
        let resource = self.resource.as_deref().unwrap_or_default();
        let expires_at_ms = item.and_then(|item| item.expires_at_ms());
        let names = || item.into_iter().flat_map(|item| item.0.keys());
        let look = |name: &str| match name {
            "exists" => item.is_some().into(),
            "ttl_seconds" => json!(expires_at_ms.map(|ms| ms / 1000 - run.now_ms() / 1000)),
            "shards" => namespace.shard_count(entity, resource).into(),
            "tokens" => total_tokens(namespace, entity, resource),
            _ if name.contains('*') => {
                let fitting = names().filter(|own| text::fits_glob(name, own));
                fitting.map(String::as_str).collect()
            }
            _ => item
                .and_then(|item| item.0.get(name))
                .map_or(Value::Null, Attribute::to_plain),
        };
        let asked_for = self.attributes.iter();
        Ok(asked_for.map(|name| (name.clone(), look(name))).collect())
    }
}

impl Play for LoadFixture {
    async fn run(&self, run: &StepRun<'_>) -> Result<Nothing> {
        replace_items(run, fixture::items(&self.from)?)
    }
}

impl Play for Load {
    async fn run(&self, run: &StepRun<'_>) -> Result<Nothing> {
        replace_items(run, self.items().collect())
    }
}

/// Each limit's stored balance over all shards, in whole tokens.
fn total_tokens(namespace: Namespace, entity: &str, resource: &str) -> Value {
    namespace
        .shards(entity, resource)
        .flat_map(|(_, shard)| shard.limits())
        .map(|limit| (limit, namespace.tokens(entity, resource, limit) / MILLI))
        .collect()
}

fn replace_items(run: &StepRun, items: Vec<Item>) -> Result<Nothing> {
    let mut edits: Vec<Edit> = (run.state().database.table.iter())
        .map(|(key, _)| (key.clone(), None))
        .collect();
    let items = items.into_iter();
    edits.extend(items.filter_map(|item| Some((item.key()?, Some(item)))));
    run.edit(Intent::Seed, edits)?;
    Ok(Nothing {})
}
