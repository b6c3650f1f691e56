//! `write-up`.

use std::cmp::Reverse;
use std::sync::Arc;

use clap::Args;

use super::builds::{self, Builds};
use super::options::Running;
use super::replay::{self, Given};
use super::subject;
use base::error::{Error, Result};
use base::text;
use domain::spec::Spec;
use host::interrupt;
use host::output::{inert, say, tell};
use runner::explore::batch;
use runner::report::write_up::{self, Sign};
use runner::run::baseline::Baselines;
use runner::run::lineup::Lineup;
use runner::run::result::{CaseResult, Status};
use runner::run::{self, select};
use scenario::defects::Defect;
use scenario::{Case, Scenario, Suite};

#[derive(Args)]
#[command(after_help = "Examples:
  zae-compat write-up late-refund > bug.md
  zae-compat write-up generated/alone-07 --candidate ../zae-limiter
  zae-compat write-up reports/latest/findings/quota-unexplained.yaml")]
pub struct WriteUp {
    /// A known defect, a built-in scenario or case, or the file of a scenario or a finding
    #[arg(value_name = "ID_OR_FILE")]
    subject: String,
    /// Describe the case with this id [default: the shortest that fails]
    #[arg(long, value_name = "ID")]
    case: Option<String>,
    #[command(flatten)]
    builds: Builds,
    /// The build to compare with, as for `gate`
    #[arg(long, value_name = "BUILD")]
    baseline: Option<Spec>,
    #[command(flatten)]
    running: Running,
}

/// What the user asked about.
struct Subject<'a> {
    scenarios: Vec<Arc<Scenario>>,
    defect: Option<&'a Defect>,
    case: Option<&'a str>,
}

pub fn write_up(asked: &WriteUp, given: &Given) -> Result<()> {
    interrupt::listen()?;
    let (suite, running) = (subject::suite_for(&asked.subject)?, &asked.running);
    let subject = asked.subject(&suite)?;
    let mut installer = builds::installer(running.actor_timeout)?;
    let mut lineup = asked.builds.install(&mut installer)?;
    lineup.pin(&mut installer, &subject.scenarios)?;
    let cases = subject.cases(&lineup)?;
    let mut engine = subject::engine(&suite, running);
    let baselines = Baselines::new(installer, &lineup, asked.baseline.as_ref())?;
    engine.baselines = Some(baselines);
    tell(&format!("Running {}", text::count(cases.len(), "case")));
    let results = run::cases(&engine, &cases, running.seed, running.jobs(), false);
    interrupt::check()?;
    let sign = subject.best_sign(&lineup, &cases, &results)?;
    let shortened = batch::shorten(&engine, sign.case, sign.failure)?;
    let shortened = shortened.map(|case| (engine.run(&case, 0), case));
    interrupt::check()?;
    let mut shorter = shortened
        .iter()
        .flat_map(|(result, case)| Sign::all(case, result));
    let shortest = shorter
        .find(|short| short.failure.check == sign.failure.check)
        .unwrap_or(sign);
    let (file, command) = asked.reproduction(&suite, &lineup, shortest.case, given);
    let alike = results
        .iter()
        .filter(|case| case.scenario == sign.result.scenario);
    let known_as = sign.failure.known_as.as_ref();
    let page = write_up::WriteUp {
        sign: shortest,
        defect: suite
            .defects
            .iter()
            .find(|defect| Some(&defect.id) == known_as),
        combinations: alike.map(|other| (other, sign.recurs_in(other))).collect(),
        file,
        command,
        seed: running.seed,
    };
    say(inert(&page.render()));
    Ok(())
}

impl WriteUp {
    fn subject<'a>(&'a self, suite: &'a Suite) -> Result<Subject<'a>> {
        let (name, case) = (&self.subject, self.case.as_deref());
        let scenarios = suite.scenarios.iter();
        if let Some(defect) = suite.defects.iter().find(|defect| defect.id == *name) {
            let listed = |one: &&Arc<Scenario>| defect.cases.iter().any(|l| l.scenario == one.id);
            return Ok(Subject {
                scenarios: scenarios.filter(listed).cloned().collect(),
                defect: Some(defect),
                case,
            });
        }
        let mut built_in = scenarios.filter(|scenario| scenario.path.is_none());
        let (scenario, case) =
            match built_in.find(|scenario| name.starts_with(&format!("{}/", scenario.id))) {
                Some(scenario) => (scenario.clone(), case.or(Some(name))),
                None => (subject::find(suite, name)?, case),
            };
        Ok(Subject {
            scenarios: vec![scenario],
            defect: None,
            case,
        })
    }

