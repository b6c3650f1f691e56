//! `inspect` finds no error in a table that one release has lived in.

use fastrand::Rng;
use itertools::{Itertools, iproduct};
use serde_json::{Value, json};

use super::{assert_no_objection, item_count, observe, play};
use crate::chance::Chance;
use crate::run::Engine;
use domain::hazard::Callers;
use domain::release::{Capability, Release};
use inspector::{Fleet, Severity, Survey};

const MOVES: usize = 40;
const ENTITIES: [&str; 3] = ["alice", "bob", "carol"];

/// The same names at every level: a limit that is added or removed under traffic can really lock
/// callers out.
fn limits(random: &mut Rng, release: Release) -> Value {
    let mut capacity = || random.one_of(&[80, 200, 1000]);
    let mut limits = json!({"rpm": {"capacity": capacity()}});
    if release.has(Capability::Schedules) {
        let resets = json!([{"cron": "0 0 * * *", "tz": "America/New_York"}]);
        limits["daily"] = json!({"capacity": capacity(), "reset_schedule": resets});
    }
    if release.has(Capability::SessionQuotas) {
        limits["session"] = json!({"capacity": capacity(), "reset_after_seconds": 18000});
    }
    if release.has(Capability::Schedules) && random.bool() {
        let name = random.one_of(&["rpm", "daily"]);
        let scale = random.one_of(&[0.5, 2.0]);
        limits[name]["schedule"] =
            json!([{"cron": "* 5-11 * * *", "tz": "America/New_York", "scale": scale}]);
    }
    limits
}

fn next_move(random: &mut Rng, release: Release) -> Vec<Value> {
    let entity = random.one_of(&ENTITIES);
    let bucket = json!({"entity": entity, "resource": "chat"});
    let by_it = json!([bucket, {"by": "it"}]);
    let limits = limits(random, release);
    let amount = random.u32(1..10);
    let names = limits.as_object().unwrap().keys();
    let consume: Value = names.map(|name| (name.clone(), amount)).collect();
    let acquire = json!({"acquire": {"use": by_it, "consume": consume}});
    let has_top_ups = release.has(Capability::TopUps);
    match random.usize(..16) {
        0..=2 => vec![json!({"set_limits": {"use": by_it, "limits": limits}})],
        3 => vec![json!({"set_limits": {"by": "it", "resource": "chat", "limits": limits}})],
        4 => {
            let name = random.one_of(&["qps", "rpm"]);
            let passed = json!({"limits": {name: {"capacity": 5}}, "consume": {name: 1}});
            vec![
                json!({"acquire": {"by": "it", "entity": format!("key-{name}"), "resource": "chat", "use": passed}}),
            ]
        }
        5 => vec![json!({"wait": random.one_of(&["2m", "6h", "1d"])})],
        6 => vec![json!({"sweep": {}})],
        7 => vec![json!({"aggregate": {"batches": 3}})],
        8 => vec![
            acquire.clone(),
            json!({"heat": {"use": bucket, "left": 0}}),
            acquire,
            json!({"cool": bucket}),
        ],
        9 if has_top_ups => vec![json!({"top_up": {"use": by_it, "amounts": {"daily": 50}}})],
        10 if has_top_ups => vec![json!({"reset_bucket": {"use": by_it}})],
        _ => vec![acquire],
    }
}

fn steps(random: &mut Rng, release: Release) -> Vec<Value> {
    let mut steps = vec![
        json!({"create_entity": {"by": "it", "entity": "org"}}),
        json!({"create_entity": {"by": "it", "entity": "alice", "parent": "org", "cascade": true}}),
        json!({"set_limits": {"by": "it", "resource": "chat", "limits": limits(random, release)}}),
    ];
    for _ in 0..MOVES {
        steps.extend(next_move(random, release));
        steps.push(json!({"inspect": {"fleet": [release.name()], "callers": "pass-limits"}}));
    }
    // A dump without any bucket is taken for a part.
    let one = json!({"by": "it", "entity": "last", "resource": "chat", "consume": {"rpm": 1}});
    steps.push(json!({"acquire": one}));
    steps
}

/// Before 0.16 a lowered quota can really keep its old balance. Then the error is right, and the
/// build must show it by admitting more than the allowance.
fn admits_too_many(engine: &Engine, release: Release, steps: &[Value], message: &str) -> bool {
    let between = |before: &str, after: char| {
        let (_, rest) = message.split_once(before)?;
        rest.split(after).next()
    };
    let Some(Ok(allowance)) = between("allowance of ", '\n').map(str::parse::<u64>) else {
        return false;
    };
    let (entity, limit) = (between(" of ", '\''), between("`", '`').unwrap());
    let amount = allowance.div_ceil(100);
    let keys =
        json!({"by": "it", "entity": entity, "resource": "chat", "consume": {limit: amount}});
    let steps = [steps, &[json!({"drain": keys})]].concat();
    let observed = observe(&play(engine, "it", release, &steps));
    observed[steps.len() - 1]["admitted"].as_u64().unwrap() * amount > allowance
}

fn false_error(engine: &Engine, release: Release, seed: u64) -> Option<String> {
    let steps = steps(&mut Rng::with_seed(seed), release);
    let history = play(engine, "it", release, &steps);
    let observed = observe(&history);
    let admitted = observed.iter().filter(|seen| seen["admitted"] == 1);
    if admitted.count() < MOVES / 10 {
        return Some(format!("hardly anything was admitted\n{}", json!(steps)));
    }
    let has_error = |seen: &Value| seen["errors"][0].is_string();
    if let Some(step) = observed.iter().position(has_error) {
        let (seen, steps) = (&observed[step], &steps[..=step]);
        let detail = seen["detail"].as_str().unwrap();
        let is_shown = |message| admits_too_many(engine, release, steps, message);
        let is_true = seen["errors"] == json!(["over-allowance"]) && detail.lines().any(is_shown);
        return (!is_true).then(|| format!("{detail}\n{}", json!(steps)));
    }
    let mut as_a_dump = Survey::of_whole_table(&history.table);
    as_a_dump.is_whole = false;
    let mut error = None;
    let fleet = Fleet::new(vec![release.version()]).with_callers(Callers::PassLimits);
    as_a_dump.examine(&fleet, &mut |finding| {
        if finding.severity == Severity::Error {
            error = Some(format!("as a dump: {}", finding.message));
        }
    });
    error
}

#[test]
fn a_healthy_table_gets_no_error() {
    let seeds = 0..item_count().div_ceil(150) as u64;
    let trials = iproduct!(Release::all(), seeds).collect_vec();
    assert_no_objection(&trials, |engine, &(release, seed)| {
        let why = false_error(engine, release, seed);
        Vec::from_iter(why.map(|why| format!("{}, seed {seed}: {why}", release.name())))
    });
}
