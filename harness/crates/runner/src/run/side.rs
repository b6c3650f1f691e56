//! The one way to compare builds: each side is a script with a build in each role, and is run once.

use std::sync::{Arc, OnceLock};

use base::error::{Error, Result};
use domain::history::History;
use domain::script::Script;
use simulator::Simulator;

#[derive(Clone)]
pub enum Side<'a> {
    Ran(&'a Script, &'a History),
    /// It is run when it is first needed. Its clones share that run.
    ToRun(Arc<(Script, OnceLock<Result<History>>)>),
}

/// Runs both sides, the baseline's first, and returns what `differ` finds between them.
pub fn compare<Differences>(
    simulator: &Simulator,
    [baseline, candidate]: [&Side; 2],
    differ: impl FnOnce([&History; 2]) -> Differences,
) -> Result<Differences> {
    Ok(differ([
        baseline.run(simulator)?,
        candidate.run(simulator)?,
    ]))
}

impl Side<'_> {
    pub fn of(script: Script) -> Self {
        Self::ToRun(Arc::new((script, OnceLock::new())))
    }

    pub fn script(&self) -> &Script {
        match self {
            Self::Ran(script, _) => script,
            Self::ToRun(side) => &side.0,
        }
    }

    /// The same steps, under other conditions.
    pub fn with(&self, change: impl FnOnce(&mut Script)) -> Self {
        let mut script = self.script().clone();
        change(&mut script);
        Self::of(script)
    }

    pub fn run(&self, simulator: &Simulator) -> Result<&History> {
        match self {
            Self::Ran(_, history) => Ok(history),
            Self::ToRun(side) => {
                let ran = side.1.get_or_init(|| simulator.run(&side.0));
                let history = ran.as_ref().map_err(Error::clone)?;
                history.require_judgeable().map(|()| history)
            }
        }
    }
}
