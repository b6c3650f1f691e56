//! The permission diff: what IAM must allow the candidate, and need not allow its baseline.

use std::collections::BTreeSet;

use serde_json::json;

use super::Engine;
use super::comparison::{BuildPair, Comparison, play_to_the_end};
use base::error::Result;
use base::text;
use domain::build::TABLE;
use domain::history::{History, Need};
use judge::difference::{Change, Kind, Topic};
use scenario::{Case, Plan};

pub fn compare(engine: &Engine, case: &Case, plan: &Plan, history: &History) -> Result<Comparison> {
    let Some(builds) = BuildPair::with_a_baseline(engine, case) else {
        return Ok(Comparison::default());
    };
    let script = builds.recast(case, plan.script.seed)?;
    let earlier = play_to_the_end(engine, &script).map_err(|error| builds.during(error))?;
    let [needed, known] =
        [history, &earlier].map(|own| BTreeSet::from_iter(own.needs.iter().map(describe)));
    let added = needed.difference(&known);
    let added = added.map(|name| Change::new(Kind::Added, name.clone(), String::new()));
    Ok(builds.weigh(engine, case, Topic::Permission, added))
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
