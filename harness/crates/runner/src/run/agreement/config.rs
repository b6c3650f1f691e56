//! The client's and the provisioner's readers of config.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::check;
use crate::chance::Chance;
use domain::release::{Capability, Release};
use domain::table::config::{FIELDS, Field, Prefix, TIME_ZONE};

const NAMES: [&str; 4] = ["rpm", "tpm", "session", "daily"];
const ODD_NAMES: [&str; 14] = [
    "a_cp", "l_x", "w_x", "x_rsa", "x_sched", "a_b_c", "a.b-c", "RPM", "wcu", "9x", "_x", "né",
    "a b", "a#b",
];
const SCHEDULES: [&str; 5] = [
    "1h9-17s500",
    "1w1-5c20",
    "1m*/15a3p30",
    "1h0-5s2000;h22,23c1",
    "1D1M1s1",
];
const ZONES: [&str; 4] = ["Asia/Tokyo", "Mars/Base", "utc", ""];
const BILLION: i64 = 1_000_000_000;
const RESETS: [&str; 3] = ["1m0h0", "1m0h0D1", "1m30h6w1;m0h0w6"];
const ODD_SCHEDULES: [&str; 12] = [
    "",
    "1",
    "h9s500",
    "2h9s500",
    "1h24s500",
    "1h9s0",
    "1h9s500c3",
    "1h9h10s5",
    "1x",
    "1h9s500;",
    "1D30M2",
    "-",
];

fn limit(random: &mut Rng, item: &mut Map<String, Value>) {
    let name = match random.u8(..12) {
        0 => random.one_of(&ODD_NAMES).to_owned(),
        1 => "n".repeat(random.usize(63..=66)),
        _ => random.one_of(&NAMES).to_owned(),
    };
    let (capacity, kind) = (random.u32(1..1000), random.u8(..8));
    let (refill, extra) = match kind {
        0 | 1 => (0, Some((Field::ResetAfter, json!(18_000)))),
        2 => (0, Some((Field::ResetAfter, json!(60)))),
        3 => (
            0,
            Some((Field::ResetSchedule, json!(random.one_of(&RESETS)))),
        ),
        4 => (
            capacity,
            Some((Field::Schedule, json!(random.one_of(&SCHEDULES)))),
        ),
        5 => (capacity, Some((Field::Soft, json!(random.bool())))),
        _ => (random.u32(1..1000), None),
    };
    let prefix = if kind < 2 {
        Prefix::Hidden
    } else {
        Prefix::Visible
    };
    let fields = [
        (Field::Capacity, json!(capacity)),
        (Field::RefillAmount, json!(refill)),
        (Field::RefillPeriod, json!(60)),
    ];
    for (field, value) in fields.into_iter().chain(extra) {
        item.insert(prefix.attribute(&name, field), value);
    }
}

fn damage(random: &mut Rng, item: &mut Map<String, Value>) {
    let prefix = random.one_of(&[Prefix::Visible, Prefix::Hidden]);
    let stray = prefix.attribute(random.one_of(&NAMES), random.one_of(FIELDS).field);
    let name = random
        .choice(item.keys().cloned().collect::<Vec<_>>())
        .filter(|_| random.u8(..3) > 0)
        .unwrap_or(stray);
    let value = match random.u8(..8) {
        0 | 1 => return drop(item.remove(&name)),
        2 => return drop(item.insert(TIME_ZONE.into(), random.one_of(&ZONES).into())),
        3 => json!(random.one_of(&[&ODD_SCHEDULES[..], &SCHEDULES, &RESETS].concat())),
        4 => random.one_of(&[json!("5"), json!(true), json!(null), json!([1]), json!(1.5)]),
        _ => json!(random.one_of(&[0, -1, 1, 7, BILLION, BILLION + 1, 1_000_000 * BILLION + 1])),
    };
    item.insert(name, value);
}

/// Replaces one level and reads it. The other levels keep what earlier trials left, so that readers fall through to it.
fn draw(random: &mut Rng, _: usize) -> Vec<Value> {
    let mut item = Map::new();
    (0..random.u8(..4)).for_each(|_| limit(random, &mut item));
    (0..random.one_of(&[0, 0, 1, 1, 2])).for_each(|_| damage(random, &mut item));
    let (entity, resource) = (
        random.bool().then_some("alice"),
        random.bool().then_some("chat"),
    );
    let walk = |reader| json!({"read": {"by": "it", "entity": "alice", "resource": "chat", "reader": reader}});
    vec![
        json!({"seed": {"item": "config", "entity": entity, "resource": resource, "remove": ["l_*", "w_*", TIME_ZONE], "set": item}}),
        json!({"read": {"by": "it", "entity": entity, "resource": resource}}),
        walk("resolver"),
        walk("provisioner"),
    ]
}

#[test]
fn every_reader_agrees_on_generated_levels() {
    check(Release::OLDEST, 1, draw, |trial| {
        // 0.13's provisioner reads no config.
        let readers = ["level", "resolver"].into_iter().chain(
            trial
                .release
                .has(Capability::Schedules)
                .then_some("provisioner"),
        );
        let (reader, seen) = readers
            .zip(&trial.seen[1..])
            .find(|(_, seen)| seen["agrees"] != true)?;
        Some(format!("{reader}: {}", seen["detail"]))
    });
}
