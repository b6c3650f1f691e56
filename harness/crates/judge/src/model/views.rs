//! The configs that a call can have acted on: today's, one that is being replaced, or one in its cache.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::allowances::config_cache::Cache;
use super::allowances::fault::{self, Modes};
use super::calls;
use super::config::Config;
use super::ids::BucketId;
use domain::history::{History, Intent};
use domain::script::Injection;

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
#[derive(Default)]
pub struct Process {
    config_cache_ttl: Option<u32>,
    pub rejection_cache_ttl: Option<u32>,
    cache: Cache,
    modes: Modes,
    /// The shard count that it last met on each bucket.
    pub shards: BTreeMap<BucketId, i64>,
}

/// Each list begins with the current config.
pub struct Views {
    /// For what is never cached: disabling, bypass and the cascade.
    pub uncached: Vec<Rc<Config>>,
    pub all: Vec<Rc<Config>>,
}

impl Configs {
    pub fn process(&mut self, role: &str) -> &mut Process {
        self.processes.entry(role.to_owned()).or_default()
    }

    pub fn note_call(&mut self, history: &History, id: usize) {
        let operation = &history.operations[id];
        match &operation.intent {
            Intent::Open(open) => {
                *self.process(&operation.role) = Process {
                    config_cache_ttl: open.config_cache_ttl,
                    rejection_cache_ttl: open.rejection_cache_ttl,
                    ..Process::default()
                };
            }
            Intent::Call(method, _) if method == "invalidate_config_cache" => {
                let process = self.process(&operation.role);
                (process.cache, process.modes) = (Cache::default(), Modes::default());
            }
            // The limiter's queries of availability resolve limits as an acquire does.
            Intent::Call(method, _) if method.contains("availab") => {
                self.resolve(history, id, operation.began_ms);
            }
            // A setter may drop what its own process has cached.
            Intent::Call(..) if !calls::only_reads(operation) => {
                self.process(&operation.role).modes.may_block = true;
            }
            _ => {}
        }
    }

    /// What an acquire can take `on_unavailable` to be, unless it gives its own.
    pub fn read_mode(&mut self, history: &History, id: usize, views: &Views) -> Modes {
        let read = views.all.iter().map(|config| config.fails_open());
        let modes = &mut self.process(&history.operations[id].role).modes;
        modes.read(read, fault::may_hide_the_mode(history, id));
        *modes
    }

    /// The current config, for an operation to change.
    pub fn edit(&mut self, operation: usize, at_ms: i64) -> &mut Config {
        self.replaced.push(Replaced {
            config: self.current.clone(),
            operation,
            at_ms,
        });
        Rc::make_mut(&mut self.current)
    }

    /// A role's process has read the current config, and no other.
    pub fn cache_current(&mut self, role: &str, now_ms: i64) {
        let current = self.current.clone();
        let process = self.process(role);
        (process.cache).store(&current, now_ms, process.config_cache_ttl);
    }

    /// While nothing runs, only a lagging replica can still show a replaced config.
    pub fn forget_replaced(&mut self, now_ms: i64) {
        (self.replaced).retain(|old| now_ms - old.at_ms <= REPLICA_LAG_MS);
    }

    /// The configs that the table can have shown to a call.
    pub fn readable_by(&self, history: &History, id: usize) -> Vec<Rc<Config>> {
        let operation = &history.operations[id];
        let is_lagging = fault::injected(history, id).any(|fault| fault == Injection::StaleRead);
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
        let is_other = |held: &&Rc<Config>| !uncached.iter().any(|read| Rc::ptr_eq(read, held));
        let cached = process.cache.held(operation.began_ms).filter(is_other);
        let all = uncached.iter().chain(cached).cloned().collect();
        for config in &uncached {
            process
                .cache
                .store(config, now_ms, process.config_cache_ttl);
        }
        Views { uncached, all }
    }
}
