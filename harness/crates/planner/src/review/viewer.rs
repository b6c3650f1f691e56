//! A bucket's view of config today, and after the change.

use std::collections::HashMap;
use std::rc::Rc;

use super::applied::{After, Applied};
use super::setting::{self, Difference, Sides};
use super::view::View;
use crate::Request;
use crate::change::{self, Change};
use crate::manifest::Declared;
use base::error::Result;
use domain::release::Release;
use domain::table::config::Limit;
use domain::table::{BucketId, Key, Level};
use inspector::Survey;
use inspector::facts::LevelFacts;

pub struct Views {
    pub before: View,
    pub after: View,
    /// Each with the place of the strongest level that has a part in it.
    pub differences: Vec<(Difference, usize)>,
}

/// A level by its namespace, entity and resource.
type Owner<'a> = (&'a str, Option<&'a str>, Option<&'a str>);

/// The four levels that a caller resolves, before and after, by identity.
type Walk = [(Option<*const LevelFacts>, Option<*const After>); 4];

pub struct Viewer<'a, 'b> {
    survey: &'a Survey,
    change: &'a Change,
    applied: &'b Applied,
    /// The newest of today's clients, and the build after the change.
    releases: [Release; 2],
    /// Levels that mean the same share their facts, so few walks differ.
    known: HashMap<Walk, Rc<Views>>,
}

impl<'a, 'b> Viewer<'a, 'b> {
    pub fn new(request: &Request<'a>, change: &'a Change, applied: &'b Applied) -> Self {
        let route = request.route;
        let newest = route.running.last().expect("a client runs");
        Self {
            survey: request.survey,
            change,
            applied,
            releases: [newest, &route.to].map(|build| Release::of(&build.version)),
            known: HashMap::new(),
        }
    }

    fn after(&self, namespace: &str, level: &Level) -> Option<&'b After> {
        Some(self.applied.levels.get(namespace)?.get(level)?)
    }

    /// Those that are written anew, and those that one of the two builds reads otherwise.
    pub fn changed_levels(&self) -> Vec<Owner<'a>> {
        let mut changed = Vec::new();
        let older = self.releases[0].min(self.releases[1]);
        for (key, facts) in self
            .survey
            .levels
            .iter()
            .filter(|_| self.releases[0] != self.releases[1])
        {
            changed.extend(
                (!change::is_understood(facts, older))
                    .then(|| key.config_owner())
                    .flatten(),
            );
        }
        for edit in &self.change.edits {
            let id = &*edit.namespace_id;
            for level in edit.leaves.keys() {
                let before = self.survey.level(id, level).map(|facts| facts.digest);
                let (entity, resource) = level.owner();
                let is_changed = self
                    .after(id, level)
                    .is_some_and(|after| after.digest != before);
                changed.extend(is_changed.then_some((id, entity, resource)));
            }
        }
        changed.retain(|(namespace, ..)| self.change.namespaces.contains_key(*namespace));
        changed
    }

    pub fn of(&mut self, id: BucketId) -> Result<Rc<Views>> {
        let levels = id.levels();
        let pairs = levels.each_ref().map(|level| {
            (
                self.survey.level(id.namespace, level),
                self.after(id.namespace, level),
            )
        });
        let key = pairs.map(|(before, after)| {
            (
                before.map(std::ptr::from_ref),
                after.map(std::ptr::from_ref),
            )
        });
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        let (mut before, mut after) = (View::default(), View::default());
        for (place, level) in levels.iter().enumerate() {
            let item = self.survey.original(&Key::config(id.namespace, level))?;
            let stored = item.as_ref().and_then(Declared::stored);
            let left = pairs[place].1.map_or(&stored, |after| &after.stored);
            after.0[place] = left
                .as_ref()
                .and_then(|level| level.fit_for(self.releases[1]));
            before.0[place] = stored.and_then(|level| level.fit_for(self.releases[0]));
        }
        let said =
            pairs.map(|(_, after)| after.map(|after| after.said.clone()).unwrap_or_default());
        let differences = setting::differences(&Sides {
            before: &before,
            after: &after,
            said,
        });
        let views = Views {
            before,
            after,
            differences,
        };
        Ok(self.known.entry(key).or_insert(Rc::new(views)).clone())
    }
}

impl Views {
    /// Each limit that is new or other, or that is no longer bypassed, with what it was.
    pub fn changed_limits(&self) -> impl Iterator<Item = (Option<&Limit>, &Limit)> {
        let limits = self
            .after
            .limits()
            .into_iter()
            .flat_map(|(_, level)| &level.limits);
        let pairs = limits.map(|after| (self.before.limit(&after.name), after));
        pairs.filter(|(before, after)| *before != Some(*after) || !self.before.is_enforced())
    }
}
