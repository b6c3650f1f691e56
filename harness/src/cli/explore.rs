//! `explore`.

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use clap::Args;

use super::options::Judging;
use super::replay::{self, Given};
use super::{Exit, builds, catalogue, reporting};
use base::error::Result;
use domain::spec::Spec;
use host::{files, interrupt};
use runner::explore::{Budget, Runner, Search, findings};
use runner::feature::Features;
use runner::report::Report;
use runner::run::lineup::Lineup;
use runner::run::select::Shard;
use runner::run::{self, Strictness};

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
    judging: Judging,
}

pub fn explore(explore: &Explore, given: &Given) -> Result<Exit> {
    let settings = explore.judging.settings(given, explore.shard);
    reporting::produce(&explore.judging.out, settings, |report| {
        explore.search(given, report)
    })
}

impl Explore {
    fn search(&self, given: &Given, report: &mut Report) -> Result<()> {
        let (judging, mut suite) = (&self.judging, catalogue::suite(false, &[])?);
        let (out, seed, jobs) = (&judging.out, judging.running.seed, judging.running.jobs());
        judging.apply_known_defects(&mut suite)?;
        let mut installer = builds::installer(judging.running.actor_timeout)?;
        let lineup = Lineup::install(&mut installer, None, &self.builds)?;
        let baselines = judging.baselines(installer, &lineup, report)?;
        let features = Features::new(&lineup, &baselines, None, seed)?;
        let mut engine = judging.engine(&suite, baselines)?;
        engine.features = features.and_then(Features::beyond_the_known);
        engine.find_uses(&|_| true, jobs)?;
        engine.strictness = Strictness::Unlisted;
        let runner = Runner::new(&engine, &lineup.builds)?;
        let budget = (self.duration).map_or(Budget::Runs(self.runs.get()), Budget::Time);
        let search = Search::run(&runner, budget, seed, self.shard, jobs, out)?;
        // The findings are played once more for their timelines, also after Ctrl-C.
        let (mut exploration, was_interrupted) = (search.exploration, interrupt::take());
        exploration.replay_options = replay_options(&lineup, given);
        let mut cases = Vec::new();
        for (name, finding) in &exploration.findings {
            let id = findings::scenario_id(name);
            let file = findings::path(out, &id).display().to_string();
            cases.push(runner.case(&id, &file, &finding.scenario)?);
        }
        let results = run::cases(&engine, &cases, 0, jobs, false).into_iter();
        let results = results.zip(exploration.findings.values());
        let results = results.map(|(result, finding)| result.lead_with(finding.signature));
        report.run.inputs = files::sha256(format!("{} {budget:?}", suite.fingerprint()));
        report.set_results(&suite, &cases, results.collect());
        let (example, errors) = (out.join(findings::UNCHECKED_FILE), &mut report.errors);
        let example = format!(
            "\n{} is one run that could not be checked",
            example.display()
        );
        errors.extend(
            search
                .problems
                .into_iter()
                .map(|problem| problem + &example),
        );
        let is_idle = exploration.precision.decisions == 0 && !exploration.has_unlisted_finding();
        if exploration.runs > 0 && is_idle {
            errors.push("no acquire was admitted or limited, so the search shows nothing".into());
        }
        if was_interrupted {
            errors.push("interrupted; what had been found is kept".into());
        }
        report.exploration = Some(exploration);
        publish(report, out)
    }
}

/// `run` installs the releases that a finding names. Other builds must be given to it.
fn replay_options(lineup: &Lineup, given: &Given) -> Vec<String> {
    let specs = lineup.builds.iter().rev().map(|build| &build.spec);
    let others = specs.filter(|spec| !matches!(spec, Spec::Release(_)));
    let options = others.enumerate().map(|(index, spec)| match index {
        0 => format!("--candidate={spec}"),
        _ => format!("--against={spec}"),
    });
    options.chain(given.for_a_finding()).collect()
}

/// Writes a search's findings into `out`, and points its replay commands at them.
pub fn publish(report: &mut Report, out: &Path) -> Result<()> {
    let Some(exploration) = &report.exploration else {
        return Ok(());
    };
    for case in &mut report.cases {
        let file = replay::operand(&findings::path(out, &case.scenario));
        let words = [&["run".to_owned(), file], &exploration.replay_options[..]].concat();
        case.replay = replay::command_line(&words);
    }
    findings::write(exploration, out)
}
