//! The generated histories that every gate plays. They are the same in every run.

use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;

use super::draft::{Actor, BuildChoice, Draft};
use super::findings;
use super::fleet::Fleet;
use super::generate::Outline;
use super::mix::Mix;
use super::shrink::{MANY_TRIALS, shrink};
use super::trial::Runner;
use crate::run::Engine;
use base::error::Result;
use base::source::Source;
use base::text;
use judge::Failure;
use scenario::{Case, Scenario, Suite};

const ALONE: u64 = 96;
/// Each is played with every older build.
const MIXED: u64 = 12;

/// Each one's id, and whether it has an older build.
fn histories() -> impl Iterator<Item = (String, bool, Draft)> {
    let numbers = |count, is_mixed| (1..=count).map(move |number| (number, is_mixed));
    let all = numbers(ALONE, false).chain(numbers(MIXED, true));
    all.map(|(number, is_mixed)| {
        let random = &mut Rng::with_seed(2 * number + u64::from(is_mixed));
        let fleet = Fleet::around_a_candidate(random, is_mixed);
        let mix = Mix::draw(random, fleet);
        let name = if is_mixed { "mixed" } else { "alone" };
        let id = format!("generated/{name}-{number:02}");
        (id, is_mixed, Outline::draw(random, mix).finish())
    })
}

pub fn add_to(suite: &mut Suite) -> Result<()> {
    for (id, is_mixed, draft) in histories() {
        let company = match is_mixed {
            true => "beside an older build",
            false => "alone",
        };
        let title = format!("A generated history breaks nothing new, with the candidate {company}");
        let about = format!("`zae-compat explain {id}` prints its text.");
        let source = Source::new(
            format!("{id}.yaml"),
            &draft.to_yaml("explore", &title, &about),
        );
        suite.add(Scenario::built_in(id, source)?)?;
    }
    Ok(())
}

/// Shrinks one of them to what a breach needs. None for any other scenario or failure: an
/// expectation would also fail, for another reason, without the steps that it rests on.
pub fn shorten(engine: &Engine, case: &Case, failure: &Failure) -> Result<Option<Case>> {
    let scenario = &case.scenario;
    let history = histories().find(|(id, ..)| *id == scenario.id && scenario.path.is_none());
    let Some(((.., mut whole), signature)) = history.zip(failure.signature) else {
        return Ok(None);
    };
    whole.actors.clear();
    for (role, player) in &case.cast {
        let build = BuildChoice::Version(player.build.version.to_string());
        whole
            .actors
            .insert(role.clone(), Actor::new(build, player.is_sync));
    }
    let builds = case.cast.iter().map(|(_, player)| player.build.clone());
    let builds = builds.sorted_by_key(|build| build.version.clone());
    let builds = builds.dedup_by(Arc::ptr_eq).collect_vec();
    let runner = &Runner::new(engine, &builds)?;
    let goal = (signature, failure.standing);
    let Some((draft, breach)) = shrink(runner, &whole, goal, MANY_TRIALS) else {
        return Ok(None);
    };
    let id = findings::scenario_id(&signature.to_string().replace('/', "-"));
    let about = format!("Shrunk from {}.", scenario.id);
    let text = draft.to_yaml("explore", &text::first_lines(&breach.message, 1), &about);
    runner.case(&id, &format!("{id}.yaml"), &text).map(Some)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_file_has_a_line_for_each_step_and_loads_again_to_the_same() {
        let title = "`a: b` # \"c\"\n- d";
        for (id, _, draft) in histories() {
            let text = draft.to_yaml("explore", title, "no");
            let file = base::yaml::parse(&Source::new(id, &text))
                .unwrap()
                .to_json();
            assert_eq!(file["steps"], json!(draft.steps));
            assert_eq!([&file["title"], &file["about"]], [title, "no"]);
            let (_, steps) = text.split_once("\nsteps:\n").unwrap();
            let races = steps.matches("concurrently:").count();
            let lines = draft.plain_steps().count() + 3 * races;
            assert_eq!(steps.lines().count(), lines, "{text}");
        }
    }

    #[test]
    fn nothing_that_the_gate_plays_has_a_mistake() {
        let mut suite = Suite::new(&crate::SCENARIOS).unwrap();
        suite.add_built_in(&crate::SCENARIOS).unwrap();
        add_to(&mut suite).unwrap();
        for scenario in &suite.scenarios {
            if let Err(mistake) = Scenario::parse(scenario.id.clone(), scenario.source.clone()) {
                panic!("{mistake}");
            }
        }
    }
}
