//! However a command is stopped, it leaves nothing in the temporary folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use rustix::process::Signal;

use crate::faults::{marked, stop};
use crate::support::{Desk, eventually, wheels};
use crate::{SMALL, with_candidate};

/// Stops the command once the file `busy` exists.
fn assert_nothing_is_left(desk: &Desk, command: &mut Command) {
    let left = || fs::read_dir(desk.path("tmp")).unwrap().count() - 1;
    marked(desk, command)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    for signal in [Signal::TERM, Signal::KILL] {
        let child = command.spawn().unwrap();
        eventually("it is busy", || fs::remove_file(desk.path("busy")).is_ok());
        assert!(left() > 0);
        let ran = stop(child, signal);
        if signal == Signal::TERM {
            assert_eq!((ran.exit, left()), (3, 0));
        }
        eventually("nothing is left", || left() == 0);
    }
}

/// Python that makes a temporary folder, and never ends.
fn stall(desk: &Desk) -> String {
    let busy = desk.path("busy");
    format!("import signal, tempfile; tempfile.mkdtemp(); open({busy:?}, 'w'); signal.pause()")
}

#[test]
fn while_a_build_is_installed() {
    let desk = Desk::new();
    assert_nothing_is_left(&desk, &mut with_candidate(&desk, &stall(&desk)));
}

#[test]
fn while_a_case_is_played() {
    let desk = Desk::new();
    let lines = format!(
        "async def _stall(*_, **__):\n    {}\nRepository.speculative_consume = _stall",
        stall(&desk)
    );
    assert_nothing_is_left(&desk, &mut with_candidate(&desk, &lines));
}

#[test]
fn while_a_repository_is_cloned() {
    let desk = Desk::new();
    // The release is installed beforehand.
    let _ = &*wheels::RELEASED;
    let git = format!(
        "#!/bin/sh\ntouch part {:?}\nexec sleep 600\n",
        desk.path("busy")
    );
    desk.write("bin/git", git).write("small.yaml", SMALL);
    fs::set_permissions(desk.path("bin/git"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!(
        "{}:{}",
        desk.path("bin").display(),
        std::env::var("PATH").unwrap()
    );
    let mut command = desk.command("run small.yaml --against 0.17.0");
    command.arg(format!(
        "--candidate=git+file://{}",
        desk.path("repo").display()
    ));
    assert_nothing_is_left(&desk, command.env("PATH", path));
}
