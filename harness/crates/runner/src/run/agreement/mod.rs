//! Seeded property tests: the emulators against the real wheels, on generated items.
//!
//! `ZAE_COMPAT_ITEMS` sets how many config items each release reads. The other properties scale with it.

mod buckets;
mod config;
mod cron;
mod traffic;
mod version_record;

use fastrand::Rng;
use itertools::{Itertools, iproduct};
use serde_json::{Value, json};

use super::{Engine, in_parallel, testing};
use domain::history::History;
use domain::release::Release;

const TRIALS_IN_A_CASE: usize = 100;

/// One generated input. In its steps `it` is the release under test, and `new` the newest.
struct Trial<'a> {
    number: usize,
    release: Release,
    steps: &'a [Value],
    /// What each step observed.
    seen: Vec<Value>,
    history: &'a History,
}

/// Plays one trial for each `items_per_trial` items on each release from `oldest` on. `objection` describes a disagreement.
fn check(
    oldest: Release,
    items_per_trial: usize,
    draw: fn(&mut Rng, usize) -> Vec<Value>,
    objection: fn(&Trial) -> Option<String>,
) {
    let numbers = Vec::from_iter(0..item_count() / items_per_trial);
    let releases = Release::all().filter(|release| *release >= oldest);
    let batches = iproduct!(releases, numbers.chunks(TRIALS_IN_A_CASE));
    assert_no_objection(&batches.collect_vec(), |engine, &(release, numbers)| {
        let seeded = |number: &usize| draw(&mut Rng::with_seed(*number as u64), *number);
        let drawn = numbers.iter().map(seeded).collect_vec();
        let history = &play(engine, "new", release, &drawn.concat());
        let mut observed = observe(history).into_iter();
        let judge = |(&number, steps): (&usize, &Vec<Value>)| {
            let seen = observed.by_ref().take(steps.len()).collect();
            let why = objection(&Trial {
                number,
                release,
                steps,
                seen,
                history,
            })?;
            let release = release.name();
            Some(format!(
                "{release}, trial {number}: {why}\n{}",
                json!(steps)
            ))
        };
        numbers.iter().zip(&drawn).filter_map(judge).collect()
    });
}

fn assert_no_objection<T: Sync>(trials: &[T], object: impl Fn(&Engine, &T) -> Vec<String> + Sync) {
    let engine = testing::engine();
    let objections = in_parallel(trials, 2, |trial| object(&engine, trial));
    let objections = objections.into_iter().flat_map(Option::unwrap).join("\n");
    assert!(!trials.is_empty(), "no trial ran");
    assert!(objections.is_empty(), "{objections}");
}

fn play(engine: &Engine, deployer: &str, release: Release, steps: &[Value]) -> History {
    let steps = json!([{"deploy": {"by": deployer}}, {"open": {"by": "it"}}, steps]);
    let actors = json!({"it": release.name(), "new": Release::NEWEST.name()});
    let file = json!({"title": "Generated", "generated": true, "tolerant": true, "actors": actors, "steps": steps});
    testing::play(engine, &file.to_string()).2
}

/// What each of the steps that were given to `play` observed.
fn observe(history: &History) -> Vec<Value> {
    let given = history.observed.values().skip(2);
    given.map(|seen| seen.by_name().into()).collect()
}

fn item_count() -> usize {
    std::env::var("ZAE_COMPAT_ITEMS").map_or(300, |count| count.parse().unwrap())
}
