//! report.json, the one format that is read back.

use serde::Deserialize;
use serde_json::Value;

use super::{FORMAT, Format, Report, SIGNATURE, migration};
use base::error::{Context, Error, Result};

pub const JSON: Format = Format {
    file: "report.json",
    render: |report| {
        let json = serde_json::to_string_pretty(report);
        Ok(json.or_unchecked("cannot encode the report")? + "\n")
    },
    is_signed: |text| {
        #[derive(Deserialize)]
        struct Signed {
            run: Value,
        }
        let run = serde_json::from_str(text).map_or(Value::Null, |Signed { run }| run);
        (run["harness"].as_str()).is_some_and(|harness| harness.starts_with(SIGNATURE))
    },
};

/// Also that of an earlier release. An error begins with `attempt`.
pub fn parse(text: &str, attempt: &str) -> Result<Report> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u64,
    }
    let report: Value = serde_json::from_str(text).or_bad_input(attempt)?;
    let Versioned { format } = Versioned::deserialize(&report).or_bad_input(attempt)?;
    if format != FORMAT {
        let message = format!("it has format {format}, and this zae-compat reads {FORMAT}");
        return Err(Error::bad_input(message).during(attempt));
    }
    serde_path_to_error::deserialize(migration::to_current(report)).or_bad_input(attempt)
}
