//! Cron expressions across clock changes.

use itertools::{Itertools, iproduct};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{observe, play};
use crate::run::testing;
use domain::release::Release;
use domain::table::cron::Cron;
use domain::time::START_MS;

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
#[derive(Debug)]
struct Probe {
    at_ms: i64,
    zone: &'static str,
    expression: String,
}

fn probes() -> Vec<Probe> {
    let mut probes = Vec::new();
    for ((zone, change, hour), minutes_after, minute) in
        iproduct!(CHANGES, [-200, -10, 10], ["0", "40", "*"])
    {
        let change_ms = change.parse::<Timestamp>().unwrap().as_millisecond();
        probes.push(Probe {
            at_ms: change_ms + minutes_after * MINUTE_MS,
            zone,
            expression: format!("{minute} {hour} * * *"),
        });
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
    let observed = observe(&play(&testing::engine(), "new", Release::NEWEST, &steps));
    let real = observed.iter().filter_map(|seen| seen.get("vu"));
    for (probe, real) in probes.iter().zip_eq(real) {
        let cron = Cron::parse(&probe.expression, probe.zone).unwrap();
        assert_eq!(cron.next_start_ms(probe.at_ms), real.as_i64(), "{probe:?}");
    }
}
