//! The storage diff: a recipe is played again on the baseline, and what the two stored is compared.

use super::Engine;
use super::comparison::{BuildPair, Comparison, play_to_the_end};
use base::error::Result;
use domain::history::History;
use judge::difference::{Change, Topic};
use judge::storage;
use scenario::{Case, Plan};

/// The role of a recipe that only reads what the others have written.
const READER: &str = "reader";

pub fn compare(engine: &Engine, case: &Case, plan: &Plan, history: &History) -> Result<Comparison> {
    let Some(builds) = BuildPair::with_a_baseline(engine, case) else {
        return Ok(Comparison::default());
    };
    let changes = find(engine, case, plan, history, &builds).map_err(|own| builds.during(own))?;
    Ok(builds.weigh(engine, case, Topic::Storage, changes))
}

fn find(
    engine: &Engine,
    case: &Case,
    plan: &Plan,
    history: &History,
    builds: &BuildPair,
) -> Result<Vec<Change>> {
    // The baseline leaves out the steps that it is too old for.
    let mut script = builds.recast(case, plan.script.seed)?;
    let alone = play_to_the_end(engine, &script)?;
    let mut changes = storage::changes(&alone, history);
    for (role, player) in case.cast.iter().filter(|(role, _)| role != READER) {
        script.cast.insert(role.clone(), player.clone());
    }
    let mixed = play_to_the_end(engine, &script)?;
    changes.extend(storage::misreadings(&alone, &mixed, READER));
    Ok(changes)
}
