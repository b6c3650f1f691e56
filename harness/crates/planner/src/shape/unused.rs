//! Config that governs no bucket at present.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::classifier::{Classifier, Spot};
use super::traits::Shape;
use super::{Group, NEWCOMER, OTHER_RESOURCE};
use domain::table::key::ANY_RESOURCE;
use domain::table::{Level, Place};

impl<'a> Classifier<'a> {
    /// A bucket comes and goes with its TTL, so config that has none now may have one tomorrow.
    pub fn unused_config<'s>(&mut self, used: impl Iterator<Item = &'s Shape<'a>>) -> Vec<Group>
    where
        'a: 's,
    {
        let mut covered: HashSet<_> = used
            .map(|shape| (shape.namespace, shape.own.setting.as_configured()))
            .collect();
        let mut groups = Vec::new();
        for spot in self.configured_spots() {
            let (namespace, entity) = (spot.namespace, spot.entity);
            if self
                .survey
                .bucket(namespace, entity, spot.resource)
                .is_empty()
                && let Some(shape) = self.shape(spot, &[])
                && shape.own.setting.has_limits()
                && covered.insert((shape.namespace, shape.own.setting.as_configured()))
            {
                groups.push(Group::new(&shape, 0, &[spot]));
            }
        }
        groups
    }

    /// For each distinct level, buckets that it would govern.
    fn configured_spots(&self) -> Vec<Spot<'a>> {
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
                owners.push(match level {
                    Level::System => (&edit.namespace_id, None, None),
                    Level::Resource(resource) => (&edit.namespace_id, None, Some(resource)),
                    Level::Entity { entity, resource } => {
                        (&edit.namespace_id, Some(entity), Some(resource))
                    }
                });
            }
        }
        // A cascade policy shows only on a child.
        let mut children: BTreeMap<&str, BTreeMap<bool, &str>> = BTreeMap::new();
        for (key, facts) in (self.survey.entities.iter()).filter(|(_, own)| own.parent.is_some()) {
            if let Place::Entity { namespace, entity } = key.place() {
                let own = children.entry(namespace).or_default();
                own.entry(facts.cascade).or_insert(entity);
            }
        }
        let mut spots = Vec::new();
        for (namespace, entity, resource) in owners {
            let resource = resource.filter(|own| *own != ANY_RESOURCE);
            let children = children
                .get(namespace)
                .filter(|_| entity.is_none() && resource.is_some());
            let entities = children.into_iter().flat_map(|own| own.values().copied());
            let entities = [entity.unwrap_or(NEWCOMER)].into_iter().chain(entities);
            spots.extend(entities.map(|entity| Spot {
                namespace,
                entity,
                resource: resource.unwrap_or(OTHER_RESOURCE),
            }));
        }
        spots
    }
}
