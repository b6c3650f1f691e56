//! The folder of reports: writing it without harm to other files, and reading it back.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Format, Report, html, json, junit, lcov, markdown};
use base::error::{Context, Error, Result};
use host::files::{self, as_utf8};

pub const JSON: &str = json::JSON.file;
/// report.json goes last, so that its verdict vouches for the others.
const FORMATS: [Format; 4] = [markdown::SUMMARY, junit::XML, html::PAGE, json::JSON];

/// Replaces the reports in `folder`. If that fails, no report is left there, old or new.
pub fn write(folder: &Path, report: &Report) -> Result<()> {
    let contents = FORMATS.iter().map(|format| (format.render)(report));
    let contents = contents.collect::<Result<Vec<_>>>();
    clear(folder)?;
    write_coverage(&folder.join(lcov::FILE), report)?;
    report.write_kept_scenarios(folder)?;
    let mut files = FORMATS.iter().zip(contents?);
    files
        .try_for_each(|(format, text)| files::write_whole(&folder.join(format.file), text))
        .inspect_err(|_| drop(clear(folder)))
}

/// Someone else's file of this name is in the way only of a run that measures coverage.
fn write_coverage(path: &Path, report: &Report) -> Result<()> {
    if read_text(path).is_ok_and(|text| text.starts_with(lcov::MARK)) {
        fs::remove_file(path).or_unchecked(format_args!("cannot replace {}", path.display()))?;
    }
    match &report.coverage {
        Some(_) if fs::symlink_metadata(path).is_ok() => Err(not_ours(path)),
        Some(measured) => files::write_whole(path, lcov::render(measured)),
        None => Ok(()),
    }
}

fn not_ours(path: &Path) -> Error {
    let path = path.display();
    let message = format!("{path} is not a report of zae-compat, and would be overwritten");
    Error::bad_input(message).hint("move it, or choose another --out")
}

/// Removes each report of ours, and then fails if someone else's file has the name of one.
fn clear(folder: &Path) -> Result<()> {
    let mut outcome = Ok(());
    for format in FORMATS.iter().rev() {
        let path = folder.join(format.file);
        if fs::symlink_metadata(&path).is_err() {
            continue;
        }
        let text = path.is_file().then(|| read_text(&path).ok()).flatten();
        let removed = if text.is_some_and(|text| text.is_empty() || (format.is_signed)(&text)) {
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
    let path = match folder.is_file() {
        true => folder.to_owned(),
        false => folder.join(JSON),
    };
    let attempt = format!("cannot read {}", path.display());
    json::parse(&read_text(&path).or_bad_input(&attempt)?, &attempt)
}

fn read_text(path: &Path) -> io::Result<String> {
    io::read_to_string(as_utf8(fs::File::open(path)?))
}
