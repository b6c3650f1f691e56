//! A fork server: a process that has loaded some code, and hands out copies of itself.

use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::process::{Process, START_PATIENCE};
use super::recall::Past;
use super::wire;
use base::error::Result;

pub struct Server {
    pub process: Process,
    /// How many of its actors have hung.
    pub hangs: AtomicUsize,
    /// Which code it has loaded.
    pub past: Past,
}

#[derive(serde::Deserialize)]
struct Ready {
    #[serde(rename = "done")]
    _done: IgnoredAny,
}

impl Server {
    pub fn fork_actor(&self, seed: u64) -> Result<Process> {
        let layer = json!({"actor": {"seed": seed}});
        load(self.process.fork()?, &layer, START_PATIENCE)
    }
}

pub fn load(mut process: Process, layer: &Value, patience: Duration) -> Result<Process> {
    wire::decode::<Ready>(&process.exchange(&format!("{layer}\n"), patience)?)?;
    Ok(process)
}
