//! Brings a report that an earlier zae-compat wrote into today's form.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Report, Scope};

pub fn to_current(mut report: Value) -> Value {
    let claims = items_under(&mut report, "claims");
    for explanation in claims.flat_map(|claim| items_under(claim, "explains")) {
        if let Some(keys) = explanation.as_object_mut() {
            keys.entry("builds").or_insert("*".into());
            keys.entry("at_most").or_insert(i64::MAX.into());
        }
    }
    // A breach was only noted in a scenario of format 1.
    for case in items_under(&mut report, "cases") {
        items_under(case, "failures").for_each(mark_a_change);
        let notes = items_under(case, "notes").filter_map(|note| note.as_str());
        let noted = |note| json!(format!("Let pass by zae-compat 0.1.0: {note}"));
        let notes = Vec::from_iter(notes.map(noted));
        if let Some(Value::Array(accepted)) = case.get_mut("accepted") {
            accepted.extend(notes);
        }
    }
    report
}

/// A difference was known by its check. A declared breach can share that name, but it has an amount.
fn mark_a_change(failure: &mut Value) {
    if ["storage", "behaviour"]
        .iter()
        .any(|check| failure["check"] == *check)
        && failure["actual"].is_null()
    {
        failure["is_a_change"] = true.into();
    }
}

/// The first reports had no scope. Their reasons count their cases, and their builds tell their sets
/// apart. Only `merge --against` can say which sets they need.
pub fn add_scopes<'a>(reports: impl Iterator<Item = &'a mut Report>) {
    let mut sets: BTreeMap<_, Vec<&mut Report>> = BTreeMap::new();
    for report in reports.filter(|report| report.scope.is_none() && report.exploration.is_none()) {
        sets.entry(report.builds.clone()).or_default().push(report);
    }
    for (builds, set) in sets {
        let older = builds.iter().filter(|build| !build.is_candidate);
        let cases = set.iter().flat_map(|report| &report.cases);
        let scope = Scope {
            against: older.map(|build| build.spec.clone()).collect(),
            usual: Vec::new(),
            cases: set.iter().map(|report| stated_cases(report)).sum(),
            ids: Scope::hash(cases.map(|case| &case.id)),
        };
        for report in set {
            report.scope = Some(scope.clone());
        }
    }
}

/// From a reason such as "The limits hold. 3 cases: 3 pass."
fn stated_cases(report: &Report) -> usize {
    let before = report.reason.split_once(" case").map(|(before, _)| before);
    let count = before.and_then(|words| words.rsplit(' ').next()?.parse().ok());
    count.unwrap_or(report.cases.len())
}

fn items_under<'a>(map: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    let items = map.get_mut(key).and_then(Value::as_array_mut);
    items.into_iter().flatten()
}
