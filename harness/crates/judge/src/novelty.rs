//! The model cannot know what a new input allows, so it stands aside on the balances that one touches.

use std::collections::BTreeSet;

use crate::model::Violation;
use crate::model::calls::{entity_of, resource_of};
use domain::history::{History, Intent, Operation};
use domain::table::entity::Entity;
use domain::table::{Key, Place, registry};
use scenario::invariants::Invariant;

/// An entity and a resource. None stands for any.
type Scope<'a> = (Option<&'a str>, Option<&'a str>);

/// Takes out each violation that follows a new input, and lies where that input wrote.
pub fn stand_aside(history: &History, violations: &mut Vec<Violation>) {
    for (id, operation) in history.operations.iter().enumerate() {
        let Some(inputs) = (operation.step).and_then(|step| history.new_inputs.get(&step)) else {
            continue;
        };
        let scopes = touched_by(history, id, operation);
        violations.retain(|violation| {
            let call = &history.operations[violation.operation];
            let subject = match &violation.account {
                Some(account) => (Some(&*account.entity), Some(&*account.resource)),
                None => (entity_of(call), resource_of(call)),
            };
            let surface = (call.player.as_ref()).and_then(|player| player.build.surface().ok());
            let knows_it = surface.is_some_and(|own| inputs.iter().any(|name| own.has(name)));
            // No feature may break a build that has never heard of it.
            violation.invariant == Invariant::Error && !knows_it
                || violation.position < operation.span.start
                || !scopes.iter().any(|scope| overlap(history, *scope, subject))
        });
    }
}

fn touched_by<'a>(history: &'a History, id: usize, operation: &'a Operation) -> Vec<Scope<'a>> {
    let named = (entity_of(operation), resource_of(operation));
    let of_key = |key: &'a Key| match key.place() {
        Place::Config { .. } => key.config_owner().map(|(_, entity, of)| (entity, of)),
        Place::Entity { entity, .. } => Some((Some(entity), None)),
        Place::Bucket {
            entity, resource, ..
        } => Some((Some(entity), Some(resource))),
        _ if key.is_audit_event() || registry::keeps(key) => None,
        _ => Some(named),
    };
    let changes = history.changes(id);
    let mut scopes = Vec::from_iter(changes.filter_map(|change| of_key(&change.key)));
    let configures_a_process = match &operation.intent {
        Intent::Cli { arguments, .. } => ["deploy", "upgrade"].contains(&&*arguments[0]),
        // The open that a step makes on its way has none of the step's inputs.
        Intent::Open(open) => open.has_further_options(),
        intent => matches!(intent, Intent::Acquire(_)),
    };
    scopes.extend(configures_a_process.then_some(named));
    scopes
}

fn overlap(history: &History, (entity, resource): Scope, subject: Scope) -> bool {
    let is_any = |name: &&str| *name == domain::table::key::ANY_RESOURCE;
    let resources = resource.filter(|name| !is_any(name)).zip(subject.1);
    resources.is_none_or(|(one, other)| one == other)
        && (entity.zip(subject.0)).is_none_or(|(one, other)| family(history, one).contains(other))
}

/// All that an entity has ever been linked to, through parents and children.
fn family<'a>(history: &'a History, entity: &'a str) -> BTreeSet<&'a str> {
    let links = history.all_changes().filter_map(|change| {
        let Place::Entity { entity, .. } = change.key.place() else {
            return None;
        };
        Some([entity, Entity::read(change.after.as_ref()?).parent?])
    });
    let (mut links, mut family) = (Vec::from_iter(links), BTreeSet::from([entity]));
    while let Some(index) = (links.iter()).position(|link| link.iter().any(|e| family.contains(e)))
    {
        family.extend(links.swap_remove(index));
    }
    family
}
