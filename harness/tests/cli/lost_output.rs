//! A result that cannot be written is no success.

use std::fs::File;

use crate::SMALL;
use crate::support::{Desk, ROOT, Ran};

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_under_standard_output_is_exit_3() {
    let desk = Desk::new();
    let holds = SMALL.replace("0.17.0", "*");
    desk.write("fails.yaml", holds.replace("admitted: 5", "admitted: 6"))
        .write("holds.yaml", holds);
    for arguments in [
        "write-up fails.yaml --against 0.17.0",
        "bisect holds.yaml --from 0.16.0 --to 0.17.0 --against 0.17.0",
        "run holds.yaml --against 0.17.0",
        &format!("inspect {ROOT}/fixtures/v0_17/items.json --fleet 0.17.0"),
        "list",
        "explain late-refund",
        "schema",
        "cache",
        "completions zsh",
        "--help",
        "--version",
    ] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        Ran::of(desk.command(arguments).stdout(full))
            .exits(3)
            .says("cannot write to standard output: No space left on device");
    }
}
