//! The entries that accept a report's changes, and pin the defects that it shows as fixed.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::Report;
use crate::run::result::Status;
use judge::difference::{ChangeKind, Topic, without_scenario};
use scenario::defects::{NewEntry, PINS, WAIVERS};

/// One for each change, however many cases and scenarios show it.
pub fn entries(report: &Report, reason: &str) -> Vec<NewEntry> {
    let mut changes: BTreeMap<_, BTreeSet<&String>> = BTreeMap::new();
    for case in &report.cases {
        let open = case
            .differences
            .iter()
            .filter(|difference| difference.is_open());
        for difference in open.filter(|one| one.kind != ChangeKind::Unexamined) {
            let name = without_scenario(&difference.change, &case.scenario);
            // An outdated expectation stays so, whatever the baseline.
            let baseline =
                (difference.baseline.as_ref()).filter(|_| difference.topic != Topic::Expectation);
            changes
                .entry((name, baseline))
                .or_default()
                .extend(&difference.values);
        }
    }
    let waivers = changes.into_iter().map(|((name, baseline), values)| {
        let mut fields = vec![("change", json!(name))];
        fields.extend((!values.is_empty()).then(|| ("values", json!(values))));
        fields.extend(baseline.map(|version| ("baseline", json!(version))));
        fields.push(("reason", json!(reason)));
        NewEntry {
            list: WAIVERS,
            name: name.to_owned(),
            fields,
        }
    });
    waivers.chain(pins(report, reason)).collect()
}

/// Where another build of a scenario's cases still has the defect, a pin would fail those.
fn pins<'a>(report: &'a Report, reason: &'a str) -> impl Iterator<Item = NewEntry> + 'a {
    let (mut fixed, mut shown) = (BTreeSet::new(), BTreeSet::new());
    for case in &report.cases {
        fixed.extend(case.fixed.iter().map(|id| (id, &case.scenario)));
        shown.extend(case.known.iter().map(|id| (id, &case.scenario)));
    }
    (&fixed - &shown)
        .into_iter()
        .map(move |(defect, scenario)| NewEntry {
            list: PINS,
            name: format!("the fix of {defect} in {scenario}"),
            fields: vec![
                ("defect", json!(defect)),
                ("scenario", json!(scenario)),
                ("reason", json!(reason)),
            ],
        })
}

/// How many cases would fail even with every change accepted.
pub fn broken(report: &Report) -> usize {
    (report
        .cases_with(Status::Fail)
        .filter(|case| !case.only_differs()))
    .count()
}
