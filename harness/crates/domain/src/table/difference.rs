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
    let Some(is) = is else {
        return (!was?.is_empty()).then(|| "deleted".to_owned());
    };
    let lead = if was.is_none() { "created with " } else { "" };
    let was = was.unwrap_or_default();
    let changed = is.iter().filter_map(|(name, value)| match was.get(name) {
        None => Some(format!("{name} {value}")),
        Some(old) => (old != value).then(|| format!("{name} {old} → {value}")),
    });
    let removed = was.keys().filter(|name| !is.contains_key(*name));
    let removed = removed.map(|name| format!("{name} removed"));
    let parts = text::join(changed.chain(removed), ", ");
    (!parts.is_empty()).then(|| format!("{lead}{parts}"))
}

fn facts(key: &Key, item: &Item, start_ms: i64) -> Facts {
    let time = |ms: i64| text::duration(ms.saturating_sub(start_ms));
    let mut facts = Facts::new();
    let mut note = |name: &str, value: Option<String>| {
        facts.extend(value.map(|value| (name.to_owned(), value)));
    };
    let owner = Entity::read(item);
    let debited = owner.debited_parent().map(str::to_owned);
    match key.place() {
        Place::Bucket { .. } => {
            let (shard, count) = (Bucket(item), Bucket(item).shard_count());
            for limit in shard.limits() {
                let balance = shard.balance(limit);
                let tokens = balance.map(|balance| balance.tokens as f64 / MILLI as f64);
                note(&format!("{limit} tokens"), tokens.map(|n| n.to_string()));
                let end_ms = balance.and_then(|balance| balance.window_end_ms());
                note(&format!("{limit} window ending at"), end_ms.map(time));
            }
            note("shard count", (count > 1).then(|| count.to_string()));
            note("TTL at", item.expires_at_ms().map(time));
            note("cascade to", debited);
        }
        Place::Entity { .. } if debited.is_some() => note("cascade to", debited),
        Place::Entity { .. } => note("parent", owner.parent.map(str::to_owned)),
        Place::Config { .. } => {
            for stored in config::limit_attributes(item) {
                let name = stored.prefix.attribute(stored.limit, stored.field);
                note(&name, Some(text::inline(&stored.value.to_plain())));
            }
            let policy = config::cascade_policy(item);
            note(config::CASCADE, policy.map(|policy| policy.to_string()));
        }
        Place::VersionRecord => {
            let VersionRecord { stamp, minimum } = VersionRecord::read(item);
            note("Lambda version", stamp);
            note("minimum client", minimum);
        }
        Place::Bookkeeping | Place::Foreign => {}
    }
    facts
}
