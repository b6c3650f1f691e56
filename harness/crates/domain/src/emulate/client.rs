//! How a client reads config.

use super::{Reading, Resolution, discover, first_with_limits};
use crate::release::{Capability, Release};
use crate::table::bucket::WRITE_CAPACITY;
use crate::table::config::{self, FIELDS, Limit, Prefix};
use crate::table::schedule::{MAX_PERIOD_SECONDS, MAX_TOKENS};
use crate::table::{Item, Namespace};

/// One bad limit loses the whole level.
pub fn read_level(release: Release, item: &Item) -> Reading {
    let read = |(name, prefix)| {
        read_limit(release, item, name, prefix).map_err(|why| format!("`{name}`: {why}"))
    };
    discover(release, item)?.into_iter().map(read).collect()
}

pub fn resolve(release: Release, namespace: Namespace, entity: &str, resource: &str) -> Resolution {
    first_with_limits(namespace, entity, resource, |item| {
        read_level(release, item)
    })
}

fn read_limit(release: Release, item: &Item, name: &str, prefix: Prefix) -> Result<Limit, String> {
    let mut limit = Limit::named(name);
    for known in FIELDS
        .iter()
        .filter(|known| known.field.is_read_by(release))
    {
        // An attribute of another type counts as absent.
        if let Some(value) = item.0.get(&prefix.attribute(name, known.field)) {
            limit.set(known.field, value, config::time_zone(item))?;
        }
    }
    objection(release, &limit).map_or(Ok(limit), |why| Err(why.to_owned()))
}

pub fn objection(release: Release, limit: &Limit) -> Option<&'static str> {
    let too_large = limit.capacity.max(limit.refill_amount) > MAX_TOKENS
        || limit.refill_period.max(limit.reset_after.unwrap_or(0)) > MAX_PERIOD_SECONDS;
    let objections = [
        (!is_valid_name(&limit.name), "the name is not allowed"),
        (
            limit.capacity <= 0 || limit.refill_period <= 0,
            "its capacity or period is missing or not positive",
        ),
        (
            limit.refill_amount < 0 || limit.reset_after.is_some_and(|s| s <= 0),
            "its refill or window is negative",
        ),
        (
            too_large && release.has(Capability::Schedules),
            "a number is too large",
        ),
        (
            limit.reset_after.is_some() && !limit.reset_schedule.is_empty(),
            "it has two kinds of reset",
        ),
        (
            limit.refill_amount == 0 && !limit.is_quota(),
            "it has no refill, and no reset that this version reads",
        ),
        (
            limit.refill_amount > 0 && limit.is_quota(),
            "it has both a refill and a reset",
        ),
    ];
    objections
        .into_iter()
        .find_map(|(applies, why)| applies.then_some(why))
}

fn is_valid_name(name: &str) -> bool {
    name.len() <= 64
        && name != WRITE_CAPACITY
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}
