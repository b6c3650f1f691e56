//! Stores behind a URL and in a container, with dynoxide's own server as the emulator.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::Command;

use dynoxide::Database;
use rustix::process::Signal;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use crate::SMALL;
use crate::faults::{start_until, stop};
use crate::support::{Desk, Ran, column, eventually};

const GATE: &str = "gate over-admission/one-batch old-ttl-sweep minimum-race";

/// It serves until the runtime is dropped.
fn emulator(address: &str) -> (Runtime, String) {
    let runtime = Runtime::new().unwrap();
    let listener = runtime.block_on(TcpListener::bind(address)).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    runtime.spawn(dynoxide::server::serve_on(
        listener,
        Database::memory().unwrap(),
    ));
    (runtime, url)
}

fn call(url: &str, operation: &str, request: &Value) -> Value {
    let config = ureq::Agent::config_builder().http_status_as_error(false);
    let agent: ureq::Agent = config.proxy(None).build().into();
    let signature = "AWS4-HMAC-SHA256 Credential=dummy/20260101/us-east-1/dynamodb/aws4_request, SignedHeaders=host, Signature=0";
    let post = agent
        .post(url)
        .header("Authorization", signature)
        .header("X-Amz-Date", "20260101T000000Z");
    let post = post
        .header("X-Amz-Target", format!("DynamoDB_20120810.{operation}"))
        .content_type("application/x-amz-json-1.0");
    serde_json::from_str(
        &post
            .send(request.to_string())
            .unwrap()
            .body_mut()
            .read_to_string()
            .unwrap(),
    )
    .unwrap()
}

#[test]
fn a_users_emulator_gives_the_same_statuses_and_keeps_its_own_tables() {
    let ((_server, url), desk) = (emulator("127.0.0.1:0"), Desk::new());
    let theirs = json!({
        "TableName": "zae-compat",
        "BillingMode": "PAY_PER_REQUEST",
        "AttributeDefinitions": [{"AttributeName": "id", "AttributeType": "S"}],
        "KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}],
    });
    call(&url, "CreateTable", &theirs);
    desk.run(&format!("{GATE} --out embedded")).exits(0);
    desk.run(&format!("{GATE} --store {url}")).exits(0);
    assert_eq!(
        column(&desk.report(), "status"),
        column(&desk.report_in("embedded"), "status")
    );
    assert_eq!(
        call(&url, "ListTables", &json!({}))["TableNames"],
        json!(["zae-compat"])
    );
    assert_eq!(
        call(&url, "Scan", &json!({"TableName": "zae-compat"}))["Count"],
        0
    );
}

#[test]
fn a_store_that_dies_mid_run_is_named() {
    let ((server, url), desk) = (emulator("127.0.0.1:0"), Desk::new());
    desk.write("a.yaml", SMALL).write(
        "b.yaml",
        SMALL.replace("times: 10", "times: 90000, path: slow"),
    );
    let child = start_until(
        &mut desk.command(&format!("run a.yaml b.yaml --verbose --store {url}")),
        "/a (1 pass)",
    );
    drop(server);
    Ran::from(child.wait_with_output().unwrap())
        .exits(3)
        .says(&format!("the store at {url} failed"));
}

/// Answers a request by its operation and its body, given a way to pass one on.
type Misbehaviour = fn(&str, Value, &dyn Fn(&Value) -> Value) -> Value;

/// Stands before an emulator. It misbehaves only on zae-limiter's items, and so passes the probe.
fn faulty_store(behind: String, misbehave: Misbehaviour) -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let serve = move |stream: std::net::TcpStream| {
        let mut reader = BufReader::new(&stream);
        let lines = reader.by_ref().lines().map(Result::unwrap);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let header = |start| head.iter().find_map(|l| l.strip_prefix(start)).unwrap();
        let mut body = vec![0; header("content-length: ").parse().unwrap()];
        reader.read_exact(&mut body).unwrap();
        let operation = header("x-amz-target: DynamoDB_20120810.");
        let request: Value = serde_json::from_slice(&body).unwrap();
        let pass_on = |request: &Value| call(&behind, operation, request);
        let answer = if request.to_string().contains("\"PK\":") {
            misbehave(operation, request, &pass_on)
        } else {
            pass_on(&request)
        };
        let status = if answer["__type"].is_null() { 200 } else { 400 };
        let reply = format!("HTTP/1.1 {status} X\r\nconnection: close\r\n\r\n{answer}");
        (&stream).write_all(reply.as_bytes()).unwrap();
    };
    std::thread::spawn(move || listener.incoming().flatten().for_each(serve));
    url
}

