//! `write-up`.

use std::cmp::Reverse;
use std::sync::Arc;

use clap::Args;

use super::builds::{self, Builds};
use super::replay::{self, Given};
use super::subject::{self, Replaying};
use base::error::{Error, Result};
use base::text;
use domain::spec::Spec;
use host::interrupt;
use host::output::{inert, say, tell};
use judge::Failure;
use runner::explore::shorten;
use runner::report::write_up;
use runner::run::baseline::Baselines;
use runner::run::lineup::Lineup;
use runner::run::result::{CaseResult, Status};
use runner::run::{self, Engine};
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
    replaying: Replaying,
}

/// What the user asked about.
struct Subject<'a> {
    scenarios: Vec<Arc<Scenario>>,
    defect: Option<&'a Defect>,
    case: Option<&'a str>,
}

/// One failure of one case.
struct Sign<'a> {
    case: &'a Case,
    result: &'a CaseResult,
    failure: &'a Failure,
}

pub fn write_up(asked: &WriteUp, given: &Given) -> Result<()> {
    interrupt::listen()?;
    let (suite, replaying) = (subject::suite_for(&asked.subject)?, &asked.replaying);
    let subject = asked.subject(&suite)?;
    let mut installer = builds::installer(replaying.actor_timeout)?;
    let mut lineup = asked.builds.install(&mut installer)?;
    lineup.pin(&mut installer, &subject.scenarios)?;
    let cases = subject.cases(&lineup)?;
    let mut engine = replaying.engine(&suite)?;
    let baselines = Baselines::new(installer, &lineup, asked.baseline.as_ref())?;
    engine.baselines = Some(baselines);
    tell(&format!("Running {}", text::count(cases.len(), "case")));
    let results = run::cases(&engine, &cases, replaying.seed, replaying.jobs(), false);
    interrupt::check()?;
    let sign = subject.best_sign(&lineup, &cases, &results)?;
    let shortened = shortened(&engine, &sign)?;
    interrupt::check()?;
    let shortest = shortened.as_ref().and_then(|(case, result)| {
        let mut failures = result.failures.iter();
        let failure = failures.find(|own| own.check == sign.failure.check)?;
        Some(Sign {
            case,
            result,
            failure,
        })
    });
    let shortest = shortest.as_ref().unwrap_or(&sign);
    let (file, command) = asked.reproduction(&suite, &lineup, shortest.case, given);
    let casts = results
        .iter()
        .filter(|own| own.scenario == sign.result.scenario);
    let known_as = sign.failure.known_as.as_ref();
    let page = write_up::WriteUp {
        case: shortest.case,
        result: shortest.result,
        failure: shortest.failure,
        defect: suite.defects.iter().find(|own| Some(&own.id) == known_as),
        casts: casts.map(|own| (own, sign.recurs_in(own))).collect(),
        file,
        command,
        seed: replaying.seed,
    };
    say(inert(&page.render()));
    Ok(())
}

fn shortened(engine: &Engine, sign: &Sign) -> Result<Option<(Case, CaseResult)>> {
    let case = shorten(engine, sign.case, sign.failure)?;
    Ok(case.map(|case| (case.clone(), engine.run(&case, 0))))
}

impl WriteUp {
    fn subject<'a>(&'a self, suite: &'a Suite) -> Result<Subject<'a>> {
        let (name, case) = (&self.subject, self.case.as_deref());
        let scenarios = suite.scenarios.iter();
        if let Some(defect) = suite.defects.iter().find(|defect| defect.id == *name) {
            let listed = |own: &&Arc<Scenario>| defect.cases.iter().any(|l| l.scenario == own.id);
            return Ok(Subject {
                scenarios: scenarios.filter(listed).cloned().collect(),
                defect: Some(defect),
                case,
            });
        }
        let mut built_in = scenarios.filter(|own| own.path.is_none());
        let (scenario, case) = match built_in.find(|own| name.starts_with(&format!("{}/", own.id)))
        {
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
        let is_built_in = scenarios.any(|own| own.id == case.scenario.id && own.path.is_none());
        let is_in_the_gate = is_built_in && has_the_candidate(lineup, case);
        let file = (!is_in_the_gate).then(|| format!("{}.yaml", case.scenario.id));
        let mut words = match &file {
            Some(file) => vec!["run".to_owned(), replay::operand(file.as_ref())],
            None => vec!["gate".to_owned()],
        };
        words.push("--strict".to_owned());
        words.extend(given.for_a_case());
        let seed = self.replaying.seed;
        words.extend((seed != 0).then(|| format!("--seed={seed}")));
        // A scenario that pins every role has just the one case.
        let has_casts = case.scenario.variants.len() > 1 || case.variant().has_an_open_role();
        words.extend((has_casts || file.is_none()).then(|| format!("--case={}", case.id)));
        (file, replay::command_line(&words))
    }
}

fn has_the_candidate(lineup: &Lineup, case: &Case) -> bool {
    let mut cast = case.cast.iter();
    cast.any(|(_, player)| lineup.is_candidate(&player.build))
}

impl Subject<'_> {
    /// Every cast that fits, so that the write-up can say which builds show it.
    fn cases(&self, lineup: &Lineup) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for scenario in &self.scenarios {
            cases.extend(lineup.cases(scenario, false)?);
        }
        cases.retain(|case| !case.cast.is_empty());
        let ids = || cases.iter().map(|case| case.id.as_str());
        match self.case {
            _ if cases.is_empty() => Err(Error::unchecked(format!(
                "no builds of this run fit its actors ({})",
                self.scenarios[0].describe_roles()
            ))),
            Some(id) if !ids().any(|own| own == id) => {
                let message = format!("with these builds no case has the id `{id}`");
                let nearest = text::suggest(id, ids());
                let hint = format!("repeat the run's --candidate and --against; {nearest}");
                Err(Error::bad_input(message).hint(hint))
            }
            _ => Ok(cases),
        }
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
        let signs = played.clone().flat_map(|(case, result)| {
            result.failures.iter().map(move |failure| Sign {
                case,
                result,
                failure,
            })
        });
        let is_meant = |sign: &Sign| {
            let known_as = sign.failure.known_as.as_ref();
            self.defect.is_none_or(|own| Some(&own.id) == known_as)
        };
        let best = signs.filter(is_meant).min_by_key(|sign| {
            let (cast, timeline) = (sign.case.cast.iter(), &sign.result.timeline);
            let versions = Vec::from_iter(cast.map(|(_, player)| &player.build.version));
            (
                !has_the_candidate(lineup, sign.case),
                !sign.failure.is_fatal(),
                sign.failure.known_as.is_some(),
                sign.failure.signature.is_none(),
                timeline.rows.len() + timeline.omitted,
                Reverse(versions),
            )
        });
        best.ok_or_else(
            || match played.clone().find(|(_, own)| own.status == Status::Error) {
                Some((case, stopped)) => Error::unchecked(stopped.headline())
                    .during(format_args!("{} could not be checked", case.id)),
                None => Error::bad_input("it does not fail on these builds")
                    .hint("name those of the run that failed, with --candidate and --against"),
            },
        )
    }
}

impl Sign<'_> {
    fn recurs_in(&self, other: &CaseResult) -> bool {
        let Failure {
            check, known_as, ..
        } = self.failure;
        let mut failures = other.failures.iter();
        failures.any(|own| own.check == *check || known_as.is_some() && own.known_as == *known_as)
    }
}
