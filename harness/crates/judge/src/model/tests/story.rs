//! Builds a history by hand, with no Python and no store.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::model;
use domain::build::Build;
use domain::build::Player;
use domain::history::{Change, Entry, Exchange, History, Intent, Operation, Outcome};
use domain::message::Ending;
use domain::script::Injection;
use domain::table::config::{Field, Prefix};
use domain::table::{Attribute, Item, Key, Level};
use domain::time::START_MS;
use scenario::invariants::Invariant;

pub const SECOND: i64 = 1000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;

/// It is about `alice` on `chat`, and mostly her limit `x`. Each call is a step.
pub struct Story {
    pub history: History,
    now_ms: i64,
    role: &'static str,
    version: &'static str,
    skew_ms: i64,
    /// Keys that each acquire is given.
    keys: Value,
}

pub fn entity() -> Level {
    Level::new(Some("alice"), Some("chat"))
}

pub fn resource() -> Level {
    Level::new(None, Some("chat"))
}

/// So many a minute.
pub fn rate(capacity: i64) -> Value {
    json!({"x": {"capacity": capacity}})
}

/// So many in an hour from the first use.
pub fn session(capacity: i64) -> Value {
    json!({"x": {"capacity": capacity, "reset_after": 3600}})
}

pub fn raised(class: &str, more: Value) -> Outcome {
    let mut fields = json!({"classes": [class], "message": "", "exceeded": [], "traceback": ""});
    fields
        .as_object_mut()
        .unwrap()
        .extend(more.as_object().cloned().unwrap_or_default());
    Outcome::Ended(Ending::Error(serde_json::from_value(fields).unwrap()))
}

pub fn returned(value: Value) -> Outcome {
    Outcome::Ended(Ending::Value(value))
}

pub fn admitted() -> Outcome {
    returned(json!({"degraded": false}))
}

pub fn limited(wait_ms: i64) -> Outcome {
    let exceeded = json!([{"entity": "alice", "limit": "x"}]);
    let wait = wait_ms as f64 / 1000.0;
    raised(
        "RateLimitExceeded",
        json!({"exceeded": exceeded, "retry_after_seconds": wait}),
    )
}

impl Story {
    pub fn of(level: Level, limits: Value) -> Self {
        let story = Self {
            history: History::default(),
            now_ms: START_MS,
            role: "app",
            version: "0.17.0",
            skew_ms: 0,
            keys: json!({}),
        };
        story.set(level, limits)
    }

    pub fn by(self, role: &'static str, version: &'static str, skew_ms: i64) -> Self {
        Self {
            role,
            version,
            skew_ms,
            ..self
        }
    }

    pub fn with(self, keys: Value) -> Self {
        Self { keys, ..self }
    }

    pub fn wait(mut self, ms: i64) -> Self {
        self.now_ms += ms;
        self
    }

    pub fn begin(&mut self, intent: Intent) -> usize {
        let (id, position) = (self.history.operations.len(), self.history.log.len());
        let is_harness = matches!(intent, Intent::Sweep | Intent::Heat | Intent::Seed);
        let is_client = matches!(intent, Intent::Acquire(_));
        let build = Arc::new(Build::named(self.version));
        self.history.operations.push(Operation {
            step: Some(id),
            role: if is_client { self.role } else { "admin" }.to_owned(),
            player: (!is_harness).then_some(Player {
                build,
                calls_itself: None,
                is_sync: false,
            }),
            intent,
            tenant: None,
            outcome: Outcome::Killed,
            began_ms: self.now_ms,
            ended_ms: self.now_ms,
            skew_ms: self.skew_ms,
            span: position..position,
        });
        self.history.log.push(Entry::Began(id));
        id
    }

    pub fn begin_acquire(&mut self, tokens: i64) -> usize {
        let mut keys = json!({"entity": "alice", "resource": "chat", "consume": {"x": tokens}});
        keys.as_object_mut()
            .unwrap()
            .extend(self.keys.as_object().unwrap().clone());
        self.begin(Intent::Acquire(Arc::new(
            serde_json::from_value(keys).unwrap(),
        )))
    }

    /// A request, which leaves each key with these attributes, or with no item for null.
    pub fn send(&mut self, id: usize, injected: Option<Injection>, writes: Vec<(Key, Value)>) {
        let shards = writes.iter().map(|(key, _)| key.clone()).collect();
        let mut write = |(key, attributes): (Key, Value)| {
            let item = |fields: &serde_json::Map<String, Value>| {
                let mut item = Item::with_key(&key);
                fields
                    .iter()
                    .for_each(|(name, value)| item.set(name, Attribute::from_plain(value)));
                Arc::new(item)
            };
            let after = attributes.as_object().map(item);
            let before = self.history.table.set(key.clone(), after.clone());
            Change { key, before, after }
        };
        let changes = writes.into_iter().map(&mut write).collect();
        self.history.log.push(Entry::Exchange(Exchange {
            shards,
            guards: Vec::new(),
            operation: id,
            at_ms: self.now_ms,
            name: "UpdateItem".to_owned(),
            traits: vec!["bucket"],
            injected,
            changes,
        }));
    }

