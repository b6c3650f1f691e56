//! The sides that a case is compared on: as it ran, and with the baseline in the candidate's roles.

use std::cell::OnceCell;
use std::sync::Arc;

use super::baseline::Baselines;
use super::side::{self, Side};
use base::error::{Error, Result};
use domain::build::{Build, Player};
use domain::history::History;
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
    on_the_baseline: OnceCell<Result<Side<'static>>>,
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
            on_the_baseline: OnceCell::new(),
        }
    }

    pub fn between<Differences>(
        &self,
        sides: [&Side; 2],
        differ: impl FnOnce(&Runs) -> Differences,
    ) -> Result<Differences> {
        side::compare(self.simulator, sides, |[baseline, candidate]| {
            differ(&Runs {
                case: self.case,
                plan: self.plan,
                baseline,
                candidate,
            })
        })
    }

    /// The run that is being judged.
    pub fn original(&self) -> Side<'a> {
        Side::Ran(&self.plan.script, self.history)
    }

    /// The same steps, with the baseline in each of the candidate's roles.
    pub fn on_the_baseline(&self) -> Result<Side<'a>> {
        let side = || {
            let mut script = self.plan.script.clone();
            self.put_the_baseline_in(script.cast.values_mut())?;
            Ok(Side::of(script))
        };
        self.on_the_baseline.get_or_init(side).clone()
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
