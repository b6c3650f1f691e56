//! Whose bucket an acquire also debits (ADR-146), and whether it debits at all.

use crate::release::{Capability, Release};
use crate::table::{Item, Level, Namespace, config};

/// The policy of the strongest level that has one. System config cannot carry one.
fn inherited(
    namespace: Namespace,
    entity: &str,
    resource: &str,
    policy: fn(&Item) -> Option<bool>,
) -> Option<bool> {
    Level::walk(entity, resource)[..3]
        .iter()
        .find_map(|level| policy(namespace.config(level)?))
}

pub fn policy(
    release: Release,
    namespace: Namespace,
    entity: &str,
    resource: &str,
) -> Option<bool> {
    release
        .has(Capability::CascadePolicy)
        .then(|| inherited(namespace, entity, resource, config::cascade_policy))?
}

pub fn debited_parent<'a>(
    release: Release,
    namespace: Namespace<'a>,
    entity: &str,
    resource: &str,
) -> Option<&'a str> {
    let record = namespace.entity(entity);
    record
        .parent
        .filter(|_| policy(release, namespace, entity, resource).unwrap_or(record.cascade))
}
