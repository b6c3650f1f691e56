//! Printing. A result that cannot be written is an error, unless its reader has closed the pipe.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use base::error::{Context, Result};
use base::text;

static IS_VERBOSE: AtomicBool = AtomicBool::new(false);
static FIRST_FAILURE: OnceLock<io::Error> = OnceLock::new();

pub fn set_verbose(is_verbose: bool) {
    IS_VERBOSE.store(is_verbose, Ordering::Relaxed);
}

/// Whether `--verbose` was given.
pub fn is_verbose() -> bool {
    IS_VERBOSE.load(Ordering::Relaxed)
}

/// A result, on standard output.
pub fn say(line: impl Display) {
    note_write(writeln!(io::stdout().lock(), "{line}"));
}

/// Keeps the failure of a write to standard output for `finish`, so that the work goes on.
pub fn note_write(written: io::Result<()>) {
    if let Err(cause) = written
        && cause.kind() != io::ErrorKind::BrokenPipe
    {
        FIRST_FAILURE.get_or_init(|| cause);
    }
}

/// Fails if some of the standard output was lost.
pub fn finish() -> Result<()> {
    note_write(io::stdout().flush());
    let written = FIRST_FAILURE.get().map_or(Ok(()), Err);
    written.or_unchecked("cannot write to standard output")
}

/// Progress or an error, on standard error.
pub fn tell(line: &str) {
    let _ = writeln!(io::stderr().lock(), "{}", inert(line));
}

/// Text that neither a terminal nor GitHub's runner takes for a command.
pub fn inert(text: &str) -> String {
    let line = |line: &str| {
        let printable = line
            .replace(|c: char| c.is_control() && c != '\t', "\u{fffd}")
            .replace("##[", "## [");
        if printable.trim_start().starts_with("::") {
            printable.replacen("::", "| ::", 1)
        } else {
            printable
        }
    };
    text::join(text.split('\n').map(line), "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_in_text_are_disarmed() {
        assert_eq!(
            inert("a::b\n  ::error::x\r::y ##[z]\x1b[2J"),
            "a::b\n  | ::error::x\u{fffd}::y ## [z]\u{fffd}[2J"
        );
    }
}
