//! Each way in which zae-limiter's docs let it differ from an ideal limiter. See docs/model.md.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use base::text;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Allowance {
    /// The fast path spends the stored balance, and the refill that is due is credited afterwards.
    LazyRefill,
    /// Refill that was not yet credited is credited at the rate in force.
    NewRate,
    /// A bucket keeps the terms that it was made with until it expires.
    ChangedDefault,
    /// A limit that is put back, or given another kind of reset, may keep its old balance.
    ReusedName,
    /// An acquire's own `limits` and the stored ones share a bucket, which has either.
    Override,
    ConfigCache,
    RejectionCache,
    /// Calls that run at the same time take effect in either order, and may lose a lock.
    Overlap,
    /// A call takes effect at some instant between its beginning and its end.
    SlowCall,
    /// A call that meets a fault may have taken effect in part, or twice.
    Fault,
    /// Each client refills and resets by its own clock.
    Skew,
    /// A rate limit's new shards start full.
    NewShards,
    /// A request, a debt and a refund each go to one shard.
    ShardDraw,
    /// A request that does not name a session quota may open its window.
    WindowOpening,
    /// A bucket that misses a change of its soft or bypass stamp keeps its old meaning for a time.
    MissedStamp,
    /// A client that predates a feature does not apply it.
    OldClient,
    /// The case wrote the bucket directly, or by a call that the model does not know.
    Loaded,
}

/// The allowances that have widened something.
pub type Doubts = BTreeSet<Allowance>;

/// How much the model left open.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Precision {
    /// Acquires that were admitted or limited.
    pub decisions: usize,
    /// Those for which the model allowed only one of the two.
    pub exact: usize,
    /// For each allowance, how many of the others it helped to leave open.
    pub allowances: BTreeMap<Allowance, usize>,
}

impl Display for Precision {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let percent = 100 * self.exact / self.decisions.max(1);
        write!(
            out,
            "It allowed only one answer to {} of {} acquires ({percent}%).",
            self.exact, self.decisions
        )?;
        let uses = self
            .allowances
            .iter()
            .map(|(name, times)| format!("{} {times}", text::inline(&json!(name))));
        match text::join(uses, ", ") {
            uses if uses.is_empty() => Ok(()),
            uses => write!(out, " The others were left open by: {uses}."),
        }
    }
}

impl Precision {
    pub(super) fn note_exact(&mut self) {
        self.decisions += 1;
        self.exact += 1;
    }

    pub(super) fn note_open(&mut self, doubts: Doubts) {
        self.decisions += 1;
        for allowance in doubts {
            *self.allowances.entry(allowance).or_default() += 1;
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.decisions += other.decisions;
        self.exact += other.exact;
        for (allowance, times) in other.allowances {
            *self.allowances.entry(allowance).or_default() += times;
        }
    }
}
