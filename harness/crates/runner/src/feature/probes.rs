//! What each older role is made to do around a use. No probe knows what the use means.

use serde_json::{Value, json};

use super::stage::*;
use super::values::FRESH;
use crate::explore::step::Step;
use domain::action::Verb;
use domain::history::Part;
use domain::table::Level;
use domain::time::DAY_MS;

pub const CHANGE: &str = "change";
const HOUR: u64 = 3600;
/// Longer than the TTL of any bucket of the stage.
const LONG: u64 = 60 * DAY_MS.unsigned_abs() / 1000;
/// Longer than audit events and usage are kept.
const PAST_RETENTION: u64 = 7 * LONG;
/// Longer than a client keeps config.
const STALE: u64 = 61;

#[derive(Debug, Clone)]
pub struct Probe {
    pub part: Part,
    /// In the name of its check.
    pub word: &'static str,
    /// Follows "A 0.17.0".
    pub who: &'static str,
    /// Before the use, and after it.
    pub before: Vec<Step>,
    pub after: Vec<Step>,
    /// Whether the older provisioner is given the use's own manifest, right after the use.
    pub reapplies: bool,
}

/// `levels` are those that an admin changes, and `getters` the candidate's new ways to read.
pub fn all(levels: &[Level], getters: &[Step]) -> Vec<Probe> {
    let readings = [stage_readings(PEER), getters.to_vec()].concat();
    let mut probes = clients(&readings);
    probes.extend(admins(levels, &readings));
    probes.push(aggregator(&readings));
    probes.extend(provisioners(&readings));
    probes.push(rollback(&readings));
    probes
}

fn probe(
    part: Part,
    word: &'static str,
    who: &'static str,
    before: Vec<Step>,
    after: &[Vec<Step>],
) -> Probe {
    let after = after.concat();
    Probe {
        part,
        word,
        who,
        before,
        after,
        reapplies: false,
    }
}

fn aggregate(by: Option<&str>) -> Vec<Step> {
    let mut step = Step::Plain(Verb::Aggregate, json!({"batches": 4}));
    by.inspect(|by| step.set("by", (*by).into()));
    vec![step]
}

/// What each client can do with a bucket, as a refill, a reset and a sweep go by.
fn tour(first: &Value, later: &Value, readings: &[Step]) -> Vec<Step> {
    let drain = |by, limit, how: &Value| drains(by, limit, &BUCKETS, how.clone());
    [
        requests(SWAPPED, first.clone()),
        drain(SWAPPED, RATE, first),
        // The other quotas still hold something when they are reset.
        drains(SWAPPED, QUOTA, &BUCKETS[..1], first.clone()),
        pause(30),
        requests(
            SWAPPED,
            joined(
                later.clone(),
                json!({"consume": {RATE: 1}, "adjust": {RATE: 4}}),
            ),
        ),
        pause(STALE),
        requests(
            SWAPPED,
            joined(
                later.clone(),
                json!({"consume": {RATE: 1}, "rollback": true}),
            ),
        ),
        drain(PEER, RATE, &json!({})),
        pause(2 * HOUR),
        drain(SWAPPED, RATE, later),
        pause(12 * HOUR),
        drain(SWAPPED, QUOTA, later),
        aggregate(None),
        usage(PEER),
        readings.to_vec(),
        pause(LONG),
        requests(SWAPPED, first.clone()),
        drain(PEER, RATE, &json!({})),
        // A feature may change what the candidate's later writes store.
        levels().map(|level| set_limits(PEER, &level, 2)).into(),
        pause(STALE),
        requests(SWAPPED, later.clone()),
    ]
    .concat()
}

/// Where a use is seen to change what is admitted.
pub fn running_client(readings: &[Step]) -> Probe {
    let allow = json!({"on_unavailable": "allow"});
    let slow = joined(allow.clone(), json!({"path": "slow"}));
    let (who, steps) = (
        "client that is already running",
        tour(&allow, &slow, readings),
    );
    probe(
        Part::Client,
        "running-client",
        who,
        opening(Some(SWAPPED)),
        &[steps],
    )
}

fn clients(readings: &[Step]) -> Vec<Probe> {
    let block = json!({"on_unavailable": "block"});
    let started = tour(&block, &block, readings);
    let doubling = |how| [heat(Some(0)), requests(SWAPPED, how), shards()].concat();
    let split = [
        doubling(json!({})),
        cool(),
        split_drains(SWAPPED),
        pause(STALE),
        split_drains(PEER),
        pause(STALE),
        doubling(json!({"consume": {RATE: 1}})),
    ];
    vec![
        probe(Part::Client, "client", "client", opening(None), &[started]),
        running_client(readings),
        probe(
            Part::Client,
            "split",
            "client that splits a bucket",
            opening(Some(SWAPPED)),
            &split,
        ),
    ]
}

