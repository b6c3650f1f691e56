//! One Python process: its socket, its captured output, and how it is ended.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, IoSlice, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use rustix::process::Signal;
use serde::Deserialize;

use super::core::Core;
use super::watch;
use super::wire::{self, Aside};
use base::error::{Context, Error, Result};
use base::text;
use domain::build::Interpreter;
use domain::transcript::Remark;
use host::{interrupt, process};

/// How often a silent process's limits are looked at.
const POLL: Duration = Duration::from_millis(100);
const MAX_OUTPUT_BYTES: u64 = 64 << 20;
/// For starting the driver itself, before any of a build's code runs.
pub const START_PATIENCE: Duration = Duration::from_secs(120);

#[derive(Deserialize)]
struct Hello {
    pid: u32,
}

pub struct Process {
    link: BufReader<UnixStream>,
    pub pid: Option<u32>,
    stdout: File,
    stderr: File,
    pub has_hung: bool,
    pub remarks: Vec<Remark>,
}

impl Process {
    /// Starts the root of a tree of fork servers.
    pub fn start(interpreter: &Interpreter) -> Result<(Self, Child)> {
        let (mut root, theirs) = Self::unattached()?;
        let scope = process::Scope::get()?;
        let spawn = || {
            let mut python = Command::new(&interpreter.python);
            python
                .args(["-m", "zae_driver"])
                .env_clear()
                .envs(interpreter.variables.clone());
            scope.enclose(&mut python);
            python
                .stdin(OwnedFd::from(theirs))
                .stdout(root.stdout.try_clone()?)
                .stderr(root.stderr.try_clone()?)
                .spawn()
        };
        let python = interpreter.python.display();
        let child = spawn().or_unchecked(format_args!("cannot start {python}"))?;
        Core::set_free(child.id());
        root.await_hello()?;
        Ok((root, child))
    }

    /// Asks a fork server for a copy of itself. Threads may ask at once: each request is one byte.
    pub fn fork(&self) -> Result<Self> {
        let (mut child, theirs) = Self::unattached()?;
        let descriptors = [theirs.as_fd(), child.stdout.as_fd(), child.stderr.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&descriptors));
        let (link, request) = (self.link.get_ref(), [IoSlice::new(b"f")]);
        sendmsg(link, &request, &mut control, SendFlags::empty())
            .map_err(|_| self.ended("its fork server has gone"))?;
        drop(theirs);
        child.await_hello()?;
        Ok(child)
    }

    fn unattached() -> Result<(Self, UnixStream)> {
        let make = || {
            let (ours, theirs) = UnixStream::pair()?;
            ours.set_read_timeout(Some(POLL))?;
            let process = Self {
                link: BufReader::new(ours),
                pid: None,
                stdout: tempfile::tempfile()?,
                stderr: tempfile::tempfile()?,
                has_hung: false,
                remarks: Vec::new(),
            };
            std::io::Result::Ok((process, theirs))
        };
        make().or_unchecked("cannot make a socket and temporary files for an actor")
    }

    fn await_hello(&mut self) -> Result<()> {
        let hello: Hello = wire::decode(&self.receive(Instant::now(), START_PATIENCE)?)?;
        self.pid = Some(hello.pid);
        Ok(())
    }

    /// Sends one line, and returns the line that answers it.
    pub fn exchange(&mut self, line: &str, patience: Duration) -> Result<String> {
        self.send(line)?;
        let (mut since, mut limit) = (Instant::now(), patience);
        loop {
            let line = self.receive(since, limit)?;
            match Aside::in_line(&line)? {
                None => return Ok(line),
                Some(Aside::Remark(remark)) => self.remarks.push(remark),
                Some(Aside::Says(text)) => watch::show(&text),
                Some(Aside::Asks) => {
                    // The user, and whatever the user runs at the prompt, may take any time.
                    limit = Duration::MAX;
                    let typed = watch::typed_line().inspect_err(|_| self.kill())?;
                    self.send(&format!("{}\n", serde_json::json!({"line": typed})))?;
                }
                Some(Aside::Resumes) => (since, limit) = (Instant::now(), patience),
            }
        }
    }

    fn send(&self, line: &str) -> Result<()> {
        self.link
            .get_ref()
            .write_all(line.as_bytes())
            .map_err(|_| self.ended("it crashed"))
    }

    fn receive(&mut self, started: Instant, patience: Duration) -> Result<String> {
        let mut line = Vec::new();
        while !line.ends_with(b"\n") {
            interrupt::check().inspect_err(|_| self.kill())?;
            match self.link.read_until(b'\n', &mut line) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    self.check_limits(started, patience)?
                }
                Ok(0) | Err(_) => return Err(self.ended("it crashed")),
                Ok(_) => {}
            }
        }
        String::from_utf8(line).or_unchecked("it sent a message that the harness cannot read")
    }

    fn check_limits(&mut self, since: Instant, patience: Duration) -> Result<()> {
        let cause = if length(&self.stdout) + length(&self.stderr) > MAX_OUTPUT_BYTES {
            "its output passed the limit of 64 MiB".to_owned()
        } else if since.elapsed() > patience {
            let seconds = patience.as_secs();
            format!("it hung: no request or answer within the limit of {seconds} s")
        } else {
            return Ok(());
        };
        let before = length(&self.stderr);
        self.pid.inspect(|pid| process::signal(*pid, Signal::USR1));
        thread::sleep(POLL * 2);
        self.kill();
        self.has_hung = true;
        let stack = text::first_lines(&read_from(&self.stderr, before), 10);
        Err(Error::unchecked(format!("{cause}\n{stack}")))
    }

    pub fn kill(&mut self) {
        self.pid
            .take()
            .inspect(|pid| process::signal(*pid, Signal::KILL));
    }

    fn ended(&self, cause: &str) -> Error {
        let end = read_from(&self.stderr, length(&self.stderr).saturating_sub(8192));
        let mut last_words = text::last_lines(&end, 12);
        if last_words.is_empty() {
            last_words += "Its process ended without a message.";
        }
        Error::unchecked(format!("{cause}\n{last_words}"))
    }

    /// Fails if anything has reached standard output.
    pub fn check_silent(&self) -> Result<()> {
        match length(&self.stdout) {
            0 => Ok(()),
            _ => Err(Error::unchecked(format!(
                "it printed to standard output, which belongs to the application\n{}",
                text::first_lines(&read_from(&self.stdout, 0), 5)
            ))),
        }
    }
}

fn length(file: &File) -> u64 {
    file.metadata().map_or(0, |facts| facts.len())
}

fn read_from(file: &File, offset: u64) -> String {
    let mut bytes = vec![0; 8192];
    let read = file.read_at(&mut bytes, offset).unwrap_or(0);
    String::from_utf8_lossy(&bytes[..read]).into_owned()
}
