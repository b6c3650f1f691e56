//! Steps that come before anything that they could act on.

use std::collections::BTreeSet;

use super::{Doubts, Mistake, Written, names_at};
use domain::action::{Action, Verb};

/// What the steps so far may have made.
#[derive(Default)]
struct Made<'a> {
    verbs: BTreeSet<Verb>,
    running: BTreeSet<&'a str>,
    /// By resource and entity.
    buckets: BTreeSet<(&'a str, &'a str)>,
    parents: BTreeSet<&'a str>,
}

pub fn examine(steps: &[Written], doubts: &mut Doubts) {
    let mut made = Made::default();
    // Of steps that run side by side, any may come first.
    let together = |a: &Written, b: &Written| a.note.lane.is_some() && b.note.lane.is_some();
    for group in steps.chunk_by(together) {
        if group.len() > 1 {
            group.iter().for_each(|written| made.add(written));
        }
        for written @ Written { note, .. } in group {
            doubts.note("order", note.at, made.missing(written));
            made.add(written);
        }
    }
}

impl<'a> Made<'a> {
    fn add(&mut self, Written { note, keys, .. }: &'a Written) {
        let text = |key| keys.get(key)?.text();
        self.verbs.insert(note.verb);
        self.running.extend(note.by.as_deref());
        self.parents.extend(text("parent"));
        let makes_buckets = [Verb::Acquire, Verb::Drain, Verb::Seed, Verb::TopUp];
        if let Some(entity) = text("entity").filter(|_| makes_buckets.contains(&note.verb)) {
            let resources = [names_at(keys, "resource"), names_at(keys, "also.@")].concat();
            (self.buckets).extend(resources.iter().map(|resource| (resource.text, entity)));
        }
    }

    fn missing(&self, Written { step, keys, .. }: &Written) -> Option<Mistake> {
        let text = |key| keys.get(key)?.text();
        let is_first = !self.verbs.contains(&step.action.verb());
        let (what, hint) = match &step.action {
            Action::Heat(_) | Action::Cool(_) => {
                let (entity, resource) = text("entity").zip(text("resource"))?;
                (!self.may_hold_bucket(entity, resource)).then_some(())?;
                let what = format!("makes a bucket of `{entity}` for `{resource}`");
                (what, "check both names, and acquire first")
            }
            Action::Stop(_) => {
                let role = text("by").filter(|role| !self.running.contains(role))?;
                (format!("starts `{role}`"), "name an actor that is running")
            }
            Action::Aggregate(aggregate) if aggregate.redeliver && is_first => (
                "delivers a batch".to_owned(),
                "put an `aggregate` without `redeliver` first",
            ),
            _ => return None,
        };
        Some(Mistake::new(format!("no earlier step {what}"), hint))
    }

    fn may_hold_bucket(&self, entity: &str, resource: &str) -> bool {
        let makes_anything = [Verb::Cli, Verb::Call, Verb::LoadFixture, Verb::Load];
        let is_for_resource = || self.buckets.iter().any(|(made, _)| *made == resource);
        makes_anything.iter().any(|verb| self.verbs.contains(verb))
            || self.buckets.contains(&(resource, entity))
            || self.parents.contains(entity) && is_for_resource()
    }
}
