//! The compatibility and migration harness for zae-limiter. Its interface is the `zae-compat` command.

mod cli;

use include_dir::{Dir, include_dir};

pub use cli::main;

/// Only this crate embeds them, so that no other is rebuilt when one changes.
static SCENARIOS: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenarios");
