//! `inspect --table`.

use std::process::Command;

use serde_json::{Value, json};

use super::server::{Server, scan_page};
use super::{FLEET, expected, findings, items, split_quota};
use crate::support::{Desk, Ran};

const CONFIG: &str = "
[profile staging]
aws_access_key_id = of-profile
aws_secret_access_key = dummy
[profile console]
login_session = arn:aws:iam::123456789012:user/ada
[profile chained]
role_arn = arn:aws:iam::123456789012:role/reader
source_profile = stagign
[profile half]
sso_start_url = https://127.0.0.1/start
[profile bare]
region = eu-west-1
";

/// Every setting that leads anywhere is the test's own.
fn scan(desk: &Desk, url: &str, flags: &str) -> Command {
    let mut command = desk.command(&format!(
        "inspect --table limits --endpoint-url {url} {flags}"
    ));
    desk.write("config", CONFIG);
    for (name, _) in std::env::vars() {
        if name.starts_with("AWS_") || name.to_lowercase().ends_with("_proxy") {
            command.env_remove(name);
        }
    }
    command.envs([
        ("AWS_ACCESS_KEY_ID", "dummy"),
        ("AWS_SECRET_ACCESS_KEY", "dummy"),
        ("AWS_REGION", "us-east-1"),
        ("AWS_ENDPOINT_URL", url),
        ("AWS_EC2_METADATA_DISABLED", "true"),
        ("AWS_MAX_ATTEMPTS", "1"),
        ("AWS_CONFIG_FILE", "config"),
        ("AWS_SHARED_CREDENTIALS_FILE", "credentials"),
        ("AWS_LOGIN_CACHE_DIRECTORY", "login"),
    ]);
    command
}

fn url(server: &Server) -> String {
    format!("http://{}", server.address)
}

fn run(table: &Server, flags: &str) -> Ran {
    Ran::of(&mut scan(&Desk::new(), &url(table), flags))
}

fn quiet_table() -> Server {
    Server::table(items(), items())
}

/// Scans on a machine that has a role. Returns the access key that the table saw, if any.
fn key_used(desk: &Desk, flags: &str, variables: &[(&str, &str)]) -> (Ran, Option<String>) {
    let table = quiet_table();
    let role = Server::start(
        |_, _| json!({"AccessKeyId": "of-machine", "SecretAccessKey": "dummy", "Token": "dummy", "Expiration": "2999-01-01T00:00:00Z"}),
    );
    let ran = Ran::of(
        scan(desk, &url(&table), &format!("--fleet 0.17.0 {flags}"))
            .env("AWS_CONTAINER_CREDENTIALS_FULL_URI", url(&role))
            .env_remove("AWS_ACCESS_KEY_ID")
            .envs(variables.iter().copied()),
    );
    let key = table.requests().first().map(|request| {
        let (_, credential) = request.head.split_once("Credential=").unwrap();
        credential.split('/').next().unwrap().to_owned()
    });
    (ran, key)
}

#[test]
fn credentials_are_chosen_as_the_aws_cli_chooses_them() {
    let keys = ("AWS_ACCESS_KEY_ID", "of-environment");
    for (flags, variables, expected) in [
        ("", vec![], "of-machine"),
        ("--profile staging", vec![keys], "of-profile"),
        ("--profile bare", vec![keys], "of-machine"),
        ("", vec![("AWS_PROFILE", "staging"), keys], "of-environment"),
        ("", vec![("AWS_PROFILE", "staging")], "of-profile"),
        ("", vec![("AWS_DEFAULT_PROFILE", "staging")], "of-profile"),
    ] {
        let (ran, key) = key_used(&Desk::new(), flags, &variables);
        ran.exits(0).says("limits in us-east-1");
        assert_eq!(key.unwrap(), expected, "{flags} {variables:?}");
    }
}

#[test]
fn a_mistyped_profile_reads_no_table() {
    for (flags, variables) in [
        ("--profile stagign", vec![]),
        ("", vec![("AWS_PROFILE", "stagign")]),
        ("", vec![("AWS_DEFAULT_PROFILE", "stagign")]),
        ("--profile chained", vec![]),
    ] {
        let (ran, key) = key_used(&Desk::new(), flags, &variables);
        assert_eq!(key, None, "{flags} {variables:?}");
        ran.exits(2)
            .says("`stagign`")
            .says("did you mean `staging`?");
    }
}

#[test]
fn a_profile_whose_credentials_fail_does_not_fall_to_the_machines_role() {
    let (ran, key) = key_used(&Desk::new(), "", &[("AWS_PROFILE", "half")]);
    assert_eq!(key, None);
    ran.exits(3).says("half");
}

#[test]
fn the_session_of_aws_login_is_used() {
    use sha2::{Digest, Sha256};
    let session = hex::encode(Sha256::digest("arn:aws:iam::123456789012:user/ada"));
    let token = json!({
        "accessToken": {
            "accessKeyId": "of-login",
            "secretAccessKey": "dummy",
            "sessionToken": "dummy",
            "accountId": "123456789012",
            "expiresAt": "2999-01-01T00:00:00Z",
        },
        "tokenType": "aws_sigv4",
        "refreshToken": "dummy",
        "clientId": "dummy",
        "dpopKey": "dummy",
    });
    let desk = Desk::new();
    desk.write(&format!("login/{session}.json"), token.to_string());
    let (ran, key) = key_used(&desk, "--profile console", &[]);
    ran.exits(0);
    assert_eq!(key.unwrap(), "of-login");
}

