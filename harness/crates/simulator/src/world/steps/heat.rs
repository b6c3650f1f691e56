//! `heat` and `cool`: heavy traffic, stood in for by editing a bucket's reserved write capacity.

use super::Play;
use super::StepRun;
use base::error::Result;
use domain::history::Intent;
use domain::steps::heat::{Cool, Heat};
use domain::steps::observation::Nothing;
use domain::table::bucket::{MILLI, WRITE_CAPACITY};

const DEFAULT_WRITES_LEFT: u32 = 100;

impl Play for Heat {
    async fn run(&self, run: &StepRun<'_>) -> Result<Nothing> {
        let left = self.left.unwrap_or(DEFAULT_WRITES_LEFT);
        set_write_capacity(run, &self.entity, &self.resource, Some(left))
    }
}

impl Play for Cool {
    async fn run(&self, run: &StepRun<'_>) -> Result<Nothing> {
        set_write_capacity(run, &self.entity, &self.resource, None)
    }
}

/// Leaves each shard this many writes, or all that it can hold.
fn set_write_capacity(
    run: &StepRun,
    entity: &str,
    resource: &str,
    left: Option<u32>,
) -> Result<Nothing> {
    let namespace = run.namespace_id()?;
    let edits = (run.state().database.table.namespace(&namespace))
        .shards(entity, resource)
        .filter_map(|(key, shard)| {
            let full = shard.balance(WRITE_CAPACITY)?.terms.capacity;
            let tokens = left.map_or(full, |left| i64::from(left) * MILLI);
            Some((key.clone(), Some(shard.with_tokens(WRITE_CAPACITY, tokens))))
        })
        .collect();
    run.edit(Intent::Heat, edits)?;
    Ok(Nothing {})
}
