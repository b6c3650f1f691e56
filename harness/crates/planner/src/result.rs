//! The plan, as `plan.json` holds it. The other formats are written from this.

use schemars::JsonSchema;
use serde::Serialize;

use crate::route::StageId;

pub const FORMAT: u64 = 1;

/// What `zae-compat plan` found. Later releases may add fields.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Plan {
    /// 1.
    pub format: u64,
    /// The harness that wrote it.
    pub harness: String,
    pub verdict: Verdict,
    /// The verdict in a sentence or two.
    pub reason: String,
    /// The builds of today's clients.
    pub from: Vec<String>,
    pub to: String,
    /// Whether the ids of entities were replaced.
    pub anonymized: bool,
    /// In order. Empty unless an order does no harm. Only `verdict` says whether it is safe.
    pub stages: Vec<Stage>,
    /// The way back from the last stage that has one. Each stage's `way_back` picks from these.
    pub rollback: Vec<Stage>,
    /// The orders that fail.
    pub hazards: Vec<Hazard>,
    /// Known defects that the safe order meets, and that no order avoids.
    pub risks: Vec<Finding>,
    /// What is wrong before the first stage.
    pub already_wrong: Vec<Finding>,
    pub sample: Coverage,
    /// What was assumed, and what else to know.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// An order is safe: exit 0.
    Pass,
    /// None is: exit 1.
    Fail,
    /// It could not be checked: exit 2 or 3.
    #[default]
    Error,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Stage {
    pub id: StageId,
    pub title: String,
    /// For a shell, in the folder where `plan` ran.
    pub commands: Vec<String>,
    /// What to do besides them.
    pub instructions: Vec<String>,
    /// Why it comes here.
    pub why: String,
    /// What to check before going on.
    pub check: String,
    /// Whether a way back from it was rehearsed and is safe. Null in `rollback`, and for `verify`.
    pub reversible: Option<bool>,
    /// The stages of `rollback` that lead back from it, in order.
    pub way_back: Vec<StageId>,
    /// What stays, even so.
    pub irreversible: Vec<String>,
    /// The scenarios that rehearse it, with the rest of its order, under `--out`.
    pub scenarios: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hazard {
    /// The stages taken, up to the one that does harm.
    pub order: Vec<StageId>,
    pub message: String,
    /// One instance, in the words of the check that found it.
    pub example: String,
    /// Under `--out`. `zae-compat run --strict` exits 1 on it.
    pub scenario: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Finding {
    /// Of a known defect, an accepted risk or a rule of `inspect`.
    pub id: Option<String>,
    pub message: String,
    pub remedy: Option<String>,
    /// Under `--out`.
    pub scenario: Option<String>,
}

/// What the rehearsal stands for.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Coverage {
    /// Of the whole table.
    pub items: usize,
    /// In the namespaces that are in use.
    pub buckets: usize,
    /// Those of a shape that was rehearsed.
    pub buckets_represented: usize,
    /// Those that were loaded and asked, with the new ones made for config that has none.
    pub buckets_rehearsed: usize,
    pub orders: usize,
    pub requests: usize,
    /// When the rehearsals began, by the table's own clock.
    pub clock: String,
    pub shapes: Vec<Shape>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Shape {
    pub description: String,
    /// Zero for config that no bucket uses at present.
    pub buckets: usize,
    pub example: String,
    /// Why not, if it was not.
    pub not_rehearsed: Option<String>,
}

impl Plan {
    /// What stands in the folder until a plan is made.
    pub fn unfinished(reason: &str) -> Self {
        Self {
            format: FORMAT,
            harness: concat!("zae-compat ", env!("CARGO_PKG_VERSION")).to_owned(),
            reason: reason.to_owned(),
            ..Self::default()
        }
    }
}
