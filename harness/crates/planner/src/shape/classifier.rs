//! Works out the shape of one bucket.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::traits::{Rules, Setting, Shape, Stored, Traits};
use crate::change::{Change, Edit};
use domain::table::{BucketId, Place};
use inspector::facts::Seen;
use inspector::{Shard, Survey, Walk};

/// Beyond these, and those that a manifest changes, namespaces are taken to be alike.
const NAMESPACES_TOLD_APART: usize = 8;

pub struct Classifier<'a> {
    pub survey: &'a Survey,
    pub change: &'a Change,
    /// By namespace.
    edits: HashMap<&'a str, &'a Edit>,
    told_apart: HashSet<&'a str>,
    /// By namespace and id.
    parents: HashSet<(&'a str, &'a str)>,
    parent_traits: HashMap<BucketId<'a>, Arc<Traits<'a>>>,
}

impl<'a> Classifier<'a> {
    pub fn new(survey: &'a Survey, change: &'a Change) -> Self {
        let mut ids: Vec<&str> = change.namespaces.keys().map(String::as_str).collect();
        ids.sort_by_cached_key(|id| Reverse(survey.shards_in(id)));
        ids.truncate(NAMESPACES_TOLD_APART);
        let parents = (survey.entities.iter()).filter_map(|(key, facts)| {
            let parent = facts.parent.as_deref()?;
            match key.place() {
                Place::Entity { namespace, .. } => Some((namespace, parent)),
                _ => None,
            }
        });
        let edits = change.edits.iter().map(|edit| (&*edit.namespace_id, edit));
        let edits: HashMap<_, _> = edits.collect();
        Self {
            survey,
            change,
            told_apart: ids.into_iter().chain(edits.keys().copied()).collect(),
            edits,
            parents: parents.collect(),
            parent_traits: HashMap::new(),
        }
    }

    /// None in a namespace that is not in use.
    pub fn shape(&mut self, id: BucketId<'a>, shards: &[Shard]) -> Option<Shape<'a>> {
        let name = self.change.namespaces.get(id.namespace)?;
        let (traits, parent) = self.traits(id, shards);
        let parent = parent.filter(|_| traits.setting.ever_cascades());
        Some(Shape {
            namespace: self.told_apart.contains(id.namespace).then_some(name),
            parent: parent.map(|entity| self.of_parent(BucketId { entity, ..id })),
            traits,
        })
    }

    fn of_parent(&mut self, id: BucketId<'a>) -> Arc<Traits<'a>> {
        if let Some(known) = self.parent_traits.get(&id) {
            return known.clone();
        }
        let traits = Arc::new(self.traits(id, self.survey.bucket(id)).0);
        self.parent_traits.insert(id, traits.clone());
        traits
    }

    /// With the entity's parent.
    fn traits(&self, id: BucketId<'a>, shards: &[Shard]) -> (Traits<'a>, Option<&'a str>) {
        let levels = id.levels();
        let stored = self.survey.walk(id.namespace, &levels);
        let edit = self.edits.get(id.namespace).copied();
        let written = levels.each_ref().map(|level| edit?.leaves.get(level));
        let (before, limits) = Rules::of(&levels, stored);
        let changed = written.iter().any(Option::is_some).then(|| {
            let facts = |index: usize| written[index].map_or(stored.0[index], Option::as_ref);
            Rules::of(&levels, Walk(std::array::from_fn(facts)))
        });
        let final_limits = changed.as_ref().map_or(limits, |(_, limits)| limits);
        let moved = |new: &Seen| {
            let old = limits.iter().find(|old| old.name == new.name)?;
            Some(new.capacity.cmp(&old.capacity))
        };
        let entity = self.survey.entity(id.namespace, id.entity);
        let parent = entity.and_then(|entity| entity.parent.as_deref());
        let setting = Setting {
            before,
            after: changed.map(|(rules, _)| rules),
            capacities: final_limits.iter().filter_map(moved).collect(),
            has_parent: parent.is_some(),
            cascades: parent.is_some() && entity.is_some_and(|entity| entity.cascade),
            is_parent: self.parents.contains(&(id.namespace, id.entity)),
            was_moved: entity.is_some_and(|entity| entity.was_moved),
        };
        let stored = Stored::of(shards, limits, final_limits);
        (Traits { setting, stored }, parent)
    }
}
