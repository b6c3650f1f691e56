//! The table on which every use is tried, and the steps that the probes are made of.

use serde_json::{Value, json};

use crate::explore::step::Step;
use domain::action::Verb;
use domain::limits::with;
use domain::table::Level;

/// The candidate, which sets the stage and takes the use's steps.
pub const USER: &str = "new";
/// Another process of the candidate, which makes traffic and reads back.
pub const PEER: &str = "peer";
/// The role that is swapped for an older release.
pub const SWAPPED: &str = "old";

/// Has limits of its own. Its parent is not debited.
pub const OWN: &str = "alice";
/// Has the resource's limits, and debits its parent.
pub const CHILD: &str = "bob";
/// Has no record.
pub const STRANGER: &str = "carol";
pub const PARENT: &str = "org";
pub const OTHER_PARENT: &str = "firm";
pub const RESOURCE: &str = "chat";
/// Has the system's limits.
pub const OTHER_RESOURCE: &str = "embed";
pub const RATE: &str = "rpm";
pub const QUOTA: &str = "daily";
pub const CAPACITY: u64 = 6;
pub const MIDNIGHT: &str = "0 0 * * *";

/// One for each level that can govern a bucket.
pub const BUCKETS: [(&str, &str); 3] = [
    (OWN, RESOURCE),
    (CHILD, RESOURCE),
    (STRANGER, OTHER_RESOURCE),
];
/// Enough to tell a limit that is raised from one that is gone.
const MOST_ADMITTED: u64 = 2 * CAPACITY + 2;

pub fn levels() -> [Level; 3] {
    [
        Level::new(None, Some(RESOURCE)),
        Level::new(Some(OWN), Some(RESOURCE)),
        Level::System,
    ]
}

/// As the library takes them.
pub fn limits(capacity: u64) -> Value {
    json!({
        RATE: {"capacity": capacity, "refill_amount": capacity, "refill_period_seconds": 60},
        QUOTA: {"capacity": capacity, "refill_amount": 0, "refill_period_seconds": 60, "reset_schedule": [{"cron": MIDNIGHT}]},
    })
}

/// As a manifest has them.
fn written_limits(capacity: u64) -> Value {
    json!({
        RATE: {"capacity": capacity},
        QUOTA: {"capacity": capacity, "reset_schedule": [{"cron": MIDNIGHT}]},
    })
}

/// It says what the stage's levels hold.
pub fn manifest() -> Value {
    let level = json!({"limits": written_limits(CAPACITY)});
    let resources = json!({RESOURCE: level});
    json!({"system": level, "resources": resources, "entities": {OWN: {"resources": resources}}})
}

pub fn set_limits(by: &str, level: &Level, capacity: u64) -> Step {
    let limits = json!({"limits": written_limits(capacity)});
    Step::by(by, Verb::SetLimits, joined(place(level), limits))
}

/// The keys that name a level in a step.
pub fn place(level: &Level) -> Value {
    let (entity, resource) = level.owner();
    let named = [("entity", entity), ("resource", resource)].into_iter();
    named.filter_map(|(key, name)| Some((key, name?))).collect()
}

pub fn joined(keys: Value, more: Value) -> Value {
    with(keys, more.as_object().expect("they are keys"))
}

pub fn call(by: &str, method: &str, with: Value) -> Step {
    Step::by(by, Verb::Call, json!({"method": method, "with": with}))
}

pub fn create(by: &str, entity: &str) -> Step {
    let keys = json!({"entity": entity, "parent": PARENT, "cascade": entity != OWN});
    Step::by(by, Verb::CreateEntity, keys)
}

/// A stack, entities, and config at each level. `first` makes the first requests, if anyone does.
pub fn opening(first: Option<&str>) -> Vec<Step> {
    let mut steps = vec![Step::by(USER, Verb::Deploy, json!({}))];
    for parent in [PARENT, OTHER_PARENT] {
        steps.push(Step::by(
            USER,
            Verb::CreateEntity,
            json!({"entity": parent}),
        ));
    }
    steps.extend([OWN, CHILD].map(|entity| create(USER, entity)));
    steps.extend(levels().map(|level| set_limits(USER, &level, CAPACITY)));
    steps.push(set_limits(
        USER,
        &Level::new(Some(PARENT), None),
        10 * CAPACITY,
    ));
    steps.extend(first.into_iter().flat_map(|by| requests(by, json!({}))));
    steps
}

/// One acquire of both limits on each bucket.
pub fn requests(by: &str, how: Value) -> Vec<Step> {
    let request = |(entity, resource)| {
        let keys = json!({"entity": entity, "resource": resource, "consume": {RATE: 1, QUOTA: 1}});
        Step::by(by, Verb::Acquire, joined(keys, how.clone()))
    };
    BUCKETS.map(request).into()
}

pub fn drains(by: &str, limit: &str, buckets: &[(&str, &str)], how: Value) -> Vec<Step> {
    let drain = |(entity, resource): &(&str, &str)| {
        let keys = json!({
            "entity": entity, "resource": resource, "consume": {limit: 1}, "times": MOST_ADMITTED, "refusals": 1,
        });
        Step::by(by, Verb::Drain, joined(keys, how.clone()))
    };
    buckets.iter().map(drain).collect()
}

/// DynamoDB sweeps while time passes.
pub fn pause(seconds: u64) -> Vec<Step> {
    vec![Step::Wait(seconds), Step::Plain(Verb::Sweep, json!({}))]
}

/// What the candidate reads back of config and entities.
pub fn readings() -> Vec<Step> {
    let of_a_level = |level: Level| {
        let (method, with) = level.method("get");
        call(PEER, &method, with)
    };
    let of_an_entity = |entity| call(PEER, "get_entity", json!({"entity_id": entity}));
    let available = |entity| {
        let with = json!({"entity_id": entity, "resource": RESOURCE});
        Step::by(
            PEER,
            Verb::Call,
            json!({"on": "limiter", "method": "available", "with": with}),
        )
    };
    let mut steps = Vec::from(levels().map(of_a_level));
    steps.extend([OWN, CHILD].map(of_an_entity));
    steps.extend([PARENT, OTHER_PARENT].map(available));
    steps
}

pub fn usage() -> Vec<Step> {
    vec![call(
        PEER,
        "get_usage_snapshots",
        json!({"resource": RESOURCE}),
    )]
}
