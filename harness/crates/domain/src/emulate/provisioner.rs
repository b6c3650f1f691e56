//! How the provisioner reads config when it updates buckets. It validates less than a client.

use std::collections::BTreeMap;

use super::{Reading, Resolution, discover, first_with_limits};
use crate::release::{Capability, Release};
use crate::table::config::{self, FIELDS, Field, Limit, LimitAttribute, Prefix};
use crate::table::{Item, Namespace};

pub fn resolve(release: Release, namespace: Namespace, entity: &str, resource: &str) -> Resolution {
    first_with_limits(namespace, entity, resource, |item| {
        read_level(release, item)
    })
}

/// A limit that lacks one of its three numbers is passed over, where a client would fail.
pub fn read_level(release: Release, item: &Item) -> Reading {
    let prefixes = discover(release, item)?;
    let is_read = |attribute: &LimitAttribute| {
        let is_new = attribute.prefix == Prefix::Hidden || attribute.field == Field::ResetAfter;
        let is_stray = prefixes
            .iter()
            .any(|(name, prefix)| *name == attribute.limit && *prefix != attribute.prefix);
        !is_stray && (release.has(Capability::SessionQuotas) || !is_new)
    };
    let mut found: BTreeMap<&str, (Limit, Vec<Field>)> = BTreeMap::new();
    for attribute in config::limit_attributes(item).filter(is_read) {
        let (name, field) = (attribute.limit, attribute.field);
        let (limit, fields) = (found.entry(name)).or_insert((Limit::named(name), Vec::new()));
        if !limit.set(field, attribute.value, config::time_zone(item))? {
            return Err(format!("an attribute of `{name}` has the wrong type"));
        }
        limit.soft &= Field::Soft.is_read_by(release);
        fields.push(field);
    }
    let is_whole = |(_, fields): &(Limit, Vec<Field>)| {
        (FIELDS.iter()).all(|known| known.since.is_some() || fields.contains(&known.field))
    };
    let whole = found.into_values().filter(is_whole);
    Ok(whole.map(|(limit, _)| limit).collect())
}
