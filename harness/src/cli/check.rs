//! `gate` and `run`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use clap::builder::FalseyValueParser;

use super::builds::{self, Builds};
use super::options::Judging;
use super::replay::{self, Given};
use super::{Exit, catalogue, reporting};
use base::error::Result;
use base::text;
use host::files;
use host::output::tell;
use runner::audit;
use runner::feature::Features;
use runner::report::Report;
use runner::run::coverage::{self, CodeCoverage};
use runner::run::lineup::Lineup;
use runner::run::result::{CaseResult, Status};
use runner::run::reuse::Archive;
use runner::run::select::{Selection, Shard};
use runner::run::tracing::Tracing;
use runner::run::{self, Debugging, Engine, Snapshots, Strictness, bless, extras};
use scenario::{Case, Scenario};

#[derive(Args)]
#[command(after_help = "Examples:
  zae-compat gate
  zae-compat gate --candidate ../zae-limiter --against 0.16.0 cascade
  zae-compat gate --candidate git+https://github.com/zeroae/zae-limiter@main --shard 1/4")]
pub struct Gate {
    /// Run only cases whose id contains this, or that concern the claim or known defect with this id
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    #[command(flatten)]
    checking: Checking,
    /// Add a folder of your own scenarios
    #[arg(long, value_name = "DIR")]
    scenarios: Vec<PathBuf>,
    /// Run one of N equal parts of the cases; `merge` joins their reports
    #[arg(long, value_name = "I/N", default_value_t, hide_default_value = true)]
    shard: Shard,
    /// Also run the version combinations and matrix cells that scenarios leave for nights and releases
    #[arg(long)]
    thorough: bool,
    /// Run every case afresh, and keep none for the next gate
    #[arg(long, env = "ZAE_COMPAT_NO_REUSE", value_parser = FalseyValueParser::new())]
    no_reuse: bool,
    /// Your own uses of the candidate's new inputs [default: zae-compat-uses.yaml in its source]
    #[arg(long, value_name = "FILE")]
    uses: Option<PathBuf>,
}

#[derive(Args)]
#[command(after_help = "Examples:
  zae-compat run scenarios/hidden-config
  zae-compat run my-scenario.yaml --bless")]
pub struct Run {
    /// Scenario files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Rewrite the snapshots of scenarios whose expectations hold
    #[arg(long)]
    bless: bool,
    #[command(flatten)]
    checking: Checking,
}

#[derive(Args)]
struct Checking {
    #[command(flatten)]
    builds: Builds,
    /// Run just the case with this id
    #[arg(long = "case", value_name = "ID")]
    cases: Vec<String>,
    /// Fail on known defects and inherited breaches too
    #[arg(long)]
    strict: bool,
    /// Start no more cases after one has failed
    #[arg(long)]
    fail_fast: bool,
    /// Report which of the candidate's functions and lines ran, and write coverage.lcov; this takes longer
    #[arg(long)]
    coverage: bool,
    /// Run the cases last to first, to show that none depends on another
    #[arg(long)]
    reverse: bool,
    /// Print each request and reply by step, with what it changed and the line that sent it
    #[arg(long)]
    trace: bool,
    /// Stop in pdb at each breakpoint() in a build, while the clock and the timeouts stand still
    #[arg(long, conflicts_with = "coverage")]
    pdb: bool,
    /// Stop in pdb as the step with this number or name enters the build; implies --pdb
    #[arg(long, value_name = "STEP", conflicts_with = "coverage")]
    break_at: Vec<String>,
    #[command(flatten)]
    judging: Judging,
}

/// What differs between the two commands.
struct Job<'a> {
    is_gate: bool,
    is_thorough: bool,
    may_reuse: bool,
    given: &'a Given,
    paths: &'a [PathBuf],
    filters: &'a [String],
    uses: Option<&'a Path>,
    shard: Shard,
    snapshots: Snapshots,
}

pub fn gate(gate: &Gate, given: &Given) -> Result<Exit> {
    gate.checking.report(&Job {
        is_gate: true,
        is_thorough: gate.thorough,
        may_reuse: !gate.no_reuse,
        given,
        paths: &gate.scenarios,
        filters: &gate.filters,
        uses: gate.uses.as_deref(),
        shard: gate.shard,
        snapshots: Snapshots::Required,
    })
}

pub fn run(run: &Run, given: &Given) -> Result<Exit> {
    run.checking.report(&Job {
        is_gate: false,
        is_thorough: true,
        may_reuse: false,
        given,
        paths: &run.paths,
        filters: &[],
        uses: None,
        shard: Shard::WHOLE,
        snapshots: match run.bless {
            true => Snapshots::Ignored,
            false => Snapshots::ComparedIfPresent,
        },
    })
}

impl Checking {
    fn report(&self, job: &Job) -> Result<Exit> {
        let (out, settings) = (
            &self.judging.out,
            self.judging.settings(job.given, job.shard),
        );
        reporting::produce(out, settings, |report| self.check(job, report))
    }