#[test]
fn the_proxy_variables_are_obeyed_and_lower_case_wins() {
    let served_by = |variables: &[(&str, usize)]| {
        let servers = [quiet_table(), quiet_table(), quiet_table()];
        let desk = Desk::new();
        let mut command = scan(&desk, &url(&servers[0]), "--fleet 0.17.0");
        for &(name, server) in variables {
            match name {
                "NO_PROXY" => command.env(name, "127.0.0.1"),
                _ => command.env(name, &servers[server].address),
            };
        }
        Ran::of(&mut command).exits(0);
        servers.map(|server| !server.requests().is_empty())
    };
    assert_eq!(served_by(&[("HTTP_PROXY", 1)]), [false, true, false]);
    assert_eq!(
        served_by(&[("HTTP_PROXY", 1), ("http_proxy", 2)]),
        [false, false, true]
    );
    assert_eq!(
        served_by(&[("HTTP_PROXY", 1), ("NO_PROXY", 0)]),
        [true, false, false]
    );
}

#[test]
fn https_is_tunnelled_through_its_proxy() {
    let (table, proxy) = (quiet_table(), Server::start(|_, _| json!({"__type": "No"})));
    let (desk, endpoint) = (Desk::new(), format!("https://{}", table.address));
    let with_password = format!("http://ada:secret@{}", proxy.address);
    Ran::of(scan(&desk, &endpoint, FLEET).env("HTTPS_PROXY", with_password)).exits(3);
    let head = &proxy.requests()[0].head;
    assert!(head.starts_with(&format!("CONNECT {}", table.address)));
    assert!(head.contains("Basic YWRhOnNlY3JldA=="), "{head}");
}

#[test]
fn a_scan_is_paced_and_waits_throttling_out() {
    let table = Server::start(|request, number| match number {
        0 => json!({"__type": "ProvisionedThroughputExceededException"}),
        1 => json!({"__type": "ThrottlingException"}),
        2 => json!({"__type": "RequestLimitExceeded"}),
        _ if request.is("Scan") => scan_page(&items(), request),
        _ => json!({"__type": "AccessDeniedException"}),
    });
    assert_eq!(findings(run(&table, FLEET)), expected());
    let scans = &table.requests()[..4];
    assert!((scans.iter()).all(|scan| scan.body["ReturnConsumedCapacity"] == "TOTAL"));
    let sizes = Vec::from_iter(scans.iter().map(|scan| scan.body["Limit"].clone()));
    assert_eq!(sizes, [200, 100, 50, 25]);
}

#[test]
fn the_pace_hears_of_all_throttling_and_consumed_capacity() {
    let table = Server::start(|_, number| match number {
        0 => json!({"__type": "ProvisionedThroughputExceededException"}),
        1 => json!({"Items": items(), "ConsumedCapacity": {"CapacityUnits": 250}}),
        _ => json!({"Items": []}),
    });
    let desk = Desk::new();
    let mut command = scan(&desk, &url(&table), "--fleet 0.17.0 --read-rate 1000");
    Ran::of(command.env_remove("AWS_MAX_ATTEMPTS")).exits(0);
    // 250 units take half a second at the halved rate, in which that climbs by 5.
    let sizes = [1, 2].map(|number| table.requests()[number].body["Limit"].clone());
    assert_eq!(sizes, [1000, 1010]);
}

#[test]
fn an_excess_is_reported_only_if_a_second_reading_shows_it() {
    // Shard 0 was read before it gave half of its tokens to shard 1.
    let torn = || split_quota([10, 5]);
    let settled = Server::table(torn(), split_quota([5, 5]));
    run(&settled, "--fleet 0.17.0").exits(0).says("No findings");
    let lasting = Server::table(torn(), torn());
    let found = findings(run(&lasting, "--fleet 0.17.0 --format json"));
    assert_eq!(
        [&found[0]["rule"], &found[0]["uncertain"]],
        [&json!("over-allowance"), &json!(false)]
    );
}

#[test]
fn an_entity_that_was_created_behind_the_scan_is_no_finding() {
    let is_record = |item: &Value| {
        item["SK"]["S"] == "#META" && item["PK"]["S"].as_str().unwrap().ends_with("#alice")
    };
    let mut scanned = items();
    scanned.retain(|item| !is_record(item));
    let table = Server::table(scanned, items());
    run(&table, "--fleet 0.17.0").exits(0).says("No findings");
}

#[test]
fn a_finding_that_cannot_be_read_again_stays_and_is_uncertain() {
    let table = Server::start(|request, _| match request.is("Scan") {
        true => scan_page(&split_quota([10, 5]), request),
        false => json!({"__type": "AccessDeniedException", "message": "not allowed"}),
    });
    run(&table, "--fleet 0.17.0")
        .exits(1)
        .says("uncertain: 1 finding")
        .says("dynamodb:GetItem failed: AccessDeniedException: not allowed");
}

#[test]
fn second_readings_go_on_until_100_buckets_confirm_a_finding() {
    let crowd = |tokens| {
        let mut items = split_quota(tokens);
        let is_shard = |item: &&Value| item["b_session_tk"].is_object();
        let shards = Vec::from_iter(items.iter().filter(is_shard).map(Value::to_string));
        for number in 1..120 {
            let copies = (shards.iter()).map(|shard| shard.replace("carol", &format!("c{number}")));
            items.extend(copies.map(|copy| copy.parse::<Value>().unwrap()));
        }
        items
    };
    let flags = "--fleet 0.17.0 --read-rate 5000";
    run(&Server::table(crowd([10, 5]), crowd([5, 5])), flags).exits(0);
    run(&Server::table(crowd([10, 5]), crowd([10, 5])), flags)
        .exits(1)
        .says("(120 findings)")
        .says("uncertain: 20 findings");
}
