//! Works out the shape of one bucket.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::traits::{Rules, Setting, Shape, Stored, Traits};
use crate::change::Change;
use domain::table::{Level, Place};
use inspector::facts::{LevelFacts, Seen};
use inspector::{Shard, Survey};

/// Beyond these, and those that a manifest changes, namespaces are taken to be alike.
const NAMESPACES_TOLD_APART: usize = 8;

/// By namespace, what the change leaves on each level that it touches.
type Overlay<'a> = HashMap<&'a str, HashMap<&'a Level, Option<LevelFacts>>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spot<'a> {
    pub namespace: &'a str,
    pub entity: &'a str,
    pub resource: &'a str,
}

pub struct Classifier<'a> {
    pub survey: &'a Survey,
    pub change: &'a Change,
    overlay: &'a Overlay<'a>,
    told_apart: HashSet<&'a str>,
    /// By namespace and id.
    parents: HashSet<(&'a str, &'a str)>,
    parent_traits: HashMap<Spot<'a>, Arc<Traits<'a>>>,
}

pub fn overlay(change: &Change) -> Overlay<'_> {
    let mut overlay: HashMap<&str, HashMap<_, _>> = HashMap::new();
    for edit in &change.edits {
        let levels = overlay.entry(&edit.namespace_id).or_default();
        levels.extend(edit.managed.iter().map(|level| (level, None)));
        for (level, own) in &edit.there.levels {
            let facts = LevelFacts::declared(&own.limits, own.cascade, own.switch);
            levels.insert(level, Some(facts));
        }
    }
    overlay
}

impl<'a> Classifier<'a> {
    pub fn new(survey: &'a Survey, change: &'a Change, overlay: &'a Overlay<'a>) -> Self {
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
        Self {
            survey,
            change,
            overlay,
            told_apart: ids.into_iter().chain(overlay.keys().copied()).collect(),
            parents: parents.collect(),
            parent_traits: HashMap::new(),
        }
    }

    /// None in a namespace that is not in use.
    pub fn shape(&mut self, spot: Spot<'a>, shards: &[Shard]) -> Option<Shape<'a>> {
        let name = self.change.namespaces.get(spot.namespace)?;
        let (own, parent) = self.traits(spot, shards);
        let parent = parent.filter(|_| own.setting.ever_cascades());
        Some(Shape {
            namespace: self.told_apart.contains(spot.namespace).then_some(name),
            parent: parent.map(|entity| self.of_parent(Spot { entity, ..spot })),
            own,
        })
    }

    fn of_parent(&mut self, spot: Spot<'a>) -> Arc<Traits<'a>> {
        if let Some(known) = self.parent_traits.get(&spot) {
            return known.clone();
        }
        let shards = (self.survey).bucket(spot.namespace, spot.entity, spot.resource);
        let traits = Arc::new(self.traits(spot, shards).0);
        self.parent_traits.insert(spot, traits.clone());
        traits
    }

    /// With the entity's parent.
    fn traits(&self, spot: Spot<'a>, shards: &[Shard]) -> (Traits<'a>, Option<&'a str>) {
        let levels = Level::walk(spot.entity, spot.resource);
        let stored = (levels.each_ref()).map(|level| self.survey.level(spot.namespace, level));
        let touched = self.overlay.get(spot.namespace);
        let written = (levels.each_ref()).map(|level| touched?.get(level));
        let (before, limits) = Rules::of(&levels, stored);
        let changed = written.iter().any(Option::is_some).then(|| {
            let facts = |index: usize| written[index].map_or(stored[index], Option::as_ref);
            Rules::of(&levels, std::array::from_fn(facts))
        });
        let final_limits = changed.as_ref().map_or(limits, |(_, limits)| limits);
        let moved = |new: &Seen| {
            let old = limits.iter().find(|old| old.name == new.name)?;
            Some(new.capacity.cmp(&old.capacity))
        };
        let entity = self.survey.entity(spot.namespace, spot.entity);
        let parent = entity.and_then(|own| own.parent.as_deref());
        let setting = Setting {
            before,
            after: changed.map(|(rules, _)| rules),
            capacities: final_limits.iter().filter_map(moved).collect(),
            has_parent: parent.is_some(),
            cascades: parent.is_some() && entity.is_some_and(|own| own.cascade),
            is_parent: self.parents.contains(&(spot.namespace, spot.entity)),
            was_moved: entity.is_some_and(|own| own.was_moved),
        };
        let stored = Stored::of(shards, limits, final_limits);
        (Traits { setting, stored }, parent)
    }
}
