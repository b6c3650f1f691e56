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
/// Makes `OWN` a parent as well as a child, and sends no requests.
const GRANDCHILD: &str = "erin";
/// Has no record.
pub const STRANGER: &str = "carol";
pub const PARENT: &str = "org";
pub const OTHER_PARENT: &str = "firm";
pub const RESOURCE: &str = "chat";
/// Has the system's limits.
pub const OTHER_RESOURCE: &str = "embed";
/// Only a manifest has it, for a key that names another resource.
pub const SIBLING: &str = "batch";
/// A namespace besides the default one, with nothing in it.
pub const TENANT: &str = "tenant";
pub const RATE: &str = "rpm";
pub const QUOTA: &str = "daily";
/// Of an entity's own limits. Each wider level has more, so that a fall to it shows.
pub const CAPACITY: u64 = 4;
pub const MIDNIGHT: &str = "0 0 * * *";

/// One for each level that can govern a bucket.
pub const BUCKETS: [(&str, &str); 3] = [
    (OWN, RESOURCE),
    (CHILD, RESOURCE),
    (STRANGER, OTHER_RESOURCE),
];
/// Enough to tell a limit that is raised from one that is gone.
const MOST_ADMITTED: u64 = 3 * CAPACITY;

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
fn written_limits(level: &Level, more: u64) -> Value {
    let capacity = CAPACITY
        + more
        + match level {
            Level::Entity { .. } => 0,
            Level::Resource(_) => 2,
            Level::System => 4,
        };
    json!({
        RATE: {"capacity": capacity},
        QUOTA: {"capacity": capacity, "reset_schedule": [{"cron": MIDNIGHT}]},
    })
}

/// What the stage's levels hold, with `more` added to each capacity.
pub fn manifest(more: u64) -> Value {
    let [resource, own, system] =
        levels().map(|level| json!({"limits": written_limits(&level, more)}));
    let sibling = json!({"limits": {RATE: {"capacity": 2}, "tpm": {"capacity": 100}}});
    let resources = json!({RESOURCE: resource, SIBLING: sibling});
    json!({"system": system, "resources": resources, "entities": {OWN: {"resources": {RESOURCE: own}}}})
}

pub fn set_limits(by: &str, level: &Level, more: u64) -> Step {
    let limits = json!({"limits": written_limits(level, more)});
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

/// A stack, entities, and config at each level. `first` makes the first requests and usage, if anyone does.
pub fn opening(first: Option<&str>) -> Vec<Step> {
    let mut steps = vec![Step::by(USER, Verb::Deploy, json!({}))];
    for parent in [PARENT, OTHER_PARENT] {
        steps.push(Step::by(
            USER,
            Verb::CreateEntity,
            json!({"entity": parent}),
        ));
    }
    steps.push(call(
        USER,
        "register_namespace",
        json!({"namespace": TENANT}),
    ));
    steps.extend([OWN, CHILD].map(|entity| create(USER, entity)));
    steps.push(Step::by(
        USER,
        Verb::CreateEntity,
        json!({"entity": GRANDCHILD, "parent": OWN}),
    ));
    steps.extend(levels().map(|level| set_limits(USER, &level, 0)));
    steps.push(set_limits(
        USER,
        &Level::new(Some(PARENT), None),
        10 * CAPACITY,
    ));
    if let Some(by) = first {
        // Only a second request is counted as usage.
        steps.extend(requests(by, json!({})));
        steps.push(Step::by(
            by,
            Verb::Acquire,
            json!({"entity": OWN, "resource": RESOURCE, "consume": {RATE: 1}}),
        ));
        steps.push(Step::Plain(Verb::Aggregate, json!({})));
    }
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

/// What a role reads back of config and entities.
pub fn stage_readings(by: &str) -> Vec<Step> {
    let of_a_level = |level: Level| {
        let (method, with) = level.method("get");
        call(by, &method, with)
    };
    let of_an_entity = |entity| call(by, "get_entity", json!({"entity_id": entity}));
    let available = |entity| {
        let with = json!({"entity_id": entity, "resource": RESOURCE});
        Step::by(
            by,
            Verb::Call,
            json!({"on": "limiter", "method": "available", "with": with}),
        )
    };
    let mut steps = Vec::from(levels().map(of_a_level));
    steps.extend([OWN, CHILD, GRANDCHILD].map(of_an_entity));
    steps.extend([PARENT, OTHER_PARENT].map(available));
    steps
}

pub fn usage(by: &str) -> Vec<Step> {
    vec![call(
        by,
        "get_usage_snapshots",
        json!({"resource": RESOURCE}),
    )]
}

/// The lists in which an item of a new kind can turn up.
pub fn records(by: &str) -> Vec<Step> {
    vec![
        call(by, "get_usage_summary", json!({"entity_id": OWN})),
        call(by, "get_audit_events", json!({"entity_id": OWN})),
        call(by, "get_children", json!({"parent_id": PARENT})),
        call(by, "get_buckets", json!({"entity_id": OWN})),
        call(
            by,
            "list_entities_with_custom_limits",
            json!({"resource": RESOURCE}),
        ),
        call(by, "list_resources_with_defaults", json!({})),
        call(by, "list_namespaces", json!({})),
        Step::by(
            by,
            Verb::Call,
            json!({"on": "limiter", "method": "get_resource_capacity", "with": {"resource": RESOURCE, "limit_name": RATE}}),
        ),
    ]
}
