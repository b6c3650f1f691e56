//! Watching an actor: what it logs and raises, and its debugger.
//!
//! A watched actor may send asides before it answers a message. `witness.py` and `debugger.py` are
//! the other end.

use std::io::{self, BufRead, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{LazyLock, Mutex};
use std::thread;
use std::time::Duration;

use serde::Serialize;

use base::error::Result;
use domain::build::Build;
use domain::spec::Spec;
use host::interrupt;
use host::output::{inert, note_write};

/// What a watched actor is told with a call.
#[derive(Debug, Clone, Serialize)]
pub struct Watch {
    /// The source folder that its build was made from.
    checkout: Option<String>,
    debugger: Option<Debugger>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Debugger {
    /// Says where the case is, when it first stops in this call.
    pub title: String,
    /// Whether it stops at the call's first line, and not only at breakpoints.
    pub stops: bool,
}

impl Watch {
    pub fn new(build: &Build, debugger: Option<Debugger>) -> Self {
        let checkout = match &build.spec {
            Spec::Source(folder) => Some(folder.display().to_string()),
            _ => None,
        };
        Self { checkout, debugger }
    }
}

/// Prints the debugger's output at once. A prompt ends in no line break.
pub(super) fn show(text: &str) {
    let mut out = io::stdout().lock();
    note_write(write!(out, "{}", inert(text)).and_then(|()| out.flush()));
}

/// The user's next line, or nothing at the end of the input.
pub(super) fn typed_line() -> Result<String> {
    // A thread reads, since a read in this one would outlast Ctrl-C.
    static LINES: LazyLock<Mutex<Receiver<Vec<u8>>>> = LazyLock::new(|| {
        let (sender, lines) = mpsc::sync_channel(0);
        thread::spawn(move || {
            let mut typed = io::stdin().lock().split(b'\n').map_while(io::Result::ok);
            typed.try_for_each(|line| sender.send(line))
        });
        Mutex::new(lines)
    });
    let lines = LINES.lock().expect("no holder panics");
    loop {
        interrupt::check()?;
        match lines.recv_timeout(Duration::from_millis(100)) {
            Ok(line) => return Ok(format!("{}\n", String::from_utf8_lossy(&line))),
            Err(RecvTimeoutError::Disconnected) => return Ok(String::new()),
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
}
