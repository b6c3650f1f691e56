//! The gate, the ratchet and the check at open.

use fastrand::Rng;
use serde_json::{Value, json};

use super::check;
use crate::chance::Chance;
use domain::emulate::gate::{self, Decision};
use domain::release::{Capability, Release};
use domain::table::version_record::VersionRecord;

const RELEASES: [&str; 9] = [
    "0.0.0", "0.9.0", "0.14.9", "0.15.0", "0.15.1", "0.16", "0.16.0", "0.17.0", "0.100.0",
];
const SUFFIXES: [&str; 12] = [
    "",
    "",
    "",
    "",
    "rc1",
    "-beta",
    ".dev3+gabc",
    "+local",
    ".post1",
    ".1",
    "-",
    "x",
];

fn version(random: &mut Rng) -> String {
    let (release, suffix) = (random.one_of(&RELEASES), random.one_of(&SUFFIXES));
    format!("{}{release}{suffix}", random.one_of(&["", "", "", "v"]))
}

fn record(set_version: &Value) -> VersionRecord {
    let text = |key: &str| set_version["set_version"][key].as_str().map(str::to_owned);
    VersionRecord {
        stamp: text("stamp"),
        minimum: text("minimum"),
    }
}

#[test]
fn the_gate_and_the_ratchet_agree() {
    let draw = |random: &mut Rng, _| {
        let stamp = (random.u8(..10) > 0).then(|| version(random));
        let forget = stamp.is_none().then_some("stamp");
        let limits = json!({"session": {"capacity": 3, "reset_after_seconds": 60}});
        let write = match random.bool() {
            true => json!({"set_limits": {"by": "it", "resource": "chat", "limits": limits}}),
            false => {
                json!({"provision": {"by": "it", "manifest": {"resources": {"chat": {"limits": limits}}}}})
            }
        };
        vec![
            json!({"set_version": {"stamp": stamp, "minimum": version(random), "forget": forget}}),
            write,
            json!({"stack": {}}),
        ]
    };
    let oldest = Release::introducing(Capability::VersionGate);
    check(oldest, 4, draw, |trial| {
        let real = match trial.seen[1]["can_auto_update"].as_bool() {
            Some(can_auto_update) => Decision::Refused { can_auto_update },
            None => Decision::Stored {
                minimum: trial.seen[2]["minimum"].as_str().map(str::to_owned),
            },
        };
        let emulated = gate::write(
            Some(&record(&trial.steps[0])),
            trial.release.name(),
            Release::introducing(Capability::SessionQuotas).first(),
        );
        (real != emulated)
            .then(|| format!("the emulator gives {emulated:?}; the build gives {real:?}"))
    });
}

#[test]
fn the_check_at_open_agrees() {
    let draw = |random: &mut Rng, _| {
        vec![
            json!({"set_version": {"stamp": "0.100.0", "minimum": version(random)}}),
            json!({"restart": {"by": "it"}}),
        ]
    };
    check(Release::OLDEST, 10, draw, |trial| {
        let refuses = gate::refuses_to_open(
            trial.release,
            &record(&trial.steps[0]),
            trial.release.name(),
        );
        (refuses == (trial.seen[1]["outcome"] == "ok"))
            .then(|| format!("the build gives {:?}", trial.seen[1]))
    });
}
