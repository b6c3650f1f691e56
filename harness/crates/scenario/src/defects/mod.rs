//! Known defects: where releases fall short of their records, and by how much.

mod editing;

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::cast::Versions;
use crate::invariants::Explanation;
use crate::{Case, parse_document};
use base::error::Result;
use base::source::Source;
use base::yaml::Node;
use domain::version::Version;
pub use editing::{NewEntry, PINS, WAIVERS, empty_file, with_entries};

pub const FILE: &str = "known-defects.yaml";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KnownDefects {
    #[serde(rename = "format")]
    _format: Option<u64>,
    #[serde(default)]
    pub defects: Vec<Defect>,
    #[serde(default)]
    pub waivers: Vec<Waiver>,
    #[serde(default)]
    pub fixed: Vec<Pin>,
}

/// A known defect that has been fixed. It no longer excuses a candidate in this scenario.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    pub defect: String,
    pub scenario: String,
    pub reason: String,
}

/// Accepts one difference between a build and its baseline.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    /// The difference, word for word as the report names it. Without `in SCENARIO, ` it holds in any.
    pub change: String,
    /// Each `OLD → NEW` that it holds for. Any by default.
    values: Option<Vec<String>>,
    /// Why no table and no older build is harmed.
    pub reason: String,
    /// The baselines against which it holds. Any by default.
    baseline: Option<Versions>,
    #[serde(skip)]
    pub is_the_users: bool,
}

impl Waiver {
    /// `names` are those that the change goes by.
    pub fn is_for(&self, names: [&str; 2], baseline: &Version) -> bool {
        names.contains(&&*self.change)
            && (self.baseline.as_ref()).is_none_or(|range| range.admits(baseline))
    }

    /// The waivers of one change that cover `OLD → NEW`: one alone, or several that lead from OLD to NEW.
    pub fn covering<'a>(all: &[&'a Self], value: &str) -> Option<Vec<&'a Self>> {
        let holds = |waiver: &&&Self| {
            (waiver.values.as_ref()).is_none_or(|own| own.iter().any(|listed| listed == value))
        };
        if let Some(waiver) = all.iter().find(holds) {
            return Some(vec![waiver]);
        }
        let (old, new) = value.split_once(ARROW)?;
        let mut reached = vec![(old, Vec::new())];
        for next in 0.. {
            let (from, way) = reached.get(next)?.clone();
            if from == new && !way.is_empty() {
                return Some(way);
            }
            for waiver in all {
                let steps =
                    (waiver.values.iter().flatten()).filter_map(|listed| listed.split_once(ARROW));
                for (_, to) in steps.filter(|(start, _)| *start == from) {
                    if reached.iter().all(|(seen, _)| *seen != to) {
                        reached.push((to, [&way[..], &[waiver]].concat()));
                    }
                }
            }
        }
        None
    }
}

/// Between a change's old value and its new one.
pub const ARROW: &str = " → ";

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Defect {
    pub id: String,
    pub title: String,
    /// Why it happens.
    pub reason: String,
    /// What its scenarios show, with the figures.
    pub example: Option<String>,
    /// What an operator can do.
    pub remedy: Option<String>,
    pub cases: Vec<Listing>,
    /// The breaches that it accounts for.
    #[serde(default)]
    pub explains: Vec<Explanation>,
    #[serde(skip)]
    pub is_the_users: bool,
}

/// Cases that show a defect.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Listing {
    /// A scenario's id.
    pub scenario: String,
    /// Values of its matrix, such as `mode: block`. Any by default.
    #[serde(default)]
    variant: BTreeMap<String, String>,
    /// The builds that have the defect, by role. Any by default, if its baseline has it too.
    #[serde(default)]
    pub builds: BTreeMap<String, Versions>,
    /// The wrong value of each check that fails, under the name that a failure shows.
    pub observed: BTreeMap<String, Value>,
}

impl Listing {
    pub fn covers(&self, case: &Case) -> bool {
        let is_cast = |(role, versions): (&String, &Versions)| {
            case.cast
                .iter()
                .any(|(own, p)| own == role && versions.admits(&p.build.version))
        };
        let is_chosen = |(axis, value)| {
            case.variant()
                .label
                .split(',')
                .any(|choice| choice == format!("{axis}={value}"))
        };
        self.scenario == case.scenario.id
            && self.builds.iter().all(is_cast)
            && self.variant.iter().all(is_chosen)
    }
}

pub fn parse(source: &Arc<Source>) -> Result<KnownDefects> {
    let document = parse_document(source)?;
    let file = document.typed(source)?;
    if document
        .get("defects")
        .or(document.get(WAIVERS))
        .or(document.get(PINS))
        .is_none()
    {
        return Err(source.error(document.at, "it has neither `defects` nor `waivers`"));
    }
    let waivers = document.get("waivers").into_iter().flat_map(Node::items);
    let is_blank = |reason: &&Node| {
        reason
            .to_json()
            .as_str()
            .is_none_or(|text| text.trim().is_empty())
    };
    match waivers
        .filter_map(|waiver| waiver.get("reason"))
        .find(is_blank)
    {
        Some(blank) => Err(source.error(blank.at, "a waiver needs a reason")),
        None => Ok(file),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waivers_add_up_only_from_the_old_value_to_the_new() {
        let all = ["1 → 2", "2 → 3", "3 → 2", "4 → 5"].map(|value| Waiver {
            change: String::new(),
            values: Some(vec![value.to_owned()]),
            reason: String::new(),
            baseline: None,
            is_the_users: true,
        });
        let steps = |value| Waiver::covering(&all.each_ref(), value).map(|way| way.len());
        let values = ["1 → 2", "1 → 3", "3 → 1", "1 → 5", "1 → 1"];
        assert_eq!(values.map(steps), [Some(1), Some(2), None, None, None]);
    }
}
