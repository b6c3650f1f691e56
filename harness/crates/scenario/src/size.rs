//! How large a scenario may grow as its variables, matrix and repeats are expanded.

use std::sync::Arc;

use base::error::Result;
use base::source::{Mark, Source};
use base::yaml::{MAX_TEXT_MIB, Node};

const MAX_VALUES: usize = 1_000_000;

/// The room that is left.
#[derive(Clone, Copy)]
pub struct Budget {
    values: usize,
    bytes: usize,
    /// What does the multiplying, for the error.
    cause: &'static str,
}

impl Budget {
    /// One of so many equal shares.
    pub fn share(shares: usize, cause: &'static str) -> Self {
        Self {
            values: MAX_VALUES / shares,
            bytes: (MAX_TEXT_MIB << 20) / shares,
            cause,
        }
    }

    /// Pays for copies of a node and of its keys, but not for the nodes inside it.
    pub fn spend_on(&mut self, node: &Node, copies: usize, source: &Arc<Source>) -> Result<()> {
        let keys: usize = node.entries().iter().map(|entry| entry.key.len()).sum();
        let bytes = keys + node.text().map_or(0, str::len);
        self.spend(copies, bytes.saturating_mul(copies), node.at, source)
    }

    pub fn spend(
        &mut self,
        values: usize,
        bytes: usize,
        at: Mark,
        source: &Arc<Source>,
    ) -> Result<()> {
        let limit = match (
            self.values.checked_sub(values),
            self.bytes.checked_sub(bytes),
        ) {
            (Some(values), Some(bytes)) => {
                (self.values, self.bytes) = (values, bytes);
                return Ok(());
            }
            (None, _) => format!("{MAX_VALUES} values"),
            (_, None) => format!("{MAX_TEXT_MIB} MiB of text"),
        };
        let message = format!(
            "with its {} the scenario passes the limit of {limit}",
            self.cause
        );
        Err(source
            .error(at, message)
            .hint("make fewer copies of this, or make it smaller"))
    }
}

/// Refuses steps that their repeats would make too large, before any copy is made.
pub fn check_repeats(steps: &Node, source: &Arc<Source>) -> Result<()> {
    let mut budget = Budget::share(1, "repeats");
    let mut waiting = vec![(steps, 1_usize)];
    while let Some((node, copies)) = waiting.pop() {
        budget.spend_on(node, copies, source)?;
        waiting.extend(node.items().iter().map(|item| (item, copies)));
        let times = node.get("times").and_then(|times| times.to_json().as_u64());
        for entry in node.entries() {
            let times = times.filter(|_| entry.key == "steps").unwrap_or(1).max(1);
            waiting.push((&entry.value, copies.saturating_mul(times as usize)));
        }
    }
    Ok(())
}
