//! Seeded property tests: the emulators against the real wheels, on generated items.
//!
//! `ZAE_COMPAT_ITEMS` sets how many config items each release reads. The other properties scale with it.

mod buckets;
mod config;
mod cron;
mod traffic;
mod version_record;

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::lineup::Lineup;
use super::{Engine, in_parallel};
use base::source::Source;
use domain::history::{History, Observed};
use domain::release::Release;
use domain::spec::Spec;
use installer::Installer;
use scenario::{Scenario, Suite};
use simulator::store::Backend;

const PATIENCE: Duration = Duration::from_secs(60);
const TRIALS_IN_A_CASE: usize = 100;

static LINEUP: LazyLock<Lineup> = LazyLock::new(|| {
    let specs: Vec<_> = Release::all()
        .map(|release| Spec::Release(release.version()))
        .collect();
    Lineup::install(&mut Installer::new(PATIENCE, |_| {}).unwrap(), None, &specs).unwrap()
});

/// One generated input. In its steps `it` is the release under test, and `new` the newest.
struct Trial<'a> {
    number: usize,
    release: Release,
    steps: &'a [Value],
    /// What each step observed.
    seen: Vec<&'a Map<String, Value>>,
    history: &'a History,
}

/// Plays one trial for each `items_per_trial` items on each release from `oldest` on. `objection` describes a disagreement.
fn check(
    oldest: Release,
    items_per_trial: usize,
    draw: fn(&mut Rng, usize) -> Vec<Value>,
    objection: fn(&Trial) -> Option<String>,
) {
    let numbers: Vec<usize> = (0..item_count() / items_per_trial).collect();
    let releases = Release::all().filter(|release| *release >= oldest);
    let batches: Vec<_> = releases
        .flat_map(|release| {
            numbers
                .chunks(TRIALS_IN_A_CASE)
                .map(move |batch| (release, batch))
        })
        .collect();
    let suite = Suite::default();
    let engine = Engine::new(&suite, Backend::default(), PATIENCE);
    let objections = in_parallel(&batches, 2, |&(release, numbers)| {
        let drawn: Vec<_> = numbers
            .iter()
            .map(|number| draw(&mut Rng::with_seed(*number as u64), *number))
            .collect();
        let history = play(&engine, release, &drawn.concat());
        let observed: Vec<_> = history.observed.values().map(Observed::by_name).collect();
        let mut observed = observed.iter().skip(2);
        let judge = |(&number, steps): (&usize, &Vec<Value>)| {
            let seen = observed.by_ref().take(steps.len()).collect();
            let why = objection(&Trial {
                number,
                release,
                steps,
                seen,
                history: &history,
            })?;
            Some(format!(
                "{}, trial {number}: {why}\n{}",
                release.name(),
                json!(steps)
            ))
        };
        numbers
            .iter()
            .zip(&drawn)
            .filter_map(judge)
            .collect::<Vec<_>>()
    });
    let objections: Vec<String> = objections.into_iter().flat_map(Option::unwrap).collect();
    assert!(!batches.is_empty(), "no trial ran");
    assert!(
        objections.is_empty(),
        "{} disagreements:\n{}",
        objections.len(),
        objections.join("\n")
    );
}

fn play(engine: &Engine, release: Release, steps: &[Value]) -> History {
    play_after_deploy_by("new", engine, release, steps)
}

fn play_after_deploy_by(role: &str, engine: &Engine, release: Release, steps: &[Value]) -> History {
    let steps = json!([{"deploy": {"by": role}}, {"open": {"by": "it"}}, steps]);
    let actors = json!({"it": release.name(), "new": Release::NEWEST.name()});
    let file = json!({"title": "Generated", "generated": true, "tolerant": true, "actors": actors, "steps": steps});
    let scenario = Scenario::parse(
        "generated".to_owned(),
        Source::new("generated", &file.to_string()),
    )
    .unwrap();
    let cases = Arc::new(scenario).cases(&LINEUP.builds, &[], None).unwrap();
    let (_, history) = engine.play(&cases[0], 0).unwrap();
    assert!(history.stopped.is_none(), "{:?}", history.stopped);
    history
}

fn item_count() -> usize {
    std::env::var("ZAE_COMPAT_ITEMS").map_or(300, |count| count.parse().unwrap())
}

fn one_of<T: Clone>(random: &mut Rng, options: &[T]) -> T {
    options[random.usize(..options.len())].clone()
}
