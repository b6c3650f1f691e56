//! The reference case, beside a script that does the same on moto.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use crate::Bench;
use crate::meter::{OFTEN, SELDOM};
use crate::support::{self, Desk, ROOT, Ran};

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

pub fn reference(bench: &Bench) {
    let (desk, copies) = (&bench.desk, bench.size(200, 10));
    let baseline = baseline_seconds(desk, bench.size(5, 1));
    println!("  the baseline: {baseline:.2} s a case");
    bench.side_by_side(command(desk, copies), SELDOM, |cost| {
        assert_eq!(desk.report()["verdict"], "pass");
        let each = cost.seconds / copies as f64;
        format!(
            "{each:.3} s a case, {:.1} times the baseline's speed",
            baseline / each
        )
    });
    let one_scenario = "gate over-admission/one-batch";
    let mut one = [(); 5].map(|()| bench.measure(one_scenario, OFTEN).seconds);
    one.sort_by(f64::total_cmp);
    println!(
        "  one scenario, start to verdict: {:.2} s (median of 5)",
        one[2]
    );
}

/// Two actors, an open each, one config write and 20 acquires, `copies` times over. Returns what plays them.
/// Each copy has its own entities, or all but the first would be answered from memory.
pub fn command(desk: &Desk, copies: usize) -> &'static str {
    let ten = "resource: gpt-4, consume: { rpd: 1 }, times: 10, expect: { admitted: 5 }";
    let scenario = format!(
        "format: 2
title: The reference case
actors: {{ old: '0.14.0', new: '0.17.0' }}
matrix: {{ copy: {{ {} }} }}
steps:
  - create_table: {{ by: new }}
  - set_limits: {{ by: new, resource: gpt-4, limits: {{ rpd: {{ capacity: 5, refill_period: 86400 }} }} }}
  - acquire: {{ by: new, entity: $copy.new, {ten} }}
  - acquire: {{ by: old, entity: $copy.old, {ten} }}",
        (0..copies).map(|n| format!("c{n}: {{ new: new{n}, old: old{n} }}")).collect::<Vec<_>>().join(", ")
    );
    desk.write("reference.yaml", scenario);
    "run reference.yaml --jobs 1"
}

/// The interpreter of a virtual environment that has `package`.
fn python_with(name: &str, package: &str) -> String {
    let folder = format!("{SCRATCH}/{name}");
    let python = format!("{folder}/bin/python");
    if !Path::new(&python).exists() {
        Ran::of(Command::new("python3").args(["-m", "venv", &folder])).exits(0);
    }
    Ran::of(Command::new(&python).args(["-m", "pip", "install", package])).exits(0);
    python
}

/// Ends with the benchmark, even one that fails.
struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn baseline_seconds(desk: &Desk, runs: u32) -> f64 {
    let actors = [("new", "0.17.0"), ("old", "0.14.0")]
        .map(|(role, release)| (role, python_with(role, &format!("zae-limiter=={release}"))));
    let address = (TcpListener::bind("127.0.0.1:0").unwrap().local_addr()).unwrap();
    let mut server = desk.without_aws(&python_with("moto", "moto[server]"));
    let port = format!("--port={}", address.port());
    server.args(["-m", "moto.server", "--host=127.0.0.1", &port]);
    server.stdout(Stdio::null()).stderr(Stdio::null());
    let _server = Server(server.spawn().unwrap());
    support::eventually("moto answers", || TcpStream::connect(address).is_ok());
    let script = format!("{ROOT}/harness/benches/baseline.py");
    let case = |number: u32| {
        let (name, url) = (format!("case-{number}"), format!("http://{address}"));
        for (role, python) in &actors {
            let ran = Ran::of(desk.without_aws(python).args([&script, *role, &name, &url]));
            assert_eq!(ran.exits(0).stdout, "5\n");
        }
    };
    // moto loads each service on first use.
    case(runs);
    let began = Instant::now();
    (0..runs).for_each(case);
    began.elapsed().as_secs_f64() / f64::from(runs)
}
