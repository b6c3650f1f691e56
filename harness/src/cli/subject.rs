//! What `bisect` and `write-up` share: each plays one scenario, and writes no report.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;

use super::catalogue;
use base::error::{Error, Result};
use base::text;
use runner::run::{Engine, Snapshots, Strictness};
use scenario::{Scenario, Suite};
use simulator::store::Backend;

#[derive(Args)]
pub struct Replaying {
    /// Decides every random draw and interleaving
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How many cases run at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How long a build's code may run without a request or an answer
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = humantime::parse_duration)]
    pub actor_timeout: Duration,
}

impl Replaying {
    pub fn jobs(&self) -> usize {
        let cores = std::thread::available_parallelism().ok();
        self.jobs.or(cores).map_or(1, NonZeroUsize::get)
    }

    /// An engine for which every failure counts, known or not.
    pub fn engine<'a>(&self, suite: &'a Suite) -> Result<Engine<'a>> {
        let mut engine = Engine::new(suite, Backend::default(), self.actor_timeout);
        engine.snapshots = Snapshots::ComparedIfPresent;
        engine.strictness = Strictness::Any;
        Ok(engine)
    }
}

/// The scenario in a file, or the built-in one with this id.
pub fn scenario(name: &str) -> Result<(Suite, Arc<Scenario>)> {
    let suite = suite_for(name)?;
    let scenario = find(&suite, name)?;
    Ok((suite, scenario))
}

fn is_a_file(name: &str) -> bool {
    Path::new(name).is_file() || name.ends_with(".yaml") || name.ends_with(".yml")
}

/// The one scenario of a file, or else all that are built in.
pub fn suite_for(name: &str) -> Result<Suite> {
    if !is_a_file(name) {
        return catalogue::suite(&[]);
    }
    let mut suite = Suite::new(&crate::SCENARIOS)?;
    suite.add_path(Path::new(name))?;
    Ok(suite)
}

pub fn find(suite: &Suite, name: &str) -> Result<Arc<Scenario>> {
    let mut scenarios = suite.scenarios.iter();
    let found = scenarios.find(|own| own.id == name || Path::new(name).is_file());
    found.cloned().ok_or_else(|| {
        if Path::new(name).is_dir() {
            return Error::bad_input(format!("{name} is a folder")).hint("name one scenario");
        }
        let ids = suite.scenarios.iter().map(|own| own.id.as_str());
        Error::bad_input(format!("`{name}` is no file, and no built-in id"))
            .hint(text::suggest(name, ids))
    })
}
