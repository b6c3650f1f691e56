//! Gathers the items that one bucket depends on, and those that every scenario needs.

use std::collections::{BTreeMap, BTreeSet};

use super::Batch;
use super::aliases::Aliases;
use crate::change::{Change, Edit, UNREGISTERED};
use crate::manifest::{Declared, Manifest};
use crate::shape::Address;
use crate::traffic::Target;
use base::error::Result;
use domain::table::{Item, Key, Level, registry, rename};
use inspector::Survey;

/// Deeper ancestors take no part in an acquire.
const ANCESTORS: usize = 3;

pub struct Drawer<'a> {
    pub survey: &'a Survey,
    pub change: &'a Change,
    pub aliases: Aliases,
    /// The levels that a sampled bucket walks, by namespace.
    pub walked: BTreeMap<String, BTreeSet<Level>>,
}

impl Drawer<'_> {
    /// A batch of one bucket.
    pub fn draw(&mut self, shape: usize, address: &Address, is_idle: bool) -> Result<Batch> {
        let Address {
            namespace_id: id,
            entity,
            resource,
        } = address;
        let survey = self.survey;
        let parent_of = |child: &&str| survey.entity(id, child)?.parent.as_deref();
        let line = std::iter::successors(Some(entity.as_str()), parent_of);
        let line: Vec<&str> = line.take(1 + ANCESTORS).collect();
        let mut batch = Batch::default();
        self.add_namespace(id, &mut batch.items)?;
        for owner in &line {
            let levels = Level::walk(owner, resource);
            let shards = survey.bucket(id, owner, resource).iter();
            let keys = (shards.map(|(pk, _)| Key::of_shard(pk)))
                .chain(levels.iter().map(|level| Key::config(id, level)))
                .chain([Key::entity(id, owner)]);
            for key in keys {
                self.add(&key, &mut batch.items)?;
            }
            self.walked.entry(id.clone()).or_default().extend(levels);
        }
        let mut target = Target {
            shape,
            namespace: self.change.namespaces[id].clone(),
            entity: self.aliases.of(entity),
            resource: resource.clone(),
            parent: line.get(1).map(|parent| self.aliases.of(parent)),
            shards: self.shard_count(id, entity, resource),
            parent_shards: line
                .get(1)
                .map_or(1, |own| self.shard_count(id, own, resource)),
            is_idle,
            passes_limits: false,
            before: self.demand(address, line.get(1).copied(), None)?,
            after: self.demand(address, line.get(1).copied(), self.change.edit_of(id))?,
        };
        if let Some(limits) = self.overrides(address, &target.before.limits)? {
            target.passes_limits = true;
            (target.before.limits, target.after.limits) = (limits.clone(), limits);
        }
        batch.targets.push(target);
        Ok(batch)
    }

    fn shard_count(&self, id: &str, entity: &str, resource: &str) -> i64 {
        let shards = self.survey.bucket(id, entity, resource).iter();
        shards.map(|(_, facts)| facts.count).max().unwrap_or(1)
    }

    fn add(&mut self, key: &Key, items: &mut BTreeMap<Key, Item>) -> Result<()> {
        if let Some(item) = self.survey.original(key)? {
            let item = rename::without_details(item);
            let item = rename::entities(&item, &mut |entity| self.aliases.of(entity));
            items.extend(item.key().map(|key| (key, item)));
        }
        Ok(())
    }

    fn add_namespace(&mut self, id: &str, items: &mut BTreeMap<Key, Item>) -> Result<()> {
        if id == UNREGISTERED {
            return Ok(());
        }
        let name = &self.change.namespaces[id];
        let keys = [Key::namespace_named(name), Key::namespace_with_id(id)];
        let mut keys = keys.into_iter().chain(Key::listings(id));
        keys.try_for_each(|key| self.add(&key, items))
    }

    /// What every batch needs: each command must find what it would find on the whole table.
    pub fn shared_items(&mut self) -> Result<BTreeMap<Key, Item>> {
        let (change, mut items) = (self.change, BTreeMap::new());
        let default = change
            .namespaces
            .iter()
            .find(|(_, name)| *name == "default");
        if let Some((id, _)) = default {
            self.add_namespace(id, &mut items)?;
        }
        for edit in &change.edits {
            let id = &edit.namespace_id;
            self.add_namespace(id, &mut items)?;
            let walked = self.walked.get(id).cloned().unwrap_or_default();
            for level in walked.iter().filter(|level| edit.touches(level)) {
                self.add(&Key::config(id, level), &mut items)?;
            }
            let managed = edit.managed.intersection(&walked);
            let managed = managed.map(|level| self.aliases.of_level(level)).collect();
            let state = self.survey.original(&Key::provisioner_state(id))?;
            let state = state.map(|state| registry::managing(&state, &managed));
            items.extend(state.map(|state| (Key::provisioner_state(id), state)));
        }
        items.insert(Key::version_record(), change.record.clone());
        Ok(items)
    }

    pub fn cut_down(&mut self, edit: &Edit, manifest: &Manifest) -> Manifest {
        let walked = self.walked.get(&edit.namespace_id).into_iter().flatten();
        let kept = walked.filter_map(|level| {
            let declared = manifest.levels.get(level)?.clone();
            Some((self.aliases.of_level(level), declared))
        });
        let mut levels: BTreeMap<_, _> = kept.collect();
        // A level that no sampled bucket reads can still make the whole apply fail.
        let mut forms = BTreeSet::from_iter(levels.values().map(Declared::form));
        for (level, declared) in &manifest.levels {
            if forms.insert(declared.form()) {
                levels.insert(self.aliases.of_level(level), declared.clone());
            }
        }
        Manifest {
            namespace: manifest.namespace.clone(),
            levels,
            ..Manifest::default()
        }
    }
}
