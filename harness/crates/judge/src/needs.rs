//! The permission diff: what IAM must allow the candidate, and need not allow its baseline.

use std::collections::BTreeSet;

use serde_json::json;

use crate::difference::{Change, ChangeKind};
use crate::runs::Runs;
use base::text;
use domain::build::TABLE;
use domain::history::Need;

pub fn changes(runs: &Runs) -> Vec<Change> {
    let [known, needed] =
        (runs.histories()).map(|history| BTreeSet::from_iter(history.needs.iter().map(describe)));
    let added = |name: &String| Change::new(ChangeKind::Added, name.clone(), String::new());
    needed.difference(&known).map(added).collect()
}

/// Such as "the aggregator needs dynamodb:ConditionCheckItem on table/{stack}".
fn describe(need: &Need) -> String {
    let resource = match need.resource.split_once('/') {
        // Each object has a name of its own.
        Some((bucket, _)) if need.action.starts_with("s3:") => format!("{bucket}/*"),
        Some(("stack", _)) => "stack/{stack}/*".to_owned(),
        _ => need.resource.replace(TABLE, "{stack}"),
    };
    let part = text::inline(&json!(need.part));
    format!("the {part} needs {} on {resource}", need.action)
}
