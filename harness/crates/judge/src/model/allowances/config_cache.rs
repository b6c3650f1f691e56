//! A process acts on limits that it read earlier.
//!
//! Source: ADR-103, ADR-105.
//! Bound: its `config_cache_ttl`.

use std::rc::Rc;

use crate::model::config::Config;
use crate::model::terms::Deadline;
use domain::table::Level;
use domain::table::key::ANY_RESOURCE;

pub const DEFAULT_TTL_MS: i64 = 60_000;

/// Each config that a process may hold, with the last instant at which it can be used.
#[derive(Default)]
pub struct Cache(Vec<(Rc<Config>, i64)>);

impl Cache {
    /// What a call that began at `began_ms` can have found.
    pub fn held(&mut self, began_ms: i64) -> impl Iterator<Item = &Rc<Config>> {
        self.0.retain(|(_, until_ms)| began_ms <= *until_ms);
        self.0.iter().map(|(config, _)| config)
    }

    pub fn store(&mut self, config: &Rc<Config>, now_ms: i64, ttl: Option<u32>) {
        let ttl_ms = ttl.map_or(DEFAULT_TTL_MS, |seconds| i64::from(seconds) * 1000);
        self.0.retain(|(held, _)| !Rc::ptr_eq(held, config));
        if ttl_ms > 0 {
            self.0.push((config.clone(), now_ms + ttl_ms));
        }
    }
}

/// A setter of an entity's `_default_` resolves each bucket's limits to rewrite it, and its process caches them.
pub fn is_filled_by_setting(level: &Level) -> bool {
    matches!(level, Level::Entity { resource, .. } if resource == ANY_RESOURCE)
}

/// Until when a slow pass can apply a cached schedule or window to a bucket that has the current numbers.
pub fn deadline(now_ms: i64) -> Deadline {
    Deadline::At(now_ms + DEFAULT_TTL_MS)
}

#[cfg(test)]
mod tests {
    use crate::model::tests::story::*;

    test_bound!(Rate, |past| {
        let story = Story::of(entity(), json!({"y": {"capacity": 9}})).admit(1);
        story.set(entity(), rate(1)).wait(MINUTE + past).admit(2)
    });

    mod of_a_setter {
        use super::*;
        use domain::table::Level;
        use domain::table::key::ANY_RESOURCE;

        test_bound!(Rate, |past| {
            let (default, other) = (
                Level::new(Some("alice"), None),
                json!({"y": {"capacity": 9}}),
            );
            let again = alice(json!({"resource": ANY_RESOURCE, "limits": other}));
            let story = Story::of(default, other).call("set_limits", again, shard(json!({})));
            let story = story.set(entity(), rate(1)).wait(MINUTE + past);
            story.by("admin", "0.17.0", 0).admit(2)
        });
    }
}
