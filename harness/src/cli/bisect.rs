//! `bisect`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::builds;
use super::options::Running;
use super::subject;
use base::error::{Error, Result};
use domain::spec::Spec;
use domain::version::Version;
use host::interrupt;
use host::output::{inert, say};
use installer::git::Repository;
use runner::bisect::{Bisection, Setting};
use runner::run::lineup::Lineup;
use scenario::{Scenario, Variant};

#[derive(Args)]
#[command(after_help = "Examples:
  zae-compat bisect defects/late-refund --from 0.14.0 --to 0.17.0
  zae-compat bisect team/rollout.yaml --repo ../zae-limiter --from v0.17.0 --to main

A known defect counts as a failure. The exit status is 0 with an answer, also if both ends agree.")]
pub struct Bisect {
    /// A scenario file, or an id from `zae-compat list`
    scenario: String,
    /// Where the search starts: a build, or with --repo a tag, a branch or a commit
    #[arg(long, value_name = "BUILD")]
    from: String,
    /// Where it ends
    #[arg(long, value_name = "BUILD")]
    to: String,
    /// Search this git repository's commits instead of the releases; it is only read
    #[arg(long, value_name = "PATH")]
    repo: Option<PathBuf>,
    /// The version of every commit, for a repository without tags
    #[arg(long, value_name = "VERSION")]
    candidate_version: Option<Version>,
    /// A build for the roles that the one under test does not fit; repeat for more [default: the last patch of each minor release from 0.14 on]
    #[arg(long, value_name = "BUILD")]
    against: Vec<Spec>,
    /// Count only this check, named as a failure shows it in brackets
    #[arg(long, value_name = "NAME")]
    check: Option<String>,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    running: Running,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

/// What is searched, once the arguments are known to be sound.
enum Span {
    Releases([Spec; 2]),
    Commits(Repository),
}

pub fn bisect(bisect: &Bisect) -> Result<()> {
    interrupt::listen()?;
    let suite = subject::suite_for(&bisect.scenario)?;
    let scenario = subject::find(&suite, &bisect.scenario)?;
    require_an_open_role(&scenario)?;
    let (span, running) = (bisect.span()?, &bisect.running);
    let mut installer = builds::installer(running.actor_timeout)?;
    let mut others = bisect.against.clone();
    if others.is_empty() {
        others.extend(
            installer
                .releases()?
                .in_use()
                .into_iter()
                .map(Spec::Release),
        );
    }
    let mut lineup = Lineup::install(&mut installer, None, &others)?;
    lineup.pin(&mut installer, std::slice::from_ref(&scenario))?;
    let setting = Setting {
        scenario: &scenario,
        others: &lineup.builds,
        pinned: &lineup.pinned,
        check: bisect.check.as_deref(),
        seed: running.seed,
        jobs: running.jobs(),
    };
    let stated = bisect.candidate_version.as_ref();
    let search = Bisection::new(setting, subject::engine(&suite, running), installer, stated);
    let answer = match &span {
        Span::Releases([from, to]) => search.of_releases(from, to)?,
        Span::Commits(repository) => search.of_commits(repository, &bisect.from, &bisect.to)?,
    };
    match bisect.format {
        Format::Text => say(inert(&answer.to_text())),
        Format::Json => say(format_args!("{:#}", answer.to_json())),
    }
    Ok(())
}

impl Bisect {
    fn span(&self) -> Result<Span> {
        if let Some(folder) = &self.repo {
            return Repository::open(folder).map(Span::Commits);
        }
        let spec = |option: &str, text: &str| {
            text.parse().map_err(|cause| {
                Error::bad_input(format!("{option} {}: {cause}", Spec::without_secret(text)))
                    .hint("a branch or a commit needs --repo")
            })
        };
        let ends = [spec("--from", &self.from)?, spec("--to", &self.to)?];
        Ok(Span::Releases(ends))
    }
}

fn require_an_open_role(scenario: &Scenario) -> Result<()> {
    if scenario.variants.iter().any(Variant::has_an_open_role) {
        return Ok(());
    }
    let (id, roles) = (&scenario.id, scenario.describe_roles());
    let message = format!("every role of {id} is pinned to one release ({roles})");
    Err(Error::bad_input(message)
        .hint("write \"*\" or a range for the roles that the build under test should take"))
}