    pub fn enter_lease(&mut self, id: usize) {
        self.history.log.push(Entry::Admitted(id));
    }

    pub fn end(mut self, id: usize, outcome: Outcome) -> Self {
        self.history.log.push(Entry::Ended(id));
        let own = &mut self.history.operations[id];
        (own.outcome, own.ended_ms, own.span.end) = (outcome, self.now_ms, self.history.log.len());
        self
    }

    pub fn act(mut self, intent: Intent, writes: Vec<(Key, Value)>, outcome: Outcome) -> Self {
        let id = self.begin(intent);
        self.send(id, None, writes);
        self.end(id, outcome)
    }

    pub fn call(self, method: &str, arguments: Value, writes: Vec<(Key, Value)>) -> Self {
        self.act(
            Intent::Call(method.to_owned(), arguments),
            writes,
            returned(Value::Null),
        )
    }

    pub fn set(self, level: Level, limits: Value) -> Self {
        self.set_but_store(level, limits.clone(), &limits)
    }

    pub fn set_but_store(self, level: Level, limits: Value, stored: &Value) -> Self {
        let (method, arguments) = match &level {
            Level::Entity { entity, .. } => (
                "set_limits",
                json!({"entity_id": entity, "resource": "chat", "limits": limits}),
            ),
            _ => (
                "set_resource_defaults",
                json!({"resource": "chat", "limits": limits}),
            ),
        };
        self.call(
            method,
            arguments,
            vec![(Key::config("", &level), attributes(stored))],
        )
    }

    pub fn acquire(mut self, tokens: i64, outcome: Outcome) -> Self {
        let id = self.begin_acquire(tokens);
        self.send(id, None, Vec::new());
        self.end(id, outcome)
    }

    /// One token at a time.
    pub fn admit(self, times: i64) -> Self {
        (0..times).fold(self, |story, _| story.acquire(1, admitted()))
    }

    pub fn refuse(self, tokens: i64) -> Self {
        self.acquire(tokens, limited(0))
    }

    /// A sweep that finds nothing to remove.
    pub fn sweep(self) -> Self {
        self.act(Intent::Sweep, Vec::new(), returned(Value::Null))
    }

    pub fn split(self, is_heated: bool) -> Self {
        let shard = |count| {
            vec![(
                Key::bucket("", "alice", "chat", 0),
                json!({"shard_count": count}),
            )]
        };
        let story = if is_heated {
            self.act(Intent::Heat, shard(1), returned(Value::Null))
        } else {
            self
        };
        story.act(Intent::Aggregate, shard(2), returned(json!({})))
    }

    /// Each invariant that it breaks, and by how much in all.
    pub fn breaks(&self, is_wanted: impl Fn(Invariant) -> bool) -> Vec<(Invariant, i64)> {
        let mut totals = std::collections::BTreeMap::new();
        let violations = model::follow(&self.history).violations.into_iter();
        for violation in violations.filter(|own| !own.is_within_ttl && is_wanted(own.invariant)) {
            *totals.entry(violation.invariant).or_default() += violation.amount;
        }
        totals.into_iter().collect()
    }

    /// All but the waits, which `refuse` does not work out.
    pub fn breaches(&self) -> Vec<(Invariant, i64)> {
        self.breaks(|invariant| invariant != Invariant::RetryAfter)
    }
}

/// A level's attributes. A limit with schedules gives their stored form as `sched` and `rsched`.
fn attributes(limits: &Value) -> Value {
    let mut all = json!({});
    for (name, limit) in limits.as_object().unwrap() {
        let is_hidden = limit.get("reset_after").is_some();
        let prefix = if is_hidden {
            Prefix::Hidden
        } else {
            Prefix::Visible
        };
        let refill = if is_hidden || limit.get("rsched").is_some() {
            &json!(0)
        } else {
            &limit["capacity"]
        };
        for (field, value) in [
            (Field::Capacity, &limit["capacity"]),
            (Field::RefillAmount, refill),
            (Field::RefillPeriod, &json!(60)),
            (Field::ResetAfter, &limit["reset_after"]),
            (Field::Schedule, &limit["sched"]),
            (Field::ResetSchedule, &limit["rsched"]),
            (Field::Soft, &limit["soft"]),
        ] {
            if !value.is_null() {
                all[prefix.attribute(name, field)] = value.clone();
            }
        }
        if let Some(zone) = limit.get("zone") {
            all["sched_tz"] = zone.clone();
        }
    }
    all
}
