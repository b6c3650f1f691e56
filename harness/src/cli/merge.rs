//! `merge`.

use std::path::PathBuf;

use clap::Args;

use super::options::Verbosity;
use super::{Exit, explore, reporting};
use base::error::Result;
use domain::spec::Spec;
use runner::report::merge::{self, Part};
use runner::report::{Settings, folder};

#[derive(Args)]
#[command(after_help = "Examples:
  zae-compat merge shard-1 shard-2 --out reports/latest
  zae-compat merge parts/* --against 0.14.0,0.15.1,0.16.0 --out reports/latest")]
pub struct Merge {
    /// The output folder of each shard
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The builds that the parts must have been run against [default: those of a plain `gate`]
    #[arg(long, value_name = "BUILD,...", value_delimiter = ',')]
    against: Vec<String>,
    /// Where the joined reports go
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    _verbosity: Verbosity,
}

pub fn merge(options: &Merge) -> Result<Exit> {
    let (folders, against, out) = (&options.folders, &options.against, &options.out);
    let against: Vec<String> = against.iter().map(|name| Spec::name_of(name)).collect();
    // Read first, since `out` may be one of the folders.
    let parts = folders
        .iter()
        .map(|path| folder::read(path).map(|report| Part { path, report }));
    let whole = (parts.collect::<Result<_>>()).and_then(|parts| merge::merge(parts, &against));
    if !whole.as_ref().is_ok_and(|whole| whole.errors.is_empty()) {
        reporting::spare_input(folders, out)?;
    }
    reporting::produce(out, Settings::new("merge"), |report| {
        *report = whole?;
        explore::publish(report, out)
    })
}
