//! Builds a history by hand, with no Python and no store.

use std::sync::Arc;

pub use serde_json::{Value, json};

use crate::model;
use domain::build::{Build, Player};
pub use domain::history::Intent;
use domain::history::{Change, Entry, Exchange, History, Operation, Outcome};
use domain::message::Ending;
use domain::script::Injection;
use domain::table::config::{Field, Prefix};
use domain::table::{Attribute, Item, Key, Level};
use domain::time::START_MS;
pub use scenario::invariants::Invariant::{self, *};

/// An allowance's two tests. Its story uses it to the full if `past` is 0, and goes one step further if it is 1.
macro_rules! test_bound {
    ($invariant:expr, $story:expr) => {
        const STORY: fn(i64) -> Story = $story;

        #[test]
        fn within_the_bound() {
            assert_eq!(STORY(0).breaches(), []);
        }

        #[test]
        fn just_past_the_bound() {
            let broken = STORY(1).breaches().into_iter().map(|breach| breach.0);
            assert_eq!(Vec::from_iter(broken), [$invariant]);
        }
    };
}
pub(crate) use test_bound;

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

/// `x` is a session quota of 10, and `y` a rate limit.
pub fn session_and_rate() -> Value {
    json!({"x": session(10)["x"], "y": {"capacity": 10}})
}

/// `alice` has 10 a minute.
pub fn ten() -> Story {
    Story::of(entity(), rate(10))
}

/// A write of her first shard.
pub fn shard(attributes: Value) -> Vec<(Key, Value)> {
    vec![(Key::bucket("", "alice", "chat", 0), attributes)]
}

fn merged(mut keys: Value, more: &Value) -> Value {
    (keys.as_object_mut().unwrap()).extend(more.as_object().unwrap().clone());
    keys
}

pub fn alice(more: Value) -> Value {
    merged(json!({"entity_id": "alice", "resource": "chat"}), &more)
}

pub fn raised(class: &str) -> Outcome {
    raised_with(json!({"classes": [class], "exceeded": []}))
}

fn raised_with(fields: Value) -> Outcome {
    let fields = merged(fields, &json!({"message": "", "traceback": ""}));
    Outcome::Ended(Ending::Error(serde_json::from_value(fields).unwrap()))
}

pub fn returned(value: Value) -> Outcome {
    Outcome::Ended(Ending::Value(value))
}

pub fn admitted() -> Outcome {
    returned(json!({"degraded": false}))
}

pub fn limited(wait_ms: i64) -> Outcome {
    raised_with(json!({
        "classes": ["RateLimitExceeded"],
        "exceeded": [{"entity": "alice", "limit": "x"}],
        "retry_after_seconds": wait_ms as f64 / 1000.0,
    }))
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

    pub fn by(mut self, role: &'static str, version: &'static str, skew_ms: i64) -> Self {
        (self.role, self.version, self.skew_ms) = (role, version, skew_ms);
        self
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
            player: (!is_harness).then(|| Player::new(&build, false)),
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
        let keys = json!({"entity": "alice", "resource": "chat", "consume": {"x": tokens}});
        let acquire = serde_json::from_value(merged(keys, &self.keys)).unwrap();
        self.begin(Intent::Acquire(Arc::new(acquire)))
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
            charges: Vec::new(),
            changes,
        }));
    }

    pub fn last_request(&mut self) -> &mut Exchange {
        let mut entries = self.history.log.iter_mut().rev();
        let last = entries.find_map(|entry| match entry {
            Entry::Exchange(exchange) => Some(exchange),
            _ => None,
        });
        last.expect("it has sent one")
    }

    pub fn enter_lease(&mut self, id: usize) {
        self.history.log.push(Entry::Admitted(id));
    }

    pub fn end(mut self, id: usize, outcome: Outcome) -> Self {
        self.history.log.push(Entry::Ended(id));
        let call = &mut self.history.operations[id];
        (call.outcome, call.ended_ms) = (outcome, self.now_ms);
        call.span.end = self.history.log.len();
        self
    }

    pub fn act(mut self, intent: Intent, writes: Vec<(Key, Value)>, outcome: Outcome) -> Self {
        let id = self.begin(intent);
        self.send(id, None, writes);
        self.end(id, outcome)
    }

    pub fn call(self, method: &str, arguments: Value, writes: Vec<(Key, Value)>) -> Self {
        let intent = Intent::Call(method.to_owned(), arguments);
        self.act(intent, writes, returned(Value::Null))
    }

    /// A call about her bucket that returns.
    pub fn on_alice(self, method: &str, more: Value) -> Self {
        self.call(method, alice(more), Vec::new())
    }

    /// One that ends otherwise, or returns a value.
    pub fn ask(self, method: &str, more: Value, outcome: Outcome) -> Self {
        let intent = Intent::Call(method.to_owned(), alice(more));
        self.act(intent, Vec::new(), outcome)
    }

    pub fn set(self, level: Level, limits: Value) -> Self {
        self.set_but_store(level, limits.clone(), &limits)
    }

    pub fn set_but_store(self, level: Level, limits: Value, stored: &Value) -> Self {
        let writes = vec![(Key::config("", &level), attributes(stored))];
        let on = |resource: &str| json!({"resource": resource, "limits": limits});
        match level {
            Level::Entity { resource, .. } => self.call("set_limits", alice(on(&resource)), writes),
            _ => self.call("set_resource_defaults", on("chat"), writes),
        }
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

    pub fn split(mut self, is_heated: bool) -> Self {
        let counting = |count| shard(json!({"shard_count": count}));
        if is_heated {
            self = self.act(Intent::Heat, counting(1), returned(Value::Null));
        }
        self.act(Intent::Aggregate, counting(2), returned(json!({})))
    }

    /// Each invariant that it breaks, and by how much in all.
    pub fn breaks(&self, is_wanted: impl Fn(Invariant) -> bool) -> Vec<(Invariant, i64)> {
        let mut totals = std::collections::BTreeMap::new();
        let violations = model::follow(&self.history).violations.into_iter();
        for violation in violations.filter(|v| !v.is_within_ttl && is_wanted(v.invariant)) {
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
        let prefix = [Prefix::Visible, Prefix::Hidden][usize::from(is_hidden)];
        let is_quota = is_hidden || limit.get("rsched").is_some();
        let refill = if is_quota {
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
