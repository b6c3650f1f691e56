//! How the provisioner reads config when it updates buckets. It validates less than a client.

use std::collections::BTreeMap;

use super::{Reading, Resolution, discover, first_with_limits, whole_number};
use crate::release::{Capability, Release};
use crate::table::config::{self, Field, Limit, LimitAttribute, Prefix};
use crate::table::schedule::{Purpose, Schedule};
use crate::table::{Attribute, Item, Namespace};

const REQUIRED: [Field; 3] = [Field::Capacity, Field::RefillAmount, Field::RefillPeriod];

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
    for LimitAttribute {
        limit: name,
        field,
        value,
        ..
    } in config::limit_attributes(item).filter(is_read)
    {
        let (limit, fields) = found.entry(name).or_default();
        let schedule =
            |compact, purpose| Schedule::decode(compact, config::time_zone(item), purpose);
        match (field, value) {
            (Field::Capacity, Attribute::N(digits)) => limit.capacity = whole_number(digits)?,
            (Field::RefillAmount, Attribute::N(digits)) => {
                limit.refill_amount = whole_number(digits)?
            }
            (Field::RefillPeriod, Attribute::N(digits)) => {
                limit.refill_period = whole_number(digits)?
            }
            (Field::ResetAfter, Attribute::N(digits)) => {
                limit.reset_after = Some(whole_number(digits)?)
            }
            (Field::Schedule, Attribute::S(text)) => {
                limit.schedule = schedule(text, Purpose::Parameters)?
            }
            (Field::ResetSchedule, Attribute::S(text)) => {
                limit.reset_schedule = schedule(text, Purpose::Reset)?
            }
            (Field::Soft, _) => {
                limit.soft = release.has(Capability::SoftLimits) && *value == Attribute::Bool(true)
            }
            _ => return Err(format!("an attribute of `{name}` has the wrong type")),
        }
        fields.push(field);
    }
    let whole = found
        .into_iter()
        .filter(|(_, (_, fields))| REQUIRED.iter().all(|field| fields.contains(field)));
    Ok(whole
        .map(|(name, (limit, _))| Limit {
            name: name.to_owned(),
            ..limit
        })
        .collect())
}
