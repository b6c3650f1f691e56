//! Steps that come before anything that they could act on.

use std::collections::BTreeSet;

use super::{Doubts, Written};
use domain::action::{Action, Mistake, Verb};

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
        if matches!(
            note.verb,
            Verb::Acquire | Verb::Drain | Verb::Seed | Verb::TopUp
        ) {
            self.buckets.extend(text("resource").zip(text("entity")));
            for other in keys.get("also").into_iter().flat_map(|also| also.entries()) {
                self.buckets
                    .extend(text("entity").map(|entity| (other.key.as_str(), entity)));
            }
        }
    }

    fn missing(&self, Written { step, keys, .. }: &Written) -> Option<Mistake> {
        let text = |key| keys.get(key)?.text();
        let is_first = !self.verbs.contains(&step.action.verb());
        let (what, hint) = match &step.action {
            Action::Heat(_) | Action::Cool(_) | Action::DeleteBucket(_) => {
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
            Action::CustomResource(resource) if resource.deletes() && is_first => (
                "makes the custom resource".to_owned(),
                "without a `manifest` this step deletes it",
            ),
            _ => return None,
        };
        Some(Mistake::new(format!("no earlier step {what}"), hint))
    }

    fn may_hold_bucket(&self, entity: &str, resource: &str) -> bool {
        let makes_anything = [Verb::Cli, Verb::Call, Verb::LoadFixture, Verb::Load];
        let is_for_resource = || self.buckets.iter().any(|(own, _)| *own == resource);
        makes_anything.iter().any(|verb| self.verbs.contains(verb))
            || self.buckets.contains(&(resource, entity))
            || self.parents.contains(entity) && is_for_resource()
    }
}
