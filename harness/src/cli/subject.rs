//! What `bisect` and `write-up` share: each plays one scenario, and writes no report.

use std::path::Path;
use std::sync::Arc;

use super::catalogue;
use super::options::Running;
use base::error::{Error, Result};
use base::text;
use runner::run::{Engine, Snapshots, Strictness};
use scenario::{Scenario, Suite};
use simulator::store::Backend;

/// An engine for which every failure counts, known or not.
pub fn engine<'a>(suite: &'a Suite, running: &Running) -> Engine<'a> {
    let mut engine = Engine::new(suite, Backend::default(), running.actor_timeout);
    engine.snapshots = Snapshots::ComparedIfPresent;
    engine.strictness = Strictness::Any;
    engine
}

/// The one scenario of a file, or else all that are built in.
pub fn suite_for(name: &str) -> Result<Suite> {
    match Path::new(name).is_file() || name.ends_with(".yaml") || name.ends_with(".yml") {
        true => catalogue::suite(false, &[name.into()]),
        false => catalogue::suite(true, &[]),
    }
}

pub fn find(suite: &Suite, name: &str) -> Result<Arc<Scenario>> {
    let mut scenarios = suite.scenarios.iter();
    let found = scenarios.find(|scenario| scenario.id == name || Path::new(name).is_file());
    found.cloned().ok_or_else(|| {
        if Path::new(name).is_dir() {
            return Error::bad_input(format!("{name} is a folder")).hint("name one scenario");
        }
        let ids = suite.scenarios.iter().map(|scenario| scenario.id.as_str());
        Error::bad_input(format!("`{name}` is no file, and no built-in id"))
            .hint(text::suggest(name, ids))
    })
}
