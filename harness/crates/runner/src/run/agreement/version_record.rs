//! The gate, the ratchet and the check at open.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Trial, check, one_of};
use domain::emulate::gate::{self, Decision};
use domain::release::{Capability, Release};
use domain::table::version_record::VersionRecord;

fn version(random: &mut Rng) -> String {
    let release = one_of(
        random,
        &[
            "0.0.0", "0.9.0", "0.14.9", "0.15.0", "0.15.1", "0.16", "0.16.0", "0.17.0", "0.100.0",
        ],
    );
    let suffix = one_of(
        random,
        &[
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
        ],
    );
    format!("{}{release}{suffix}", one_of(random, &["", "", "", "v"]))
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
    check(
        Release::introducing(Capability::VersionGate),
        4,
        draw,
        |Trial {
             release,
             steps,
             seen,
             ..
         }| {
            let real = match seen[1].get("can_auto_update").and_then(Value::as_bool) {
                Some(can_auto_update) => Decision::Refused { can_auto_update },
                None => Decision::Stored {
                    minimum: seen[2]["minimum"].as_str().map(str::to_owned),
                },
            };
            let emulated = gate::write(
                Some(&record(&steps[0])),
                release.name(),
                Release::introducing(Capability::SessionQuotas).first(),
            );
            (real != emulated)
                .then(|| format!("the emulator gives {emulated:?}; the build gives {real:?}"))
        },
    );
}

#[test]
fn the_check_at_open_agrees() {
    let draw = |random: &mut Rng, _| {
        vec![
            json!({"set_version": {"stamp": "0.100.0", "minimum": version(random)}}),
            json!({"restart": {"by": "it"}}),
        ]
    };
    check(
        Release::OLDEST,
        10,
        draw,
        |Trial {
             release,
             steps,
             seen,
             ..
         }| {
            let refuses = gate::refuses_to_open(*release, &record(&steps[0]), release.name());
            (refuses == (seen[1]["outcome"] == "ok"))
                .then(|| format!("the build gives {:?}", seen[1]))
        },
    );
}
