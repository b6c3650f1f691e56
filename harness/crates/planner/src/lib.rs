//! Rehearses an upgrade on a sample of an operator's table, and finds the safe order and the way back.
//!
//! ```text
//! survey ──> shapes ──> sample ──> a scenario for each order ──> harms ──> plan
//! ```

mod action;
mod advice;
mod blame;
mod change;
pub mod folder;
mod harm;
pub mod manifest;
pub mod policy;
mod rehearsal;
pub mod render;
pub mod result;
pub mod route;
mod sample;
mod script;
mod search;
mod shape;
mod summary;
mod traffic;
mod wording;
mod yaml;

use std::collections::BTreeMap;
use std::path::Path;

use base::error::Result;
use change::Change;
use inspector::Survey;
use manifest::Manifest;
use rehearsal::Rehearser;
use result::Plan;
use route::Route;
use runner::run::Engine;
use sample::Sample;
use shape::Census;

/// What the operator has, and wants.
pub struct Request<'a> {
    pub survey: &'a Survey,
    pub route: &'a Route,
    pub manifest: Option<Manifest>,
    pub out: &'a Path,
    pub is_anonymous: bool,
    /// Whether a known risk that no order avoids makes an order unsafe.
    pub is_strict: bool,
    pub most_shapes: usize,
    pub seed: u64,
    pub jobs: usize,
}

/// The text of each file that the plan refers to, by its path under the plan's folder.
pub type Attachments = BTreeMap<String, String>;

pub fn make(request: &Request, engine: &Engine) -> Result<(Plan, Attachments)> {
    let change = Change::of(request)?;
    let census = Census::take(request.survey, request.route, &change)?;
    let sample = Sample::draw(request, &census, &change)?;
    let rehearser = Rehearser::new(request, engine, &change, &sample);
    let search = search::explore(&rehearser)?;
    Ok(summary::conclude(&rehearser, &census, &search))
}
