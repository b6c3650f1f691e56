//! With `ZAE_COMPAT_JOURNAL` set, each history that is played adds a line to that file.
//!
//! A report leaves out most outcomes, and all of a search's runs. The journal lets two runs be
//! compared in full.

use std::env;
use std::fs::File;
use std::io::Write;

use base::error::{Context, Result};
use domain::history::{History, Operation, Outcome};
use domain::message::Ending;

pub fn note(history: &History) -> Result<()> {
    let Some(path) = env::var_os("ZAE_COMPAT_JOURNAL") else {
        return Ok(());
    };
    let outcomes: Vec<_> = history.operations.iter().map(describe).collect();
    let line = format!("{} {}\n", history.trace_hash, outcomes.join("; "));
    let file = File::options().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(line.as_bytes()))
        .or_unchecked(format_args!("cannot write {}", path.display()))
}

fn describe(operation: &Operation) -> String {
    let mut outcome = operation.outcome.clone();
    // Its frames show the way that a call took through the SDK.
    if let Outcome::Ended(Ending::Error(raised)) = &mut outcome {
        raised.traceback.clear();
    }
    format!("{} at {}: {outcome:?}", operation.role, operation.ended_ms)
}
