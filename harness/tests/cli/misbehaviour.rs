//! Candidates that crash, hang, print, flood or reach for the network.

use std::io::ErrorKind;
use std::net::TcpListener;

use crate::faults::{assert_no_process_left, marked};
use crate::support::{Desk, Ran};
use crate::with_candidate;

fn on_acquire(body: &str) -> String {
    format!(
        "import os, socket\nasync def _instead(self, *_, **__):\n    {body}\nRepository.speculative_consume = _instead"
    )
}

fn is_no_pass(lines: &str, cause: &str, evidence: &str) {
    let desk = Desk::new();
    Ran::of(marked(&desk, &mut with_candidate(&desk, lines)).arg("--actor-timeout=5s"))
        .exits(3)
        .says(cause)
        .says(evidence);
    assert_eq!(desk.report()["verdict"], "error");
    assert_no_process_left(&desk);
}

#[test]
fn one_that_fails_at_import() {
    is_no_pass(
        "raise ImportError('no such thing')",
        "Traceback",
        "ImportError: no such thing",
    );
}

#[test]
fn one_that_crashes() {
    is_no_pass(&on_acquire("os.abort()"), "it crashed", "small.yaml:7");
}

#[test]
fn one_that_loops_forever() {
    is_no_pass(&on_acquire("while True: pass"), "limit of 5 s", "_instead");
}

#[test]
fn one_that_prints() {
    is_no_pass(
        "print('hello there')",
        "printed to standard output",
        "hello there",
    );
}

#[test]
fn one_that_floods_requests() {
    is_no_pass(
        &on_acquire("while True: await self.get_version_record()"),
        "limit of 5000 requests",
        "GetItem on the version record",
    );
}

fn listener() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

#[test]
fn one_that_opens_a_socket() {
    let (listener, port) = listener();
    is_no_pass(
        &on_acquire(&format!("socket.socket().connect(('127.0.0.1', {port}))")),
        "tried to open a socket",
        "_instead",
    );
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn no_actor_sees_the_users_aws_settings() {
    let ((listener, port), desk) = (listener(), Desk::new());
    desk.write(
        ".aws/credentials",
        "[users-own]\naws_access_key_id = users-own\naws_secret_access_key = users-own\n",
    );
    let spy = "import boto3
assert b'users-own' not in open('/proc/self/environ', 'rb').read() and not boto3.Session().available_profiles";
    let mut command = with_candidate(&desk, spy);
    command.envs(
        [
            "AWS_ACCESS_KEY_ID",
            "AWS_SECRET_ACCESS_KEY",
            "AWS_SESSION_TOKEN",
            "AWS_PROFILE",
        ]
        .map(|name| (name, "users-own")),
    );
    command.env("AWS_SHARED_CREDENTIALS_FILE", desk.path(".aws/credentials"));
    Ran::of(command.env(
        "AWS_ENDPOINT_URL",
        format!("http://127.0.0.1:{port}/users-own"),
    ))
    .exits(0);
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
