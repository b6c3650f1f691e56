//! `accept`.

use std::path::PathBuf;

use clap::Args;

use super::Exit;
use base::error::{Error, Result};
use base::source::Source;
use base::text;
use host::files;
use host::output::{inert, say, tell};
use runner::report::{acceptance, folder};
use scenario::defects;

#[derive(Args)]
#[command(after_help = "Examples:
  zae-compat accept reports/latest --reason 'Config is cached for 30 s now.'
  zae-compat accept reports/latest --only get_cache_stats --reason 'The count includes misses.'")]
pub struct Accept {
    /// The output folder of a gate
    #[arg(value_name = "REPORT_DIR")]
    report: PathBuf,
    /// Why the changes are meant, for whoever reviews them
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Accept only the changes and fixes whose names contain this; repeat for more
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// The file to add the entries to
    #[arg(long, value_name = "FILE", default_value = "waivers.yaml")]
    waivers: PathBuf,
}

pub fn accept(options: &Accept) -> Result<Exit> {
    let Accept {
        reason,
        only,
        waivers: path,
        ..
    } = options;
    if reason.trim().is_empty() {
        return Err(Error::bad_input("--reason is empty").hint("say why the changes are meant"));
    }
    let report = folder::read(&options.report)?;
    let mut entries = acceptance::entries(&report, reason);
    let names = Vec::from_iter(entries.iter().map(|entry| entry.name.clone()));
    if let Some(stray) = only
        .iter()
        .find(|part| !names.iter().any(|name| name.contains(*part)))
    {
        let error = Error::bad_input(format!("no change in the report has `{stray}` in its name"));
        return Err(error.hint(text::suggest(stray, names)));
    }
    entries.retain(|entry| only.is_empty() || only.iter().any(|part| entry.name.contains(part)));
    let source = match path.exists() {
        true => files::read_source(path)?,
        false => Source::new(path.display().to_string(), &defects::empty_file()),
    };
    let (text, added) = defects::with_entries(&source, &entries)?;
    if !added.is_empty() {
        let has_crlf = std::fs::read(path).is_ok_and(|bytes| bytes.contains(&b'\r'));
        let text = if has_crlf {
            text.replace('\n', "\r\n")
        } else {
            text
        };
        // A link stays a link.
        files::write_whole(&path.canonicalize().unwrap_or(path.clone()), text)?;
    }
    added
        .iter()
        .for_each(|entry| say(inert(&format!("  {}", entry.name))));
    let count = if added.len() == 1 {
        "1 entry".to_owned()
    } else {
        format!("{} entries", added.len())
    };
    say(format_args!("Added {count} to {}", path.display()));
    let broken = acceptance::broken(&report);
    if broken == 0 {
        return Ok(Exit::Holds);
    }
    let cases = text::count(broken, "case");
    tell(&format!(
        "`accept` does not cover what is broken in {cases}: see {}",
        options.report.join("index.html").display()
    ));
    Ok(Exit::DoesNotHold)
}