    fn check(&self, job: &Job, report: &mut Report) -> Result<()> {
        let (judging, running) = (&self.judging, &self.judging.running);
        let mut suite = catalogue::suite(job.is_gate, job.paths)?;
        judging.apply_known_defects(&mut suite)?;
        let selection = Selection {
            filters: job.filters,
            ids: &self.cases,
            paths: job.paths,
        };
        let mut installer = builds::installer(running.actor_timeout)?;
        let mut lineup = self.builds.install(&mut installer)?;
        report.set_builds(&lineup);
        let mut scenarios = selection.scenarios(&suite, &lineup.builds);
        lineup.pin(&mut installer, &scenarios)?;
        let baselines = judging.baselines(installer, &lineup, report)?;
        let (mut cases, mut left) = (Vec::new(), BTreeSet::new());
        if job.is_gate {
            cases.extend(audit::cases(&baselines.candidate)?);
        }
        for scenario in &scenarios {
            let of_scenario = lineup.cases(scenario, job.is_gate)?;
            if let Some(candidate) = lineup.candidate.as_ref().filter(|_| !job.is_thorough) {
                left.extend(scenario.thorough_only(&of_scenario, candidate));
            }
            cases.extend(of_scenario);
        }
        let features = (job.is_gate && selection.may_take_features(&suite))
            .then(|| Features::new(&lineup, &baselines, job.uses, running.seed));
        let features = features.transpose()?.flatten();
        if let Some(features) = &features {
            let of_features = features.cases(&lineup, &baselines.releases)?;
            if !job.is_thorough && selection.is_everything() {
                left.extend(features.thorough_only(&of_features));
            }
            cases.extend(of_features);
        }
        let mut cases = selection.cases(&suite, cases)?;
        let builds = Vec::from_iter(lineup.all());
        for case in &cases {
            case.check_spelling(&builds)?;
        }
        let left = selection.leave_out(&suite, &mut cases, left);
        if !left.is_empty() {
            let more = text::count(left.len(), "more case");
            tell(&format!("note: --thorough would run {more}"));
        }
        scenarios.retain(|scenario| cases.iter().any(|case| case.scenario.id == scenario.id));
        let of_all = BTreeSet::from_iter(cases.iter().map(|case| case.scenario.id.clone())).len();
        (report.errors).extend(selection.left_unchecked(&suite, &cases));
        self.note_idle_builds(job, &lineup, &cases, report);
        let mut scope = self.builds.scope(&lineup, &baselines.releases);
        scope.set_cases(cases.iter().map(|case| &case.id));
        report.scope = Some(scope);
        let mut cases = job.shard.take(cases);
        if self.reverse {
            cases.reverse();
        }
        let has_debugger = self.pdb || !self.break_at.is_empty();
        let debugging = Debugging {
            prints_trace: self.trace,
            stops: has_debugger.then(|| self.break_at.clone()),
        };
        debugging.check_stops(&cases, running.seed)?;
        let is_plain = !(self.coverage || self.trace || has_debugger);
        let is_kept = job.may_reuse && is_plain && !self.reverse && judging.takes_shortcuts();
        let is_whole = job.is_gate && is_plain && selection.is_everything();
        let is_traced = self.coverage || !baselines.candidate.is_published && (is_kept || is_whole);
        let tracing = is_traced.then(|| Tracing::new(&baselines, self.coverage));
        let has_a_branch_baseline = baselines.is_a_branch();
        let mut engine = judging.engine(&suite, baselines)?;
        tracing
            .transpose()?
            .into_iter()
            .for_each(|tracing| engine.trace(tracing));
        engine.defers_evidence = true;
        engine.debug(debugging);
        engine.snapshots = job.snapshots;
        engine.strictness = match (self.strict, judging.no_known_defects) {
            (true, _) => Strictness::Any,
            // Whoever leaves the list out wants its defects to fail, though the baseline has them too.
            (_, true) => Strictness::Unlisted,
            _ => Strictness::New,
        };
        if is_kept {
            // Whoever names a case wants to see it played.
            let is_read = !job.is_thorough && self.cases.is_empty();
            let settings = format!("{:?}", running.actor_timeout);
            engine.archive = Some(Archive::open(&engine, &settings, is_read)?);
        }
        let wanted = features.as_ref().and_then(|all| all.wanted_by(&cases));
        engine.features = features;
        if let Some(wanted) = wanted {
            tell(&format!(
                "Looking for uses of {}",
                text::count(wanted.len(), "new feature")
            ));
            engine.find_uses(&|word| wanted.contains(word), running.jobs())?;
        }
        let extent = text::count(cases.len(), "case") + " of " + &text::count(of_all, "scenario");
        tell(&format!("Running {extent}"));
        // Whoever quits the debugger does not want its next prompt.
        let fail_fast = self.fail_fast || has_debugger;
        let mut results = run::cases(&engine, &cases, running.seed, running.jobs(), fail_fast);
        if is_whole {
            self.play_extras(&engine, job.shard.take(left), &mut cases, &mut results);
        }
        match job.snapshots {
            Snapshots::Ignored => bless::write(&scenarios, &cases, &mut results)?,
            Snapshots::ComparedIfPresent => note_missing_snapshots(&scenarios),
            Snapshots::Required => {}
        }
        for (result, case) in results.iter_mut().zip(&cases) {
            result.replay = self.replay(job, case);
        }
        let inputs = format!("{} {:?} {:?}", suite.fingerprint(), job.filters, self.cases);
        report.run.inputs = files::sha256(inputs);
        if let Some(tracing) = engine.tracing() {
            tracing.name_suspects(&mut results);
            if self.coverage {
                coverage::note_by_case(tracing, &results)?;
                report.coverage = Some(CodeCoverage::measure(tracing));
            } else if is_whole
                && !(self.fail_fast && results.iter().any(|result| result.status >= Status::Error))
            {
                report.changed_code = Some(CodeCoverage::measure(tracing).of_the_changes());
            }
        }
        // What a branch has already merged still needs its waiver against the last release.
        if !has_a_branch_baseline {
            report.unmatched = run::result::unmatched(&suite, &results);
        }
        report.set_results(&suite, &cases, results);
        if !(self.trace || has_debugger) {
            self.gather_evidence(&engine, &cases, report);
        }
        Ok(())
    }

