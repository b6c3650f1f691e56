//! What changed in an item, in words.

use std::collections::BTreeMap;

use super::bucket::{Bucket, MILLI};
use super::entity::Entity;
use super::version_record::VersionRecord;
use super::{Item, Key, Place, config};
use base::text;

type Facts = BTreeMap<String, String>;

/// None if nothing changed that bears on a limit. Times are given from `start_ms`.
pub fn describe(
    key: &Key,
    before: Option<&Item>,
    after: Option<&Item>,
    start_ms: i64,
) -> Option<String> {
    let [was, is] = [before, after].map(|item| item.map(|item| facts(key, item, start_ms)));
    let parts = match (was, is) {
        (None, None) => return None,
        (Some(was), None) => return (!was.is_empty()).then(|| "deleted".to_owned()),
        (None, Some(is)) => text::join(
            is.iter().map(|(name, value)| format!("{name} {value}")),
            ", ",
        ),
        (Some(was), Some(is)) => {
            let changed = is
                .iter()
                .filter(|(name, value)| was.get(*name) != Some(value))
                .map(|(name, value)| {
                    was.get(name).map_or_else(
                        || format!("{name} {value}"),
                        |old| format!("{name} {old} → {value}"),
                    )
                });
            let removed = was
                .keys()
                .filter(|name| !is.contains_key(*name))
                .map(|name| format!("{name} removed"));
            text::join(changed.chain(removed), ", ")
        }
    };
    (!parts.is_empty()).then(|| {
        if before.is_none() {
            format!("created with {parts}")
        } else {
            parts
        }
    })
}

fn facts(key: &Key, item: &Item, start_ms: i64) -> Facts {
    let cascade = || {
        Entity::read(item)
            .debited_parent()
            .map(|parent| ("cascade to".to_owned(), parent.to_owned()))
    };
    match key.place() {
        Place::Bucket { .. } => shard_facts(Bucket(item), start_ms)
            .into_iter()
            .chain(cascade())
            .collect(),
        Place::Entity { .. } => {
            let parent = Entity::read(item)
                .parent
                .map(|parent| ("parent".to_owned(), parent.to_owned()));
            cascade().or(parent).into_iter().collect()
        }
        Place::Config { .. } => {
            let limits = config::limit_attributes(item).map(|a| {
                (
                    a.prefix.attribute(a.limit, a.field),
                    text::inline(&a.value.to_plain()),
                )
            });
            limits
                .chain(
                    config::cascade_policy(item)
                        .map(|policy| (config::CASCADE.to_owned(), policy.to_string())),
                )
                .collect()
        }
        Place::VersionRecord => {
            let VersionRecord { stamp, minimum } = VersionRecord::read(item);
            let named = [("Lambda version", stamp), ("minimum client", minimum)];
            named
                .into_iter()
                .filter_map(|(name, value)| Some((name.to_owned(), value?)))
                .collect()
        }
        Place::Bookkeeping | Place::Foreign => Facts::new(),
    }
}

fn shard_facts(shard: Bucket, start_ms: i64) -> Facts {
    let time = |ms: i64| text::duration(ms.saturating_sub(start_ms));
    let mut facts = Facts::new();
    for (limit, balance) in shard
        .limits()
        .filter_map(|limit| Some((limit, shard.balance(limit)?)))
    {
        facts.insert(
            format!("{limit} tokens"),
            (balance.tokens as f64 / MILLI as f64).to_string(),
        );
        facts.extend(
            balance
                .window_end_ms()
                .map(|end| (format!("{limit} window ending at"), time(end))),
        );
    }
    facts.extend(
        (shard.shard_count() > 1)
            .then(|| ("shard count".to_owned(), shard.shard_count().to_string())),
    );
    facts.extend(
        shard
            .0
            .expires_at_ms()
            .map(|ms| ("TTL at".to_owned(), time(ms))),
    );
    facts
}
