//! The one way to compare two builds: a case runs under two assignments of builds to roles.

use std::cell::OnceCell;
use std::sync::Arc;

use super::baseline::Baselines;
use base::error::{Error, Result};
use domain::build::{Build, Player};
use domain::history::History;
use domain::script::Script;
use judge::runs::Runs;
use judge::triage::Builds;
use scenario::{Case, Plan};
use simulator::Simulator;

pub struct Comparison<'a> {
    simulator: &'a Simulator,
    pub baselines: &'a Baselines,
    pub case: &'a Case,
    pub plan: &'a Plan,
    pub builds: Builds<'a>,
    history: &'a History,
}

/// A script with a build in each role. It is run when it is first compared.
pub enum Side<'a> {
    Ran(&'a Script, &'a History),
    ToRun(Script, Box<OnceCell<Result<History>>>),
}

impl Side<'_> {
    fn of(script: Script) -> Self {
        Self::ToRun(script, Box::default())
    }

    fn script(&self) -> &Script {
        match self {
            Self::Ran(script, _) => script,
            Self::ToRun(script, _) => script,
        }
    }

    /// The same builds, under other conditions.
    pub fn with(&self, change: impl FnOnce(&mut Script)) -> Self {
        let mut script = self.script().clone();
        change(&mut script);
        Self::of(script)
    }

    /// A runaway is a breach like any other. Whatever else stopped a run leaves nothing to compare.
    fn history(&self, simulator: &Simulator) -> Result<&History> {
        let history = match self {
            Self::Ran(_, history) => return Ok(history),
            Self::ToRun(script, ran) => ran.get_or_init(|| simulator.run(script)),
        };
        let history = history.as_ref().map_err(Error::clone)?;
        match &history.stopped {
            Some((_, error)) if !history.has_run_away() => Err(error.clone()),
            _ => Ok(history),
        }
    }
}

impl<'a> Comparison<'a> {
    pub fn new(
        simulator: &'a Simulator,
        baselines: &'a Baselines,
        case: &'a Case,
        plan: &'a Plan,
        history: &'a History,
    ) -> Self {
        Self {
            simulator,
            baselines,
            case,
            plan,
            builds: baselines.builds_for(case),
            history,
        }
    }

    /// Runs both sides, the baseline's first, and returns what `differ` finds between them.
    pub fn between<Differences>(
        &self,
        [baseline, candidate]: [&Side; 2],
        differ: impl FnOnce(&Runs) -> Differences,
    ) -> Result<Differences> {
        Ok(differ(&Runs {
            case: self.case,
            plan: self.plan,
            baseline: baseline.history(self.simulator)?,
            candidate: candidate.history(self.simulator)?,
        }))
    }

    /// The run that is being judged.
    pub fn original(&self) -> Side<'a> {
        Side::Ran(&self.plan.script, self.history)
    }

    /// The same steps, with the baseline in each of the candidate's roles.
    pub fn on_the_baseline(&self) -> Result<Side<'a>> {
        let mut script = self.plan.script.clone();
        self.put_the_baseline_in(script.cast.values_mut())?;
        Ok(Side::of(script))
    }

    /// The same, without the steps that the baseline is too old for.
    pub fn fitted_to_the_baseline(&self) -> Result<Side<'a>> {
        let mut case = self.case.clone();
        self.put_the_baseline_in(case.cast.iter_mut().map(|(_, player)| player))?;
        Ok(Side::of(case.plan(self.plan.script.seed)?.script))
    }

    fn baseline(&self) -> Result<Arc<Build>> {
        let baseline = self.baselines.of(self.builds.candidate)?;
        baseline.ok_or_else(|| Error::unchecked("there is no baseline"))
    }

    fn put_the_baseline_in<'p>(&self, players: impl Iterator<Item = &'p mut Player>) -> Result<()> {
        let baseline = self.baseline()?;
        let players = players.filter(|player| std::ptr::eq(&*player.build, self.builds.candidate));
        players.for_each(|player| player.build = baseline.clone());
        Ok(())
    }
}
