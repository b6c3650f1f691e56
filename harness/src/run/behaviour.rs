//! The behaviour diff: a case is played again on the baseline, and each call's answer and writes are compared.

use std::sync::Arc;

use super::Engine;
use super::comparison::{BuildPair, Comparison, play_to_the_end};
use crate::base::error::{Error, Result};
use crate::base::version::Version;
use crate::check::difference::{Change, Kind, Topic};
use crate::check::{self, Failure, behaviour};
use crate::scenario::{Case, Plan};
use crate::world::history::History;

pub fn compare(engine: &Engine, case: &Case, plan: &Plan, history: &History) -> Result<Comparison> {
    let Some(versions) = &case.scenario.header.behaviour_diff else {
        return Ok(Comparison::default());
    };
    let Some(builds) = BuildPair::with_a_baseline(engine, case) else {
        return Ok(Comparison::default());
    };
    let candidate = builds.candidate;
    if !(case.cast.iter()).all(|(_, player)| Arc::ptr_eq(&player.build, candidate)) {
        return Ok(Comparison::default());
    }
    let in_scenario = |change: Change| Change {
        name: format!("in {}, {}", case.scenario.id, change.name),
        ..change
    };
    // A patch is meant to behave as its own minor release does, however old that is.
    let is_comparable = |baseline: &Version| {
        versions.admits(baseline)
            || !candidate.is_published && baseline.minor() == candidate.version.minor()
    };
    if !builds.baseline_version().is_some_and(is_comparable) {
        let needs = format!("it needs a baseline that is {versions}");
        if !candidate.is_published && builds.release_before().is_some_and(is_comparable) {
            let error = Error::unchecked(format!("behaviour was not compared, since {needs}"));
            return Err(builds.during(error.hint("name a later build to compare with")));
        }
        let skipped = Change::new(Kind::Skipped, format!("every call: {needs}"), String::new());
        return Ok(builds.weigh(engine, case, Topic::Behaviour, [in_scenario(skipped)]));
    }
    let mut script = builds.on_the_baseline(&plan.script)?;
    for (role, player) in &mut script.cast {
        // Told the same version, it stamps the same.
        let version = plan.script.cast[role].own_version();
        if version != player.build.own_version {
            player.calls_itself = version.parse().ok();
        }
    }
    let earlier = play_to_the_end(engine, &script).map_err(|error| builds.during(error))?;
    let mut changes = behaviour::changes([&earlier, history], &script.groups, &plan.notes);
    // A fix must change what calls do. The other checks still judge it.
    let failures = |own| check::judge(&case.scenario, plan, own).failures;
    if !changes.is_empty() && mends(&failures(&earlier), &failures(history)) {
        let name = "a case in which the candidate mends a failure of the baseline".to_owned();
        changes = vec![Change::new(Kind::Skipped, name, String::new())];
    }
    let changes = changes.into_iter().map(in_scenario);
    Ok(builds.weigh(engine, case, Topic::Behaviour, changes))
}

/// Whether a check that the baseline fails has come right, and nothing has gone wrong in its place.
fn mends(earlier: &[Failure], own: &[Failure]) -> bool {
    let is_old = |failure: &Failure| earlier.iter().any(|old| old.check == failure.check);
    own.len() < earlier.len() && own.iter().all(is_old)
}