fn on_buckets(verb: Verb, more: Value) -> Vec<Step> {
    let step = |(entity, resource): &(&str, &str)| {
        Step::Plain(
            verb,
            joined(
                json!({"entity": entity, "resource": resource}),
                more.clone(),
            ),
        )
    };
    BUCKETS[..2].iter().map(step).collect()
}

fn heat(left: Option<u32>) -> Vec<Step> {
    on_buckets(
        Verb::Heat,
        left.map_or(json!({}), |left| json!({"left": left})),
    )
}

fn cool() -> Vec<Step> {
    on_buckets(Verb::Cool, json!({}))
}

fn shards() -> Vec<Step> {
    on_buckets(
        Verb::Show,
        json!({"item": "bucket", "attributes": ["shards"]}),
    )
}

/// Traffic of every kind, and what the aggregator makes of it.
fn activity(aggregator: Option<&str>) -> Vec<Step> {
    let adjusting = |by: i32| requests(PEER, json!({"consume": {RATE: 2}, "adjust": {RATE: by}}));
    let refused = requests(PEER, json!({"consume": {RATE: 2 * CAPACITY}}));
    [
        adjusting(-1),
        aggregate(aggregator),
        adjusting(1),
        refused,
        aggregate(aggregator),
    ]
    .concat()
}

fn split_drains(by: &str) -> Vec<Step> {
    let drain = |limit| drains(by, limit, &BUCKETS[..2], json!({"refusals": 8}));
    [RATE, QUOTA].map(drain).concat()
}

/// What the candidate finds once a role has changed config.
fn aftermath(readings: &[Step]) -> Vec<Step> {
    let drained = drains(PEER, RATE, &BUCKETS, json!({"path": "slow"}));
    [readings.to_vec(), vec![Step::Wait(STALE)], drained].concat()
}

fn admins(levels: &[Level], readings: &[Step]) -> Vec<Probe> {
    let step = |verb, keys| Step::by(SWAPPED, verb, keys);
    let on_levels = |make: &dyn Fn(&Level) -> Step| Vec::from_iter(levels.iter().map(make));
    let on_entities = |make: &dyn Fn(&str) -> Step| Vec::from([OWN, CHILD].map(make));
    let write_back = on_levels(&|level| {
        let (setter, place) = level.method("set");
        // The system's own getter returns more than limits.
        let getter = level
            .method("get")
            .0
            .replace("system_defaults", "system_limits");
        let limits = json!({"limits": {"returned_by": getter, "with": place}});
        call(SWAPPED, &setter, joined(place, limits))
    });
    let set = |by, more| on_levels(&|level| set_limits(by, level, more));
    let switch = |verb| {
        [json!({"resource": RESOURCE}), json!({"entity": OWN})]
            .map(|keys| step(verb, keys))
            .into()
    };
    let bucket = |entity: &str| json!({"entity": entity, "resource": RESOURCE});
    let newcomer = [("dave", RESOURCE)];
    let delete = |entity: &str| call(SWAPPED, "delete_entity", json!({"entity_id": entity}));
    let admin = |word, who, steps: &[Vec<Step>]| {
        let before = [opening(Some(PEER)), vec![step(Verb::Open, json!({}))]].concat();
        probe(
            Part::Admin,
            word,
            who,
            before,
            &[steps.concat(), aftermath(readings)],
        )
    };
    let mut purge = admin("purge", "admin who deletes the namespace", &[]);
    purge.before.push(step(
        Verb::Call,
        json!({"method": "namespace_id", "keep": {"id": "value"}}),
    ));
    purge.after = activity(None);
    purge.after.extend([
        call(SWAPPED, "delete_namespace", json!({"namespace": "default"})),
        call(
            SWAPPED,
            "purge_namespace",
            json!({"namespace_id": {"kept": "id"}}),
        ),
    ]);
    let mut recover = admin(
        "recover",
        "admin who deletes a namespace and recovers it",
        &[],
    );
    let tenant = json!({"method": "register_namespace", "with": {"namespace": TENANT}, "keep": {"id": "value"}});
    recover.before.push(step(Verb::Call, tenant));
    // The use may have given it the other name.
    recover.after = Vec::from(
        [TENANT, FRESH].map(|name| call(SWAPPED, "delete_namespace", json!({"namespace": name}))),
    );
    recover.after.extend([
        call(
            SWAPPED,
            "recover_namespace",
            json!({"namespace_id": {"kept": "id"}}),
        ),
        call(PEER, "list_namespaces", json!({})),
    ]);
    let mut replace = admin(
        "set-limits",
        "admin who sets other limits on a level",
        &[set(SWAPPED, 2)],
    );
    // A use may have created it.
    replace
        .after
        .push(set_limits(SWAPPED, &Level::new(Some(STRANGER), None), 2));
    replace.after.extend(pause(PAST_RETENTION));
    replace.after.extend(
        [OWN, STRANGER].map(|entity| call(PEER, "get_audit_events", json!({"entity_id": entity}))),
    );
    let mut read = admin("read", "admin who reads", &[]);
    read.after = [
        activity(None),
        stage_readings(SWAPPED),
        usage(SWAPPED),
        records(SWAPPED),
    ]
    .concat();
    vec![
        read,
        admin(
            "write-back",
            "admin who reads a level's limits and writes them back",
            &[write_back],
        ),
        replace,
        admin(
            "disable",
            "admin who disables and enables again",
            &[
                switch(Verb::Disable),
                requests(PEER, json!({})),
                switch(Verb::ClearDisabled),
            ],
        ),
        admin(
            "create",
            "admin who creates an entity",
            &[
                vec![create(SWAPPED, newcomer[0].0)],
                drains(PEER, RATE, &newcomer, json!({})),
            ],
        ),
        admin(
            "move",
            "admin who resets and moves an entity",
            &[
                on_entities(&|entity| step(Verb::ResetBucket, bucket(entity))),
                drains(PEER, QUOTA, &BUCKETS[..2], json!({})),
                on_entities(&|entity| {
                    step(
                        Verb::SetParent,
                        json!({"entity": entity, "parent": OTHER_PARENT}),
                    )
                }),
            ],
        ),
        admin(
            "delete-level",
            "admin who deletes a level",
            &[
                activity(None),
                on_levels(&|level| step(Verb::DeleteLimits, place(level))),
                set(PEER, 0),
            ],
        ),
        admin(
            "delete-entity",
            "admin who deletes an entity",
            &[
                activity(None),
                [OWN, CHILD, STRANGER, OTHER_PARENT].map(delete).into(),
                on_entities(&|entity| create(PEER, entity)),
            ],
        ),
        purge,
        recover,
    ]
}

