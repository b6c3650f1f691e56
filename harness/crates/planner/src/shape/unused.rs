//! Config that governs no bucket at present.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::classifier::Classifier;
use super::traits::Shape;
use super::{Group, NEWCOMER, OTHER_RESOURCE};
use domain::table::key::ANY_RESOURCE;
use domain::table::{BucketId, Place};

impl<'a> Classifier<'a> {
    /// A bucket comes and goes with its TTL, so config that has none now may have one tomorrow.
    pub fn unused_config<'s>(&mut self, used: impl Iterator<Item = &'s Shape<'a>>) -> Vec<Group<'a>>
    where
        'a: 's,
    {
        let mut covered: HashSet<_> = used
            .map(|shape| (shape.namespace, shape.traits.setting.as_configured()))
            .collect();
        let mut groups = Vec::new();
        for id in self.configured_buckets() {
            if self.survey.bucket(id).is_empty()
                && let Some(shape) = self.shape(id, &[])
                && shape.traits.setting.has_limits()
                && covered.insert((shape.namespace, shape.traits.setting.as_configured()))
            {
                groups.push(Group::new(&shape, 0, vec![id]));
            }
        }
        groups
    }

    /// For each distinct level, buckets that it would govern.
    fn configured_buckets(&self) -> Vec<BucketId<'a>> {
        let mut distinct = HashSet::new();
        let mut owners: Vec<(&str, Option<&str>, Option<&str>)> = Vec::new();
        for (key, facts) in &self.survey.levels {
            if let Some((namespace, entity, resource)) = key.config_owner() {
                let is_for_any = resource == Some(ANY_RESOURCE);
                let kind = (entity.is_some(), resource.is_some(), is_for_any);
                if distinct.insert((namespace, kind, Arc::as_ptr(facts))) {
                    owners.push((namespace, entity, resource));
                }
            }
        }
        for edit in &self.change.edits {
            for level in edit.there.levels.keys().chain(&edit.managed) {
                let (entity, resource) = level.owner();
                owners.push((&edit.namespace_id, entity, resource));
            }
        }
        // A cascade policy shows only on a child.
        let mut children: BTreeMap<&str, BTreeMap<bool, &str>> = BTreeMap::new();
        for (key, facts) in
            (self.survey.entities.iter()).filter(|(_, facts)| facts.parent.is_some())
        {
            if let Place::Entity { namespace, entity } = key.place() {
                let by_cascade = children.entry(namespace).or_default();
                by_cascade.entry(facts.cascade).or_insert(entity);
            }
        }
        let mut buckets = Vec::new();
        for (namespace, entity, resource) in owners {
            let resource = resource.filter(|name| *name != ANY_RESOURCE);
            let children = children
                .get(namespace)
                .filter(|_| entity.is_none() && resource.is_some());
            let entities = children.into_iter().flat_map(|ids| ids.values().copied());
            let entities = [entity.unwrap_or(NEWCOMER)].into_iter().chain(entities);
            buckets.extend(entities.map(|entity| BucketId {
                namespace,
                entity,
                resource: resource.unwrap_or(OTHER_RESOURCE),
            }));
        }
        buckets
    }
}
