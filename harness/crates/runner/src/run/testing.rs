//! What the tests that play real releases share.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use super::Engine;
use super::lineup::Lineup;
use base::source::Source;
use domain::history::History;
use domain::release::Release;
use domain::spec::Spec;
use installer::Installer;
use scenario::{Case, Plan, Scenario, Suite};
use simulator::store::Backend;

const PATIENCE: Duration = Duration::from_secs(60);
static NO_SUITE: LazyLock<Suite> = LazyLock::new(Suite::default);
static EVERY_RELEASE: LazyLock<Lineup> = LazyLock::new(|| {
    let specs = Vec::from_iter(Release::all().map(|release| Spec::Release(release.version())));
    Lineup::install(&mut installer(), None, &specs).unwrap()
});

pub fn installer() -> Installer {
    Installer::new(PATIENCE, |_| {}).unwrap()
}

pub fn engine() -> Engine<'static> {
    Engine::new(&NO_SUITE, Backend::default(), PATIENCE)
}

/// Plays a scenario's first case to its end.
pub fn play(engine: &Engine, text: &str) -> (Case, Plan, History) {
    let scenario = Scenario::parse("test".to_owned(), Source::new("test", text));
    let scenario = Arc::new(scenario.unwrap_or_else(|error| panic!("{error}")));
    let case = scenario
        .cases(&EVERY_RELEASE.builds, &[], None)
        .unwrap()
        .remove(0);
    let (plan, history) = engine.play(&case, 0).unwrap();
    assert!(history.stopped.is_none(), "{:?}", history.stopped);
    (case, plan, history)
}
