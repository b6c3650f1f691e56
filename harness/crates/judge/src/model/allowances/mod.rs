//! Each way in which zae-limiter's docs let it differ from an ideal limiter.
//!
//! An allowance is one file: its source, the arithmetic of its bound, and a test on each side of that bound. It knows
//! nothing of the balance that it widens. docs/contributing.md says how to add one.

pub mod changed_default;
pub mod config_cache;
pub mod fault;
pub mod lazy_refill;
pub mod loaded;
pub mod missed_stamp;
pub mod new_rate;
pub mod new_shards;
pub mod old_client;
pub mod overlap;
pub mod r#override;
pub mod rejection_cache;
pub mod reused_name;
pub mod shard_draw;
pub mod skew;
pub mod slow_call;
pub mod window_opening;

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    /// A process acts on limits that it read earlier.
    ConfigCache,
    /// A process refuses from memory after another has changed the balance.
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

#[test]
fn each_has_a_row_in_the_manual_and_a_file_that_tests_its_bound() {
    let folder = env!("CARGO_MANIFEST_DIR");
    let read = |path: &str| std::fs::read_to_string(format!("{folder}/{path}")).expect(path);
    let schema = schemars::schema_for!(Allowance).to_value();
    for variant in schema["oneOf"].as_array().unwrap() {
        let name = variant["const"].as_str().expect("it has a doc comment");
        let row = format!("| `{name}` |");
        assert!(read("../../../docs/model.md").contains(&row), "{name}");
        let file = format!("src/model/allowances/{}.rs", name.replace('-', "_"));
        assert!(read(&file).contains("test_bound!"), "{name}");
    }
}