    /// The file that the scenario must be saved as, if any, and the command that then fails.
    fn reproduction(
        &self,
        suite: &Suite,
        lineup: &Lineup,
        case: &Case,
        given: &Given,
    ) -> (Option<String>, String) {
        let mut scenarios = suite.scenarios.iter();
        let is_built_in =
            scenarios.any(|scenario| scenario.id == case.scenario.id && scenario.path.is_none());
        let is_in_the_gate = is_built_in && has_the_candidate(lineup, case);
        let file = (!is_in_the_gate).then(|| format!("{}.yaml", case.scenario.id));
        let mut words = match &file {
            Some(file) => vec!["run".to_owned(), replay::operand(file.as_ref())],
            None => vec!["gate".to_owned()],
        };
        words.push("--strict".to_owned());
        words.extend(given.for_a_case());
        let seed = self.running.seed;
        words.extend((seed != 0).then(|| format!("--seed={seed}")));
        // A scenario that pins every role has just the one case.
        let has_others = case.scenario.variants.len() > 1 || case.variant().has_an_open_role();
        words.extend((has_others || file.is_none()).then(|| format!("--case={}", case.id)));
        (file, replay::command_line(&words))
    }
}

fn has_the_candidate(lineup: &Lineup, case: &Case) -> bool {
    let mut roles = case.cast.iter();
    roles.any(|(_, player)| lineup.is_candidate(&player.build))
}

impl Subject<'_> {
    /// Every version combination that fits, so that the write-up can say which builds show it.
    fn cases(&self, lineup: &Lineup) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for scenario in &self.scenarios {
            cases.extend(lineup.cases(scenario, false)?);
        }
        cases.retain(|case| !case.cast.is_empty());
        if cases.is_empty() {
            let roles = self.scenarios[0].describe_roles();
            let message = format!("no builds of this run fit its actors ({roles})");
            return Err(Error::unchecked(message));
        }
        if let Some(Err(mut error)) = self.case.map(|id| select::require_case(id, &cases)) {
            let nearest = error.hint.take().unwrap_or_default();
            let hint = format!("repeat the run's --candidate and --against; {nearest}");
            return Err(error.hint(hint));
        }
        Ok(cases)
    }

    /// The candidate's first, and a new one before a known one. A breach is preferred, since it has a cause.
    fn best_sign<'a>(
        &self,
        lineup: &Lineup,
        cases: &'a [Case],
        results: &'a [CaseResult],
    ) -> Result<Sign<'a>> {
        let played = cases.iter().zip(results);
        let played = played.filter(|(case, _)| self.case.is_none_or(|id| id == case.id));
        let signs = (played.clone()).flat_map(|(case, result)| Sign::all(case, result));
        let is_meant = |sign: &Sign| {
            let known_as = sign.failure.known_as.as_ref();
            self.defect
                .is_none_or(|defect| Some(&defect.id) == known_as)
        };
        let best = signs.filter(is_meant).min_by_key(|sign| {
            let versions = (sign.case.cast.iter()).map(|(_, player)| &player.build.version);
            (
                !has_the_candidate(lineup, sign.case),
                !sign.failure.is_fatal(),
                sign.failure.known_as.is_some(),
                sign.failure.signature.is_none(),
                sign.result.timeline.steps(),
                Reverse(Vec::from_iter(versions)),
            )
        });
        best.ok_or_else(
            || match played.clone().find(|(_, run)| run.status == Status::Error) {
                Some((case, stopped)) => Error::unchecked(stopped.headline())
                    .during(format_args!("{} could not be checked", case.id)),
                None => Error::bad_input("it does not fail on these builds")
                    .hint("name those of the run that failed, with --candidate and --against"),
            },
        )
    }
}