#[test]
fn a_store_that_answers_wrongly_gives_no_verdict() {
    let ((_server, url), desk) = (emulator("127.0.0.1:0"), Desk::new());
    desk.write("small.yaml", SMALL);
    let run = |misbehave| {
        let store = faulty_store(url.clone(), misbehave);
        desk.run(&format!("run small.yaml --against 0.17.0 --store {store}"))
    };
    run(|_, request, pass_on| pass_on(&request)).exits(0);
    let ignores_conditions: Misbehaviour = |operation, mut request, pass_on| {
        if let Some(Value::String(condition)) = request.get_mut("ConditionExpression")
            && operation == "UpdateItem"
        {
            *condition = format!("attribute_exists(PK) OR {condition}");
        }
        pass_on(&request)
    };
    let miscounts: Misbehaviour = |_, request, pass_on| {
        let answer = pass_on(&request).to_string();
        serde_json::from_str(&answer.replace("{\"N\":\"5\"}", "{\"N\":\"6\"}")).unwrap()
    };
    let throttles: Misbehaviour = |operation, request, pass_on| match operation {
        "UpdateItem" => json!({"__type": "ThrottlingException"}),
        _ => pass_on(&request),
    };
    let forgets: Misbehaviour = |_, _, _| json!({});
    let babbles: Misbehaviour = |_, _, _| json!(["what"]);
    for misbehave in [ignores_conditions, miscounts, throttles, forgets, babbles] {
        run(misbehave).exits(3).says("wrongly");
        assert_eq!(desk.report()["cases"][0]["failures"], json!([]));
    }
}

#[test]
fn without_docker_it_points_to_the_embedded_store() {
    let desk = Desk::new();
    let mut command = desk.command("gate stack/new-stack --store dynamodb-local");
    Ran::of(command.env("DOCKER_HOST", "tcp://127.0.0.1:9"))
        .exits(3)
        .says("--store embedded");
}

/// The entry point of the image below.
#[test]
#[ignore = "serves forever inside the test image, and does nothing elsewhere"]
fn container_entry_point() {
    if std::env::var_os("SERVE_DYNOXIDE").is_some() {
        let (runtime, _) = emulator("0.0.0.0:8000");
        runtime.block_on(std::future::pending::<()>());
    }
}

fn docker(arguments: &[&str]) -> String {
    Ran::of(Command::new("docker").args(arguments))
        .exits(0)
        .stdout
}

/// An image of this test binary and its libraries, which needs no base image.
fn build_image(desk: &Desk, tag: &str) {
    let binary = std::env::current_exe().unwrap();
    let linked = Ran::of(Command::new("ldd").arg(&binary)).exits(0).stdout;
    let libraries = linked
        .split_whitespace()
        .filter(|word| word.starts_with('/'))
        .map(|path| (Path::new(path), path));
    for (file, name) in libraries.chain([(binary.as_path(), "/server")]) {
        fs::copy(
            file,
            desk.write(&format!("image/root{name}"), "")
                .path(&format!("image/root{name}")),
        )
        .unwrap();
    }
    let entry = json!([
        "/server",
        "--ignored",
        "--exact",
        "stores::container_entry_point",
        "--"
    ]);
    desk.write(
        "image/Dockerfile",
        format!(
            "FROM scratch\nCOPY root /\nENV SERVE_DYNOXIDE=1\nEXPOSE 8000\nENTRYPOINT {entry}\n"
        ),
    );
    docker(&[
        "build",
        "--quiet",
        "--tag",
        tag,
        desk.path("image").to_str().unwrap(),
    ]);
}

#[test]
#[ignore = "needs Docker"]
fn a_container_is_started_and_removed_however_the_run_ends() {
    let (desk, tag) = (Desk::new(), "zae-compat-test-store:latest");
    build_image(&desk, tag);
    let command = |arguments: &str| {
        let mut command = desk.command(&format!("{arguments} --store dynamodb-local"));
        command.env("ZAE_COMPAT_DYNAMODB_IMAGE", tag);
        command
    };
    let containers = || {
        docker(&[
            "ps",
            "--all",
            "--quiet",
            "--filter",
            &format!("ancestor={tag}"),
        ])
        .lines()
        .count()
    };
    Ran::of(&mut command(GATE)).exits(0);
    assert_eq!(containers(), 0);
    for signal in [Signal::INT, Signal::KILL] {
        let child = start_until(&mut command("gate"), "Running");
        assert_eq!(containers(), 1);
        stop(child, signal);
        eventually("the container is removed", || containers() == 0);
    }
    docker(&["image", "rm", tag]);
}
