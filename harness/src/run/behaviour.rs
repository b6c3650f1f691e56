//! The behaviour diff: a case is played again on the baseline, and each call's answer and writes are compared.

use std::sync::Arc;

use super::Engine;
use super::comparison::{Comparison, Rivals, play_to_the_end};
use crate::base::error::Result;
use crate::check::difference::{Change, Kind, Topic};
use crate::check::{self, Failure, behaviour};
use crate::scenario::{Case, Plan};
use crate::world::history::History;

pub fn compare(engine: &Engine, case: &Case, plan: &Plan, history: &History) -> Result<Comparison> {
    let Some(versions) = &case.scenario.header.behaviour_diff else {
        return Ok(Comparison::default());
    };
    let Some(rivals) = Rivals::of(engine, case)? else {
        return Ok(Comparison::default());
    };
    let Rivals { suspect, baseline } = &rivals;
    let is_alone = (case.cast.iter()).all(|(_, player)| Arc::ptr_eq(&player.build, suspect));
    if !is_alone || !versions.admits(&baseline.version) {
        return Ok(Comparison::default());
    }
    let mut script = plan.script.clone();
    for player in script.cast.values_mut() {
        // Told the same version, it stamps the same.
        let version = player.own_version();
        if version != baseline.own_version {
            player.calls_itself = version.parse().ok();
        }
        player.build = baseline.clone();
    }
    let earlier = play_to_the_end(engine, &script).map_err(|error| rivals.during(error))?;
    let mut changes = behaviour::changes([&earlier, history], &script.groups, &plan.notes);
    // A fix must change what calls do. The other checks still judge it.
    let failures = |own| check::judge(&case.scenario, plan, own).failures;
    if !changes.is_empty() && mends(&failures(&earlier), &failures(history)) {
        let name = "a case in which the candidate mends a failure of the baseline".to_owned();
        changes = vec![Change::new(Kind::Skipped, name, String::new())];
    }
    let in_scenario = |change: Change| Change {
        name: format!("in {}, {}", case.scenario.id, change.name),
        ..change
    };
    let changes = changes.into_iter().map(in_scenario);
    Ok(rivals.weigh(engine, case, Topic::Behaviour, changes))
}

/// Whether a check that the baseline fails has come right, and nothing has gone wrong in its place.
fn mends(earlier: &[Failure], own: &[Failure]) -> bool {
    let is_old = |failure: &Failure| earlier.iter().any(|old| old.check == failure.check);
    own.len() < earlier.len() && own.iter().all(is_old)
}