/// An aggregator splits only a bucket that was refilled a moment ago, as the slow path does it.
fn doubling_by(aggregator: Option<&str>) -> Vec<Step> {
    let request = |path| requests(PEER, json!({"consume": {RATE: 1}, "path": path}));
    [
        request("slow"),
        aggregate(aggregator),
        heat(None),
        request("fast"),
        aggregate(aggregator),
        shards(),
    ]
    .concat()
}

/// Makes each kind of item, with each part of zae-limiter.
pub fn everyday() -> Vec<Step> {
    let disabling = Step::by(PEER, Verb::Disable, json!({"entity": OWN}));
    [
        opening(Some(PEER)),
        doubling_by(None),
        cool(),
        activity(None),
        vec![
            provision(USER, manifest(1)),
            set_limits(PEER, &Level::System, 0),
            disabling,
        ],
    ]
    .concat()
}

fn aggregator(readings: &[Step]) -> Probe {
    let drain = |limit| drains(PEER, limit, &BUCKETS, json!({}));
    let take = || aggregate(Some(SWAPPED));
    let doubling = doubling_by(Some(SWAPPED));
    let steps = [
        activity(Some(SWAPPED)),
        drain(RATE),
        drains(PEER, QUOTA, &BUCKETS[..1], json!({})),
        pause(30),
        take(),
        drain(RATE),
        pause(14 * HOUR),
        take(),
        usage(PEER),
        doubling.clone(),
        cool(),
        split_drains(PEER),
        take(),
        usage(PEER),
        readings.to_vec(),
        pause(STALE),
        doubling,
    ];
    probe(
        Part::Aggregator,
        "aggregator",
        "aggregator",
        opening(Some(PEER)),
        &steps,
    )
}

pub fn provision(by: &str, manifest: Value) -> Step {
    Step::by(by, Verb::Provision, json!({"manifest": manifest}))
}

fn provisioners(readings: &[Step]) -> [Probe; 3] {
    let provisioner = |word, who, steps: Vec<Step>| {
        let before = [opening(Some(PEER)), vec![provision(USER, manifest(0))]].concat();
        probe(
            Part::Provisioner,
            word,
            who,
            before,
            &[steps, aftermath(readings)],
        )
    };
    let dropped = vec![provision(SWAPPED, json!({})), provision(PEER, manifest(0))];
    [
        Probe {
            reapplies: true,
            ..provisioner(
                "keep",
                "provisioner that applies the same manifest again",
                Vec::new(),
            )
        },
        provisioner(
            CHANGE,
            "provisioner that changes a level's limits",
            vec![provision(SWAPPED, manifest(2))],
        ),
        provisioner("drop", "provisioner that drops a level", dropped),
    ]
}

fn rollback(readings: &[Step]) -> Probe {
    let deploy = |by| vec![Step::by(by, Verb::Deploy, json!({}))];
    let steps = [
        deploy(SWAPPED),
        drains(SWAPPED, RATE, &BUCKETS, json!({})),
        pause(30),
        aggregate(None),
        deploy(USER),
        aftermath(readings),
    ];
    // What can fail here is a client's doing: the Lambdas have probes of their own.
    probe(
        Part::Cli,
        "rollback",
        "fleet after a rollback",
        opening(Some(PEER)),
        &steps,
    )
}