    /// A gate that has already failed has no need of them.
    fn play_extras(
        &self,
        engine: &Engine,
        left: Vec<Case>,
        cases: &mut Vec<Case>,
        results: &mut Vec<CaseResult>,
    ) {
        let holds = results.iter().all(|result| result.status < Status::Error);
        let Some(tracing) = engine.tracing().filter(|_| holds) else {
            return;
        };
        let (extras, running) = (
            extras::choose(left, results, tracing),
            &self.judging.running,
        );
        if !extras.is_empty() {
            let count = text::count(extras.len(), "case");
            tell(&format!(
                "Running {count} of --thorough, where the change was reached"
            ));
        }
        let more = run::cases(
            engine,
            &extras,
            running.seed,
            running.jobs(),
            self.fail_fast,
        );
        results.extend(more.into_iter().map(|result| CaseResult {
            is_extra: true,
            ..result
        }));
        cases.extend(extras);
    }

    /// The report's results are still in the order of `cases`.
    fn gather_evidence(&self, engine: &Engine, cases: &[Case], report: &mut Report) {
        let (chosen, running) = (report.worth_watching(), &self.judging.running);
        let watched = Vec::from_iter((0..cases.len()).filter(|at| chosen.contains(&cases[*at].id)));
        let found = run::in_parallel(&watched, running.jobs(), |at| {
            engine.evidence(&cases[*at], running.seed, &report.cases[*at])
        });
        for (at, evidence) in watched.into_iter().zip(found) {
            report.cases[at].evidence = evidence.unwrap_or_default();
        }
    }

    /// A run in which the candidate has no role says nothing about it. A case's id names its own.
    fn note_idle_builds(&self, job: &Job, lineup: &Lineup, cases: &[Case], report: &mut Report) {
        if !self.cases.is_empty() {
            return;
        }
        if let Some(candidate) = &lineup.candidate
            && job.given.has("candidate")
            && report.errors.is_empty()
            && !builds::plays(candidate, cases)
        {
            report.errors.push(format!(
                "the candidate did not run: {} fits no actor of these scenarios",
                candidate.version
            ));
        }
        for build in self.builds.idle(lineup, cases) {
            tell(&format!("note: {} has no role in these cases", build.spec));
        }
    }

    fn replay(&self, job: &Job, case: &Case) -> String {
        let mut words = vec![job.given.command.clone()];
        if let Some(file) = case.scenario.path.as_deref().filter(|_| !job.is_gate) {
            words.extend(paths_for(file, job.paths).into_iter().map(replay::operand));
        }
        words.extend(job.given.for_a_case());
        words.extend(["--seed".to_owned(), self.judging.running.seed.to_string()]);
        words.push(format!("--case={}", case.id));
        replay::command_line(&words)
    }
}

fn note_missing_snapshots(scenarios: &[Arc<Scenario>]) {
    for scenario in scenarios {
        if scenario.header.snapshot && scenario.snapshot.is_none() {
            let file = &scenario.source.name;
            tell(&format!(
                "note: {file} has no snapshot yet; --bless writes one"
            ));
        }
    }
}

/// Every path brings the claims and known defects beside it, so a replay needs them all. One file
/// stands for the others of its folder, and that is `file` if it is among them.
fn paths_for<'a>(file: &'a Path, paths: &'a [PathBuf]) -> Vec<&'a Path> {
    let mut kept: Vec<&Path> = Vec::new();
    for path in paths {
        let is_sibling =
            |other: &Path| other.parent() == path.parent() && other.is_file() && path.is_file();
        match kept.iter_mut().find(|other| is_sibling(other)) {
            Some(other) if path == file => *other = file,
            Some(_) => {}
            None => kept.push(path),
        }
    }
    kept
}
