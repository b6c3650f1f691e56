//! `explore`.

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use clap::Args;

use super::arguments::Playing;
use super::replay::{self, Given};
use super::{Exit, builds, reporting};
use base::error::{Error, Result};
use base::source::Source;
use domain::spec::Spec;
use host::{files, interrupt};
use runner::explore::{Budget, Runner, Search, findings};
use runner::report::{Report, Settings};
use runner::run::baseline::Baselines;
use runner::run::lineup::Lineup;
use runner::run::select::Shard;
use runner::run::{self, Engine, Strictness};
use scenario::Suite;

#[derive(Args)]
#[command(after_help = "Examples:
  zae-compat explore --build 0.14.0 0.17.0 --runs 2000
  zae-compat explore --build 0.17.0 --build ../zae-limiter --for 30m --seed 7")]
pub struct Explore {
    /// The builds that share the table: releases, wheels, sdists, source folders or git+URL@REF
    #[arg(long = "build", required = true, num_args = 1.., value_name = "BUILD")]
    builds: Vec<Spec>,
    /// How many histories to try, over all shards
    #[arg(long, value_name = "N", default_value = "200")]
    runs: NonZeroUsize,
    /// Search for this long instead, such as 30m
    #[arg(long = "for", value_name = "DURATION", conflicts_with = "runs", value_parser = humantime::parse_duration)]
    duration: Option<Duration>,
    /// Run one of N parts of the search; `merge` joins their reports
    #[arg(long, value_name = "I/N", default_value_t = Shard::WHOLE)]
    shard: Shard,
    #[command(flatten)]
    playing: Playing,
}

pub fn explore(explore: &Explore, given: &Given) -> Result<Exit> {
    let playing = &explore.playing;
    let settings = Settings {
        shard: explore.shard,
        whole_sdk: playing.whole_sdk,
        options: given.for_a_report(),
        ..Settings::new("explore", playing.seed, playing.store.to_string())
    };
    reporting::produce(&playing.out, settings, |report| {
        explore.search(given, report)
    })
}

impl Explore {
    fn search(&self, given: &Given, report: &mut Report) -> Result<()> {
        let (playing, mut suite) = (&self.playing, Suite::new(&crate::SCENARIOS)?);
        playing.apply_known_defects(&mut suite)?;
        let mut installer = builds::installer(playing.actor_timeout)?;
        let lineup = Lineup::install(&mut installer, None, &self.builds)?;
        report.set_builds(&lineup);
        let mut engine = Engine::new(&suite, playing.store.start()?, playing.actor_timeout)
            .with_whole_sdk(playing.whole_sdk);
        engine.strictness = Strictness::Unlisted;
        let baselines = Baselines::new(installer, &lineup, playing.baseline.as_ref())?;
        builds::name_the_baseline(&baselines, report);
        engine.baselines = Some(baselines);
        let runner = Runner::new(&engine, &lineup.builds)?;
        let budget = self
            .duration
            .map_or(Budget::Runs(self.runs.get()), Budget::Time);
        let Search {
            mut exploration,
            problems,
            ..
        } = Search::run(
            &runner,
            budget,
            playing.seed,
            self.shard,
            playing.jobs(),
            &playing.out,
        )?;
        // The findings are played once more for their timelines, also after Ctrl-C.
        let was_interrupted = interrupt::take();
        exploration.replay_options = Self::replay_options(&lineup, given);
        let case = |(name, finding): (&String, &findings::Finding)| {
            let id = findings::scenario_id(name);
            runner.case(
                id.clone(),
                Source::new(
                    findings::path(&playing.out, &id).display().to_string(),
                    &finding.scenario,
                ),
            )
        };
        let cases = exploration
            .findings
            .iter()
            .map(case)
            .collect::<Result<Vec<_>>>()?;
        let results = run::cases(&engine, &cases, 0, playing.jobs(), false).into_iter();
        let results = results.zip(exploration.findings.values());
        let results = results
            .map(|(result, finding)| result.lead_with(finding.signature))
            .collect();
        report.run.inputs = files::sha256(format!("{} {budget:?}", suite.fingerprint()));
        let scenarios = cases.into_iter().map(|case| case.scenario).collect();
        report.set_cases(
            &Suite {
                waivers: Vec::new(),
                scenarios,
                claims: suite.claims.clone(),
                defects: suite.defects.clone(),
            },
            results,
        );
        let example = playing.out.join(findings::UNCHECKED_FILE);
        report.errors.extend(problems.into_iter().map(|problem| {
            format!(
                "{problem}\n{} is one run that could not be checked",
                example.display()
            )
        }));
        let is_idle = exploration.precision.decisions == 0 && !exploration.has_unlisted_finding();
        if exploration.runs > 0 && is_idle {
            report.stop(&Error::unchecked(
                "no acquire was admitted or limited, so the search shows nothing",
            ));
        }
        if was_interrupted {
            report.stop(&Error::unchecked(
                "interrupted; what had been found is kept",
            ));
        }
        report.exploration = Some(exploration);
        publish(report, &playing.out)
    }

    /// `run` installs the releases that a finding names. Other builds must be given to it.
    fn replay_options(lineup: &Lineup, given: &Given) -> Vec<String> {
        let others = lineup
            .builds
            .iter()
            .rev()
            .filter(|build| !matches!(build.spec, Spec::Release(_)));
        let others = others.enumerate().map(|(index, build)| {
            format!(
                "--{}={}",
                if index == 0 { "candidate" } else { "against" },
                build.spec
            )
        });
        others.chain(given.for_a_finding()).collect()
    }
}

/// Writes a search's findings into `out`, and points its replay commands at them.
pub fn publish(report: &mut Report, out: &Path) -> Result<()> {
    let Some(exploration) = &report.exploration else {
        return Ok(());
    };
    for case in &mut report.cases {
        let file = replay::operand(&findings::path(out, &case.scenario));
        case.replay = replay::command_line(
            &[
                vec!["run".to_owned(), file],
                exploration.replay_options.clone(),
            ]
            .concat(),
        );
    }
    findings::write(exploration, out)
}
