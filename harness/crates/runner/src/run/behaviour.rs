//! The behaviour diff: a case is played again on the baseline, and each call's answer and writes are compared.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Engine;
use super::comparison::{BuildPair, Comparison, play_to_the_end};
use base::error::{Error, Result};
use domain::history::History;
use domain::script::Script;
use domain::version::Version;
use judge::difference::{Change, Kind, Topic};
use judge::{Failure, Standing, behaviour};
use scenario::{Case, Plan};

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
    let mut script = plan.script.clone();
    let mut earlier = on_the_baseline(engine, &builds, &script)?;
    let mut replayed = None;
    if earlier.draws != history.draws {
        script.rules.repeats_draws = true;
        earlier = on_the_baseline(engine, &builds, &script)?;
        replayed = Some(play_to_the_end(engine, &script)?);
    }
    let histories = [&earlier, replayed.as_ref().unwrap_or(history)];
    let mut changes = behaviour::changes(histories, &plan.notes);
    if !changes.is_empty() {
        excuse_fixes(
            &mut changes,
            histories.map(|history| judge::judge(&case.scenario, plan, history).failures),
        );
    }
    // Of several with one name, the first that has no excuse stands for all.
    changes.sort_by_key(|change| change.excuse.is_some());
    let mut names = BTreeSet::new();
    changes.retain(|change| names.insert(change.name.clone()));
    let parting = behaviour::parting::first_step(histories, &script.groups);
    let (sure, unsure): (Vec<_>, Vec<_>) =
        (changes.into_iter().map(in_scenario)).partition(|change| {
            parting.is_none_or(|parting| change.step.is_some_and(|step| step < parting))
        });
    let mut comparison = builds.weigh(engine, case, Topic::Behaviour, sure);
    let mut doubtful = builds.weigh(engine, case, Topic::Behaviour, unsure);
    for (failure, parting) in doubtful.failures.iter_mut().zip(parting) {
        failure.standing = Some(Standing::Undecided);
        failure.message += &format!(
            " In step {} a fault or a race met other requests in the two builds, which may be the cause.",
            parting + 1
        );
    }
    comparison.absorb(doubtful);
    Ok(comparison)
}

fn on_the_baseline(engine: &Engine, builds: &BuildPair, script: &Script) -> Result<History> {
    let mut recast = builds.on_the_baseline(script)?;
    for (role, player) in &mut recast.cast {
        // Told the same version, it stamps the same.
        let version = script.cast[role].own_version();
        if version != player.build.own_version {
            player.calls_itself = version.parse().ok();
        }
    }
    play_to_the_end(engine, &recast).map_err(|error| builds.during(error))
}

/// A fix must change what its step does. All other steps are compared as ever.
fn excuse_fixes(changes: &mut [Change], [of_baseline, of_candidate]: [Vec<Failure>; 2]) {
    let still_failing = BTreeSet::from_iter(of_candidate.iter().flat_map(Failure::steps));
    for failure in &of_baseline {
        let mended = Vec::from_iter(failure.steps().filter(|step| !still_failing.contains(step)));
        for change in changes
            .iter_mut()
            .filter(|change| mended.contains(&change.step))
        {
            change.excuse = Some(format!(
                "it mends `{}`, which the baseline fails",
                failure.check
            ));
        }
    }
}
