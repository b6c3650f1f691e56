//! The commands, and the options that several of them share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use super::store::Choice;
use super::{bisect, cache, catalogue, check, explore, fixtures, inspect, merge, plan, write_up};
use base::error::Result;
use domain::spec::Spec;
use scenario::Suite;

const AFTER_HELP: &str = "Examples:
  zae-compat gate
  zae-compat gate --candidate dist/zae_limiter-0.18.0-py3-none-any.whl
  zae-compat inspect scan.json --fleet 0.14.0,0.17.0
  zae-compat plan scan.json --from 0.14.0 --to 0.17.0 --manifest limits.yaml

Exit status: 0 holds, 1 does not hold, 2 bad arguments or input, 3 could not be checked.";

/// Runs real zae-limiter releases together on one table, and says whether the limits still hold.
#[derive(Parser)]
#[command(name = "zae-compat", version, after_help = AFTER_HELP)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check a candidate against older releases, with every built-in scenario
    Gate(check::Gate),
    /// Run scenario files
    Run(check::Run),
    /// Search generated histories for faults that no scenario covers
    Explore(explore::Explore),
    /// Predict what a fleet of versions would do on your own table
    Inspect(inspect::Inspect),
    /// Rehearse an upgrade on your own table, and get the safe order and the way back
    Plan(plan::Planning),
    /// Find the release or the commit at which a scenario's verdict changes
    Bisect(bisect::Bisect),
    /// Print a bug report, in Markdown, for a failure, a finding or a known defect
    WriteUp(write_up::WriteUp),
    /// Join the reports of shards into one
    Merge(merge::Merge),
    /// List scenarios, claims or known defects
    List(catalogue::List),
    /// Describe a claim, a known defect or a scenario
    #[command(after_help = "Example:\n  zae-compat explain hidden-config/other-limits-enforced")]
    Explain {
        /// An id from `zae-compat list`
        id: String,
        /// Add a folder of your own scenarios
        #[arg(long, value_name = "DIR")]
        scenarios: Vec<PathBuf>,
    },
    /// Print the JSON Schema of a file format
    Schema {
        #[arg(value_enum, default_value_t)]
        of: catalogue::Format,
    },
    /// Record or verify the tables that each release writes
    #[command(subcommand)]
    Fixtures(fixtures::Action),
    /// Show or clear the cache of installed builds
    Cache {
        #[command(subcommand)]
        action: Option<cache::Action>,
    },
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(zae-compat completions bash)")]
    Completions { shell: clap_complete::Shell },
}

/// How cases are played, and where their reports go.
#[derive(Args)]
pub struct Playing {
    /// Where the reports go
    #[arg(long, value_name = "DIR", default_value = "reports/latest")]
    pub out: PathBuf,
    /// How many cases run at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Decides every random draw and interleaving
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// `embedded`, `dynamodb-local`, or the http:// URL of an emulator
    #[arg(long, default_value_t)]
    pub store: Choice,
    /// How long a build's code may run without a request or an answer
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = humantime::parse_duration)]
    pub actor_timeout: Duration,
    /// Send every call through the whole AWS SDK, and reuse no earlier answer: slower, with the same results
    #[arg(long)]
    pub whole_sdk: bool,
    /// The build to compare with, to tell new breaches from inherited ones [default: the newest release that is not above the build under test, nor that build]
    #[arg(long, value_name = "BUILD")]
    pub baseline: Option<Spec>,
    /// Add a file of known defects, or of waivers for changes of storage or behaviour; a defect replaces a built-in one with its id
    #[arg(long, value_name = "FILE", visible_alias = "waivers")]
    pub known_defects: Vec<PathBuf>,
    /// Leave out the built-in known defects, and those beside scenario files; an inherited breach then fails
    #[arg(long)]
    pub no_known_defects: bool,
    #[command(flatten)]
    _verbosity: Verbosity,
}

/// Read by `dispatch`, for every command that has it.
#[derive(Args)]
pub struct Verbosity {
    /// Print every scenario, known defect, accepted risk and change, and whole logs and traces
    #[arg(long = "verbose", short = 'v')]
    _verbose: bool,
}

impl Playing {
    pub fn jobs(&self) -> usize {
        self.jobs
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, NonZeroUsize::get)
    }

    pub fn apply_known_defects(&self, suite: &mut Suite) -> Result<()> {
        if self.no_known_defects {
            suite.defects.clear();
        }
        self.known_defects
            .iter()
            .try_for_each(|path| suite.add_defects(path))
    }
}
