//! `inspect`.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::Exit;
use base::error::{Context, Error, Result};
use base::text;
use domain::hazard::Callers;
use domain::release::Release;
use domain::version::Version;
use inspector::{Fleet, Keeping, Survey, dump, render};
use live_table::Address;

#[derive(Args)]
#[command(after_help = "Examples:
  aws dynamodb scan --table-name my-app > scan.json
  zae-compat inspect scan.json --fleet 0.14.0,0.17.0
  zae-compat inspect --table my-app --fleet 0.15.1 --format json")]
pub struct Inspect {
    #[command(flatten)]
    input: Input,
    /// The AWS region for --table
    #[arg(long, conflicts_with = "paths")]
    region: Option<String>,
    /// Every version that will run against the table
    #[arg(long, required = true, value_name = "VERSION,...", value_delimiter = ',', value_parser = supported)]
    fleet: Vec<Version>,
    /// What your application asks for in `acquire`, which the table does not record
    #[arg(long, value_enum, default_value = "unknown")]
    callers: Callers,
    /// `text` gives a few examples of each rule, and `json` every finding
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// Where an operator's table comes from.
#[derive(Args)]
pub struct Input {
    /// Output of `aws dynamodb scan` or dynamodump, or a full export to S3 in DynamoDB JSON
    #[arg(value_name = "FILE_OR_DIR", required_unless_present = "table", conflicts_with_all = ["table", "endpoint_url", "profile", "read_rate"])]
    paths: Vec<PathBuf>,
    /// The dump is the whole table, although it lacks some kind of item or its files' numbers have gaps
    #[arg(long)]
    whole: bool,
    /// Scan this live table, read-only, with your AWS settings
    #[arg(long, value_name = "NAME")]
    pub table: Option<String>,
    /// The DynamoDB endpoint for --table
    #[arg(long, value_name = "URL")]
    endpoint_url: Option<String>,
    /// The AWS profile for --table
    #[arg(long)]
    profile: Option<String>,
    /// The most read capacity units that --table consumes in a second. Throttling lowers it
    #[arg(long, value_name = "UNITS", default_value = "100")]
    read_rate: NonZero<u32>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

/// Makes one argument again of a list that the shell has split, as in `--fleet 0.14.0, 0.17.0`.
pub fn rejoin_fleet(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let is_of_list = |text: &&str| {
        let mut parts = text.split(',').filter(|part| !part.is_empty());
        parts.all(|part| part.parse::<Version>().is_ok()) && !Path::new(text).exists()
    };
    let mut arguments = arguments.peekable();
    let mut joined: Vec<OsString> = Vec::new();
    while let Some(mut argument) = arguments.next() {
        let is_fleet = ["--fleet", "--from"].into_iter().any(|option| {
            joined.last().is_some_and(|flag| flag == option)
                || (argument.to_string_lossy()).starts_with(&format!("{option}="))
        });
        while is_fleet
            && let Some(more) = arguments
                .peek()
                .and_then(|next| next.to_str().filter(is_of_list))
        {
            if !argument.to_string_lossy().ends_with(',') && !more.starts_with(',') {
                argument.push(",");
            }
            argument.push(more);
            arguments.next();
        }
        joined.push(argument);
    }
    joined
}

fn supported(text: &str) -> Result<Version, String> {
    let version: Version = text.parse()?;
    let oldest = Release::OLDEST;
    match oldest.is_reached_by(&version) {
        true => Ok(version),
        false => Err(format!(
            "releases before {} are not supported",
            oldest.first()
        )),
    }
}

impl Input {
    /// The fleet decides which of a live table's buckets are worth a second reading.
    pub fn read(&self, fleet: &Fleet, region: Option<&str>, keeping: Keeping) -> Result<Survey> {
        let survey = match &self.table {
            Some(table) => {
                let address = Address {
                    table,
                    endpoint_url: self.endpoint_url.as_deref(),
                    profile: self.profile.as_deref(),
                    region,
                };
                live_table::scan(&address, self.read_rate, fleet, keeping)?
            }
            None => dump::read(&self.paths, self.whole, keeping)?,
        };
        if survey.own_items == 0 {
            let paths = || text::join(self.paths.iter().map(|path| path.display()), ", ");
            let message = format!(
                "{} is not recognised as a zae-limiter table: it has {}, and none of zae-limiter's",
                self.table.clone().unwrap_or_else(paths),
                text::count(survey.items, "item")
            );
            return Err(Error::bad_input(message)
                .hint("items must be in DynamoDB's JSON, as in {\"PK\": {\"S\": \"...\"}}"));
        }
        Ok(survey)
    }
}

pub fn inspect(inspect: &Inspect) -> Result<Exit> {
    let fleet = Fleet::new(inspect.fleet.clone()).with_callers(inspect.callers);
    let survey = (inspect.input).read(&fleet, inspect.region.as_deref(), Keeping::Facts)?;
    let has_error = match inspect.format {
        Format::Text => render::as_text(&survey, &fleet),
        Format::Json => {
            render::as_json(&survey, &fleet).or_unchecked("cannot write the findings")?
        }
    };
    // The process is about to end, and freeing millions of items one by one takes a while.
    std::mem::forget(survey);
    Ok(if has_error {
        Exit::DoesNotHold
    } else {
        Exit::Holds
    })
}
