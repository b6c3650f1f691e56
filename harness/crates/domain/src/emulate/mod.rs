//! What each release makes of stored items, as pure functions.
//!
//! These are models. They choose what `inspect` predicts and what an invariant takes a limit to
//! be; they never produce an outcome in place of a real build.

pub mod aggregator;
pub mod cascade;
pub mod client;
pub mod gate;
pub mod provisioner;

use crate::release::{Capability, Release};
use crate::table::config::{self, Field, Limit, Prefix};
use crate::table::{Item, Level, Namespace};

/// The limits on one level, or why the reader fails on it.
pub type Reading = Result<Vec<Limit>, String>;

/// The level that governs a bucket and its limits, if any has limits.
pub type Resolution = Result<Option<(Level, Vec<Limit>)>, String>;

/// Takes the first level in which `read` finds a limit.
fn first_with_limits(
    namespace: Namespace,
    entity: &str,
    resource: &str,
    read: impl Fn(&Item) -> Reading,
) -> Resolution {
    for level in Level::walk(entity, resource) {
        let limits = namespace.config(&level).map_or(Ok(Vec::new()), &read)?;
        if !limits.is_empty() {
            return Ok(Some((level, limits)));
        }
    }
    Ok(None)
}

/// The limits that a release finds on a level. Each is known by its capacity attribute.
fn discover(release: Release, item: &Item) -> Result<Vec<(&str, Prefix)>, String> {
    let mut found: Vec<(&str, Prefix)> = Vec::new();
    for attribute in
        config::limit_attributes(item).filter(|attribute| attribute.field == Field::Capacity)
    {
        let name = attribute.limit;
        if attribute.prefix == Prefix::Hidden {
            if !release.has(Capability::SessionQuotas) {
                continue;
            }
            if found.contains(&(name, Prefix::Visible)) {
                return Err(format!("`{name}` is stored under both prefixes"));
            }
            if !item
                .0
                .contains_key(&Prefix::Hidden.attribute(name, Field::ResetAfter))
            {
                return Err(format!(
                    "`{name}` is stored as a reset_after limit, but has no window length"
                ));
            }
        }
        found.push((name, attribute.prefix));
    }
    found.sort_by_key(|(name, _)| *name);
    Ok(found)
}
