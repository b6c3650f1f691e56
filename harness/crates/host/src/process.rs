//! Child processes and temporary folders that cannot outlive the harness.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use duct::Expression;
use rustix::process::{Pid, Signal, kill_process};

use crate::interrupt;
use base::error::{Context, Error, Result};
use base::text;

const NO_SHELL: &str = "cannot start /bin/sh";

/// Two shells that act when their input closes, which even SIGKILL of the harness brings about.
struct Watchdog {
    /// Kills its own process group, which every child joins.
    killer: Child,
    /// Reads from the killer, and so removes the temporary folder after the children have gone.
    cleaner: Child,
    scope: Scope,
}

static WATCHDOG: Mutex<Option<Watchdog>> = Mutex::new(None);

/// What ends with the harness.
#[derive(Clone)]
pub struct Scope {
    group: i32,
    pub temporary_folder: PathBuf,
}

impl Scope {
    pub fn get() -> Result<Self> {
        let mut slot = WATCHDOG.lock().expect("no holder panics");
        let watchdog = match &mut *slot {
            Some(running) => running,
            None => slot.insert(Watchdog::start()?),
        };
        Ok(watchdog.scope.clone())
    }

    /// Makes a command's process, and the temporary files that it makes, end with the harness.
    pub fn enclose(&self, command: &mut Command) {
        command
            .process_group(self.group)
            .env("TMPDIR", &self.temporary_folder);
    }
}

impl Watchdog {
    fn start() -> Result<Self> {
        let folder = tempfile::TempDir::with_prefix("zae-compat-")
            .or_unchecked("cannot make a temporary folder")?;
        let mut killer = shell("kill -KILL 0")
            .stdout(Stdio::piped())
            .spawn()
            .or_unchecked(NO_SHELL)?;
        // A process that is being killed may finish one more write.
        let cleaner = shell("rm -rf \"$1\" || { sleep 1; rm -rf \"$1\"; }")
            .arg(folder.path())
            .stdin(killer.stdout.take().expect("it is piped"))
            .spawn()
            .or_unchecked(NO_SHELL)?;
        let scope = Scope {
            group: killer.id().cast_signed(),
            temporary_folder: folder.keep(),
        };
        Ok(Self {
            killer,
            cleaner,
            scope,
        })
    }
}

/// Starts a shell that runs `script` once the returned child's input is closed.
pub fn on_exit(script: &str, arguments: &[&str]) -> Result<Child> {
    shell(script).args(arguments).spawn().or_unchecked(NO_SHELL)
}

/// It outlasts a signal that is sent to every process of a job.
fn shell(script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell
        .args([
            "-c",
            &format!("trap '' HUP INT TERM; read _; {script}"),
            "sh",
        ])
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    shell
}

/// Kills whatever is still running, and removes the temporary folder.
pub fn end_all() {
    if let Some(mut watchdog) = WATCHDOG.lock().expect("no holder panics").take() {
        let _ = watchdog.killer.wait().and(watchdog.cleaner.wait());
    }
}

/// Signals a process, unless it has already gone.
pub fn signal(pid: u32, signal: Signal) {
    let _ = Pid::from_raw(pid.cast_signed()).map(|pid| kill_process(pid, signal));
}

/// Runs a command to its end and returns its standard output.
pub fn run(command: Expression, purpose: &str) -> Result<String> {
    run_within(Duration::from_secs(15 * 60), command, purpose)
}

pub fn run_within(limit: Duration, command: Expression, purpose: &str) -> Result<String> {
    let started = Instant::now();
    let scope = Scope::get()?;
    let attempt = format!("cannot {purpose}");
    let command = command
        .stdin_null()
        .stdout_capture()
        .stderr_capture()
        .unchecked();
    let running = command
        .before_spawn(move |child| {
            scope.enclose(child);
            Ok(())
        })
        .start()
        .or_unchecked(&attempt)?;
    let said = |output: &Output| String::from_utf8_lossy(&output.stderr).into_owned();
    while started.elapsed() <= limit {
        let ended = running.wait_timeout(Duration::from_millis(100));
        match ended.or_unchecked(&attempt)? {
            Some(output) if output.status.success() => {
                return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
            }
            Some(output) => {
                let (status, cause) = (output.status, text::last_lines(&said(output), 12));
                return Err(Error::unchecked(format!("{attempt} ({status})\n{cause}")));
            }
            None => interrupt::check().inspect_err(|_| drop(running.kill()))?,
        }
    }
    // Python's fault handler answers this signal with a traceback.
    for pid in running.pids() {
        signal(pid, Signal::ABORT);
    }
    let output = running.wait_timeout(Duration::from_secs(2)).ok().flatten();
    let cause = text::first_lines(&output.map(said).unwrap_or_default(), 12);
    let _ = running.kill();
    let message = format!("{attempt}: no end after {} s\n{cause}", limit.as_secs());
    Err(Error::unchecked(message))
}
