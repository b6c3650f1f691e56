//! Cron expressions across clock changes.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{PATIENCE, play};
use crate::run::Engine;
use domain::release::Release;
use domain::table::cron::Cron;
use domain::time::START_MS;
use scenario::Suite;
use simulator::store::Backend;

const MINUTE_MS: i64 = 60_000;
/// Each zone's two changes of 2026, and the local hour that each skips or repeats. Santiago and
/// the Azores change at midnight, and Lord Howe by half an hour.
const CHANGES: [(&str, &str, u8); 10] = [
    ("America/New_York", "2026-03-08T07:00Z", 2),
    ("Atlantic/Azores", "2026-03-29T01:00Z", 0),
    ("Europe/London", "2026-03-29T01:00Z", 1),
    ("Australia/Lord_Howe", "2026-04-04T15:00Z", 1),
    ("America/Santiago", "2026-04-05T03:00Z", 23),
    ("America/Santiago", "2026-09-06T04:00Z", 0),
    ("Australia/Lord_Howe", "2026-10-03T15:30Z", 2),
    ("Europe/London", "2026-10-25T01:00Z", 1),
    ("Atlantic/Azores", "2026-10-25T01:00Z", 0),
    ("America/New_York", "2026-11-01T06:00Z", 1),
];

/// An expression, and an instant from which its next reset is looked for.
struct Probe {
    at_ms: i64,
    zone: &'static str,
    expression: String,
}

fn probes() -> Vec<Probe> {
    let mut probes = Vec::new();
    for (zone, change, hour) in CHANGES {
        let change_ms = change.parse::<Timestamp>().unwrap().as_millisecond();
        for minutes_after in [-200, -10, 10] {
            let at_ms = change_ms + minutes_after * MINUTE_MS;
            let probe = |minute| Probe {
                at_ms,
                zone,
                expression: format!("{minute} {hour} * * *"),
            };
            probes.extend(["0", "40", "*"].map(probe));
        }
    }
    probes.sort_by_key(|probe| probe.at_ms);
    probes
}

/// A new bucket notes its next reset, as the time until which the fast path may use it.
#[test]
fn the_next_reset_agrees_across_clock_changes() {
    let probes = probes();
    let mut steps: Vec<Value> = Vec::new();
    let mut now_ms = START_MS;
    for (number, probe) in probes.iter().enumerate() {
        if probe.at_ms > now_ms {
            steps.push(json!({"wait": format!("{}ms", probe.at_ms - now_ms)}));
            now_ms = probe.at_ms;
        }
        let entity = format!("entity{number}");
        let resets = json!([{"cron": probe.expression, "tz": probe.zone}]);
        let limits = json!({"daily": {"capacity": 5, "reset_schedule": resets}});
        steps.extend([
            json!({"acquire": {"by": "it", "entity": entity, "resource": "chat", "consume": {"daily": 1}, "limits": limits}}),
            json!({"show": {"item": "bucket", "entity": entity, "resource": "chat", "attributes": ["vu"]}}),
        ]);
    }
    let suite = Suite::default();
    let engine = Engine::new(&suite, Backend::default(), PATIENCE);
    let history = play(&engine, Release::NEWEST, &steps);
    let real: Vec<_> = history
        .observed
        .values()
        .filter_map(|seen| seen.by_name().remove("vu"))
        .collect();
    assert_eq!(real.len(), probes.len());
    for (
        Probe {
            at_ms,
            zone,
            expression,
        },
        real,
    ) in probes.iter().zip(real)
    {
        let emulated = Cron::parse(expression, zone).unwrap().next_start_ms(*at_ms);
        assert_eq!(
            emulated,
            real.as_i64(),
            "`{expression}` in {zone}, from {at_ms}"
        );
    }
}
