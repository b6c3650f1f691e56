//! The folder of reports: writing it without harm to other files, and reading it back.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;
use serde_json::Value;

use super::{FORMAT, Report, coverage, html, junit, markdown, migration};
use base::error::{Context, Error, Result};
use host::files;
use host::files::as_utf8;

pub const JSON: &str = "report.json";
const LCOV: &str = "coverage.lcov";
/// How each report names the harness that wrote it, before its version.
const SIGNATURE: &str = "zae-compat ";

struct ReportFile {
    name: &'static str,
    render: fn(&Report) -> Result<String>,
    /// Whether this or an earlier zae-compat wrote a file with this text.
    is_signed: fn(&str) -> bool,
}

/// report.json goes last, so that its verdict vouches for the others.
const FILES: [ReportFile; 4] = [
    ReportFile {
        name: "summary.md",
        render: |report| Ok(markdown::render(report)),
        is_signed: |text| {
            let is_settings = |line: &str| line.starts_with(SIGNATURE) && line.contains(", seed ");
            text.starts_with("## zae-compat: ") && text.lines().any(is_settings)
        },
    },
    ReportFile {
        name: "junit.xml",
        render: junit::render,
        is_signed: |text| {
            text.contains("<testsuites name=\"zae-compat\"")
                && text.contains(&format!("<property name=\"harness\" value=\"{SIGNATURE}"))
        },
    },
    ReportFile {
        name: "index.html",
        render: html::render,
        is_signed: |text| {
            let mark = "<meta name=\"generator\" content=\"zae-compat\">";
            text.lines().take(10).any(|line| line == mark)
        },
    },
    ReportFile {
        name: JSON,
        render: |report| {
            let json = serde_json::to_string_pretty(report);
            Ok(json.or_unchecked("cannot encode the report")? + "\n")
        },
        is_signed: |text| {
            #[derive(Deserialize)]
            struct Signed {
                run: Run,
            }
            #[derive(Deserialize)]
            struct Run {
                harness: String,
            }
            serde_json::from_str(text)
                .is_ok_and(|Signed { run }| run.harness.starts_with(SIGNATURE))
        },
    },
];

/// Replaces the reports in `folder`. If that fails, no report is left there, old or new.
pub fn write(folder: &Path, report: &Report) -> Result<()> {
    let contents = FILES.iter().map(|file| (file.render)(report));
    let contents = contents.collect::<Result<Vec<_>>>();
    clear(folder)?;
    write_coverage(&folder.join(LCOV), report)?;
    let mut files = FILES.iter().zip(contents?);
    files
        .try_for_each(|(file, content)| files::write_whole(&folder.join(file.name), content))
        .inspect_err(|_| drop(clear(folder)))
}

/// Someone else's file of this name is in the way only of a run that measures coverage.
fn write_coverage(path: &Path, report: &Report) -> Result<()> {
    if read_text(path).is_ok_and(|text| text.starts_with(coverage::LCOV_MARK)) {
        fs::remove_file(path).or_unchecked(format_args!("cannot replace {}", path.display()))?;
    }
    match &report.coverage {
        Some(_) if fs::symlink_metadata(path).is_ok() => Err(not_ours(path)),
        Some(measured) => files::write_whole(path, coverage::lcov(measured)),
        None => Ok(()),
    }
}

fn not_ours(path: &Path) -> Error {
    let path = path.display();
    Error::bad_input(format!(
        "{path} is not a report of zae-compat, and would be overwritten"
    ))
    .hint("move it, or choose another --out")
}

/// Removes each report of ours, and then fails if someone else's file has the name of one.
fn clear(folder: &Path) -> Result<()> {
    let mut outcome = Ok(());
    for file in FILES.iter().rev() {
        let path = folder.join(file.name);
        if fs::symlink_metadata(&path).is_err() {
            continue;
        }
        let text = path.is_file().then(|| read_text(&path).ok()).flatten();
        let removed = if text.is_some_and(|text| text.is_empty() || (file.is_signed)(&text)) {
            fs::remove_file(&path).or_unchecked(format_args!("cannot replace {}", path.display()))
        } else {
            Err(not_ours(&path))
        };
        outcome = outcome.and(removed);
    }
    outcome
}

/// Copies a report that holds results to a name of its own, which `merge` reads as well.
pub fn set_aside(folder: &Path) -> Result<Option<PathBuf>> {
    if !read(folder).is_ok_and(|report| report.has_started()) {
        return Ok(None);
    }
    let path = folder.join(JSON);
    let content = fs::read(&path).or_unchecked(format_args!("cannot read {}", path.display()))?;
    let copy = folder.join(format!("part-{}.json", &files::sha256(&content)[..12]));
    files::write_whole(&copy, content)?;
    Ok(Some(copy))
}

pub fn read(folder: &Path) -> Result<Report> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u64,
    }
    let path = if folder.is_file() {
        folder.to_owned()
    } else {
        folder.join(JSON)
    };
    let attempt = format!("cannot read {}", path.display());
    let text = read_text(&path).or_bad_input(&attempt)?;
    let report: Value = serde_json::from_str(&text).or_bad_input(&attempt)?;
    match Versioned::deserialize(&report).or_bad_input(&attempt)? {
        Versioned { format: FORMAT } => {
            serde_path_to_error::deserialize(migration::to_current(report)).or_bad_input(&attempt)
        }
        Versioned { format } => Err(Error::bad_input(format!(
            "{attempt}: it has format {format}, and this zae-compat reads {FORMAT}"
        ))),
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    io::read_to_string(as_utf8(fs::File::open(path)?))
}
