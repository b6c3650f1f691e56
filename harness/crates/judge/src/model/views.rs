//! The configs that a call can have acted on: today's, one that is being replaced, or one in its cache.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::bucket::BucketId;
use super::config::Config;
use domain::history::{History, Intent};
use domain::script::Injection;

/// How long a client goes on using config that it has read, unless it is told otherwise.
pub const CONFIG_CACHE_MS: i64 = 60_000;
const REJECTION_CACHE_MS: i64 = 1000;
/// How far behind an injected stale read is.
const REPLICA_LAG_MS: i64 = 1000;

#[derive(Default)]
pub struct Configs {
    pub current: Rc<Config>,
    replaced: Vec<Replaced>,
    processes: BTreeMap<String, Process>,
}

struct Replaced {
    config: Rc<Config>,
    operation: usize,
    at_ms: i64,
}

/// What one role's process remembers.
pub struct Process {
    config_cache_ms: i64,
    pub rejection_cache_ms: i64,
    /// Each with the last instant at which it can be used.
    cached: Vec<(Rc<Config>, i64)>,
    /// The shard count that it last met on each bucket.
    pub shards: BTreeMap<BucketId, i64>,
}

/// Each list begins with the current config.
pub struct Views {
    /// For what is never cached: disabling, bypass and the cascade.
    pub uncached: Vec<Rc<Config>>,
    pub all: Vec<Rc<Config>>,
}

impl Default for Process {
    fn default() -> Self {
        Self {
            config_cache_ms: CONFIG_CACHE_MS,
            rejection_cache_ms: REJECTION_CACHE_MS,
            cached: Vec::new(),
            shards: BTreeMap::new(),
        }
    }
}

impl Process {
    fn cache(&mut self, config: &Rc<Config>, now_ms: i64) {
        self.cached.retain(|(known, _)| !Rc::ptr_eq(known, config));
        if self.config_cache_ms > 0 {
            self.cached
                .push((config.clone(), now_ms + self.config_cache_ms));
        }
    }
}

impl Configs {
    pub fn process(&mut self, role: &str) -> &mut Process {
        self.processes.entry(role.to_owned()).or_default()
    }

    pub fn note_call(&mut self, history: &History, id: usize) {
        let operation = &history.operations[id];
        let in_ms = |seconds: u32| i64::from(seconds) * 1000;
        match &operation.intent {
            Intent::Open(open) => {
                *self.process(&operation.role) = Process {
                    config_cache_ms: open.config_cache_ttl.map_or(CONFIG_CACHE_MS, in_ms),
                    rejection_cache_ms: open.rejection_cache_ttl.map_or(REJECTION_CACHE_MS, in_ms),
                    ..Process::default()
                };
            }
            Intent::Call(method, _) if method == "invalidate_config_cache" => {
                self.process(&operation.role).cached.clear();
            }
            // The limiter's queries of availability resolve limits as an acquire does.
            Intent::Call(method, _) if method.contains("availab") => {
                self.resolve(history, id, operation.began_ms);
            }
            _ => {}
        }
    }

    pub fn edit(&mut self, operation: usize, at_ms: i64, change: impl FnOnce(&mut Config)) {
        self.replaced.push(Replaced {
            config: self.current.clone(),
            operation,
            at_ms,
        });
        change(Rc::make_mut(&mut self.current));
    }

    /// While nothing runs, only a lagging replica can still show a replaced config.
    pub fn forget_replaced(&mut self, now_ms: i64) {
        self.replaced
            .retain(|old| now_ms - old.at_ms <= REPLICA_LAG_MS);
    }

    /// The configs that the table can have shown to a call.
    pub fn readable_by(&self, history: &History, id: usize) -> Vec<Rc<Config>> {
        let operation = &history.operations[id];
        let is_lagging = (history.exchanges(id)).any(|e| e.injected == Some(Injection::StaleRead));
        let was_readable = |old: &&Replaced| {
            history.operations[old.operation].span.end > operation.span.start
                || is_lagging && operation.began_ms - old.at_ms <= REPLICA_LAG_MS
        };
        let replaced = self.replaced.iter().filter(was_readable);
        let older = replaced.map(|old| old.config.clone());
        [self.current.clone()].into_iter().chain(older).collect()
    }

    /// For a call that resolves limits. Its process caches what it can have read.
    pub fn resolve(&mut self, history: &History, id: usize, now_ms: i64) -> Views {
        let (operation, uncached) = (&history.operations[id], self.readable_by(history, id));
        let process = self.process(&operation.role);
        (process.cached).retain(|(_, until_ms)| operation.began_ms <= *until_ms);
        let is_other = |cached: &&Rc<Config>| !uncached.iter().any(|own| Rc::ptr_eq(own, cached));
        let cached = process.cached.iter().map(|(config, _)| config);
        let all = uncached.iter().chain(cached.filter(is_other));
        let all = all.cloned().collect();
        for config in &uncached {
            process.cache(config, now_ms);
        }
        Views { uncached, all }
    }
}
