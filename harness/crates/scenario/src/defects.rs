//! Known defects: where releases fall short of their records, and by how much.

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
}

/// Accepts one difference between what a build stores and what its baseline does.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    /// The difference, word for word as the report names it.
    pub change: String,
    /// Why no table and no older build is harmed.
    pub reason: String,
    /// The baselines against which it holds. Any by default.
    baseline: Option<Versions>,
    #[serde(skip)]
    pub is_the_users: bool,
}

impl Waiver {
    pub fn covers(&self, change: &str, baseline: &Version) -> bool {
        self.change == change
            && self
                .baseline
                .as_ref()
                .is_none_or(|range| range.admits(baseline))
    }
}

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
        .or(document.get("waivers"))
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
