//! What every command with a verdict does around its work.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use clap::Command;

use super::Exit;
use base::error::{Error, Result};
use host::interrupt;
use host::output::{say, tell};
use runner::report::{Report, Settings, Verdict, annotations, folder, terminal};

/// Lets `work` fill a report, and writes it whether or not the work succeeds.
pub fn produce(
    out: &Path,
    settings: Settings,
    work: impl FnOnce(&mut Report) -> Result<()>,
) -> Result<Exit> {
    interrupt::listen()?;
    let mut report = Report::unfinished(settings);
    folder::write(out, &report)?;
    let outcome = work(&mut report);
    (report.errors).extend(outcome.as_ref().err().map(Error::to_string));
    report.conclude();
    let written = folder::write(out, &report);
    if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
        annotations::render(&report).iter().for_each(say);
    }
    outcome.and(written)?;
    terminal::print(&report, out);
    Ok(match report.verdict {
        Verdict::Pass => Exit::Holds,
        Verdict::Fail => Exit::DoesNotHold,
        Verdict::Error => Exit::Unchecked,
    })
}

/// Saves the part in `out` from a merge that is about to write its failure there.
pub fn spare_input(inputs: &[PathBuf], out: &Path) -> Result<()> {
    let real = |path: &Path| path.canonicalize().ok();
    let targets = [real(out), real(&out.join(folder::JSON))];
    if inputs
        .iter()
        .map(|input| real(input))
        .any(|input| input.is_some() && targets.contains(&input))
        && let Some(copy) = folder::set_aside(out)?
    {
        let (out, copy) = (out.display(), copy.display());
        tell(&format!("note: the part that was in {out} is now {copy}"));
    }
    Ok(())
}

/// Reports a command line that could not be parsed, where its run would have reported.
pub fn refuse(program: &Command, words: &[OsString], mistake: &Error) -> Result<()> {
    let (mut outs, others) = split_outs(words);
    let name = others.first().cloned().unwrap_or_default();
    if let Some(command) = program.find_subcommand(&name) {
        let Some(option) = command.get_arguments().find(|one| one.get_id() == "out") else {
            return Ok(());
        };
        // A mistake makes no folder that the user did not name.
        let usual = option.get_default_values().first().map(PathBuf::from);
        outs.extend(usual.filter(|usual| outs.is_empty() && usual.is_dir()));
    }
    let name = name.to_string_lossy();
    let mut report = Report::unfinished(Settings::new(&name));
    report.errors.push(mistake.to_string());
    report.conclude();
    outs.iter().try_for_each(|out| {
        if name == "plan" {
            return super::plan::refuse(out, mistake);
        }
        if name == "merge" {
            spare_input(&others, out)?;
        }
        folder::write(out, &report)
    })
}

/// The values of `--out`, and the other words.
fn split_outs(words: &[OsString]) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (mut outs, mut others) = (Vec::new(), Vec::new());
    let mut words = words.iter().peekable();
    while let Some(word) = words.next() {
        match word.as_bytes() {
            b"--" => others.extend(words.by_ref().map(PathBuf::from)),
            b"--out" => {
                let value = words.next_if(|value| !value.as_bytes().starts_with(b"-"));
                outs.extend(value.map(PathBuf::from));
            }
            bytes => match bytes.strip_prefix(b"--out=") {
                Some(value) => outs.push(std::ffi::OsStr::from_bytes(value).into()),
                None => others.push(word.into()),
            },
        }
    }
    outs.retain(|out| !out.as_os_str().is_empty());
    (outs, others)
}
