//! Shrinks one of the gate's generated histories to what a breach needs.

use std::sync::Arc;

use serde_json::{Value, json};

use super::draft::{self, Draft};
use super::trial::{Depth, Runner};
use super::{MANY_TRIALS, findings, shrink};
use crate::run::Engine;
use base::error::Result;
use base::source::Source;
use base::{text, yaml};
use domain::build::Build;
use judge::Failure;
use scenario::Case;

/// None if a person wrote the scenario, or the failure is no breach. An expectation would also
/// fail, for another reason, without the steps that it rests on.
pub fn shorten(engine: &Engine, case: &Case, failure: &Failure) -> Result<Option<Case>> {
    let (scenario, header) = (&case.scenario, &case.scenario.header);
    let is_whole = scenario.path.is_none() && draft::is_generated(&scenario.source.text);
    let Some(signature) = failure.signature.filter(|_| is_whole) else {
        return Ok(None);
    };
    let mut builds: Vec<Arc<Build>> = case.cast.iter().map(|(_, p)| p.build.clone()).collect();
    builds.sort_by(|a, b| a.version.cmp(&b.version));
    builds.dedup_by(|a, b| Arc::ptr_eq(a, b));
    let runner = Runner::new(engine, &builds)?;
    let actors = case.cast.iter().map(|(role, player)| {
        let mut actor = json!({"version": player.build.version});
        if player.is_sync {
            actor["api"] = "sync".into();
        }
        (role.clone(), actor)
    });
    let document: Value = yaml::parse(&scenario.source)?.to_json();
    let whole = Draft {
        actors: actors.collect(),
        steps: document["steps"].as_array().cloned().unwrap_or_default(),
        seed: header.seed.unwrap_or_default(),
    };
    let shown_by = |draft: &Draft, depth| {
        let trial = runner.play(draft, depth).ok()?;
        let breach = trial.breach(signature).cloned();
        breach.filter(|own| own.standing <= failure.standing)
    };
    let shrunk_at = |depth, trials| {
        let shows = |draft: &Draft| shown_by(draft, depth).is_some();
        let draft = shrink::shrink(&runner, &whole, trials, &shows);
        Some((shown_by(&draft, Depth::Standings)?, draft))
    };
    // Without the baseline a new breach can shrink into one that is not.
    let shrunk = shrunk_at(Depth::Breaches, MANY_TRIALS)
        .or_else(|| shrunk_at(Depth::Standings, MANY_TRIALS / 4));
    let as_case = |(breach, draft): (Failure, Draft)| {
        let id = findings::scenario_id(&signature.to_string().replace('/', "-"));
        let about = format!("Shrunk from {}.", scenario.id);
        let text = draft.to_yaml(&text::first_lines(&breach.message, 1), &about);
        runner.case(id.clone(), Source::new(format!("{id}.yaml"), &text))
    };
    shrunk.map(as_case).transpose()
}
