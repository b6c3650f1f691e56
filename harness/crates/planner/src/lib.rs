//! Rehearses an upgrade on a sample of an operator's table, and finds the safe order and the way back.
//!
//! ```text
//! survey ──> shapes ──> sample ──> a scenario for each order ──> harms ──> plan
//!    └─────> review of config ─────> the same traffic before and after ──> effects ──┘
//! ```

mod action;
mod advice;
mod application;
mod blame;
mod change;
pub mod expected;
pub mod folder;
mod harm;
pub mod manifest;
pub mod policy;
mod rehearsal;
pub mod render;
pub mod result;
mod review;
pub mod route;
mod sample;
mod script;
mod search;
mod shape;
pub mod status;
mod summary;
mod traffic;
mod treatment;
mod wording;
mod yaml;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::thread;

use base::error::Result;
use change::Change;
use domain::script::Application;
use inspector::Survey;
use manifest::Manifest;
use rehearsal::Rehearser;
use result::Plan;
use review::Review;
use route::{Leg, Route};
use runner::run::Engine;
use sample::Sample;
use shape::Census;

/// A denial can hide the next one.
const MOST_GRANTS: usize = 4;

/// What the operator has, and wants.
#[derive(Clone)]
pub struct Request<'a> {
    pub survey: &'a Survey,
    pub route: &'a Route,
    pub manifest: Option<Manifest>,
    pub app: Option<App>,
    /// The ids of the effects that are meant.
    pub accepted: &'a [String],
    pub out: &'a Path,
    pub is_anonymous: bool,
    /// Whether a known risk that no order avoids makes an order unsafe.
    pub is_strict: bool,
    pub most_shapes: usize,
    pub seed: u64,
    pub jobs: usize,
}

/// The operator's own code, once it is known to load.
#[derive(Clone)]
pub struct App {
    application: Application,
    is_sync: bool,
}

impl App {
    pub fn load(application: Application, request: &Request, engine: &Engine) -> Result<Self> {
        let is_sync = application::load(&application, request, engine)?;
        Ok(Self {
            application,
            is_sync,
        })
    }
}

/// The text of each file that the plan refers to, by its path under the plan's folder.
pub type Attachments = BTreeMap<String, String>;

pub fn make(request: &Request, engine: &Engine) -> Result<(Plan, Attachments)> {
    let change = Change::of(request)?;
    let (census, review) = thread::scope(|scope| {
        let census = scope.spawn(|| Census::take(request.survey, request.route, &change));
        let review = Review::of(request, engine, &change);
        (census.join().expect("no rule panics"), review)
    });
    let (census, review) = (census?, review?);
    let sample = Sample::draw(request, &census, &change, &review)?;
    let route = with_the_grants_needed(request, engine, &change, &sample)?;
    let request = &Request {
        route: &route,
        ..request.clone()
    };
    let rehearser = Rehearser::new(request, engine, &change, &sample);
    let search = search::explore(&rehearser)?;
    summary::conclude(&rehearser, &census, &review, &search)
}

/// The same route, where the operator's own policy has gained what it denies only after the change.
fn with_the_grants_needed(
    request: &Request,
    engine: &Engine,
    change: &Change,
    sample: &Sample,
) -> Result<Route> {
    let mut route = request.route.clone();
    let order = route.customary(Leg::There, &route.parts_with(change));
    let is_its_own = (route.deployment.policy.iter()).any(|policy| policy.document.is_some());
    for _ in (0..MOST_GRANTS).filter(|_| is_its_own) {
        let request = Request {
            route: &route,
            ..request.clone()
        };
        let treatments =
            Rehearser::new(&request, engine, change, sample).treatments(&order, false)?;
        let pairs = treatments.iter().map(|treatment| &treatment.denied);
        let newly = pairs.flat_map(|[today, after]| after.difference(today));
        let mut denied = BTreeSet::from_iter(newly);
        let policy = route.deployment.policy.as_mut().expect("it is its own");
        denied
            .retain(|action| action.starts_with("dynamodb:") && !policy.granted.contains(*action));
        if denied.is_empty() {
            break;
        }
        denied.iter().for_each(|action| policy.grant(action));
    }
    Ok(route)
}
