//! Everything that happened in one case. Checks are pure functions of it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use crate::action::Observed;
use crate::action::{Acquire, Manifest, Open};
use crate::build::Player;
use crate::cost::Charge;
use crate::guard::Guard;
use crate::kept::Kept;
use crate::message::{Labels, Lapse};
pub use crate::outcome::{Outcome, OutcomeKind};
use crate::release::{Capability, Release};
use crate::script::Injection;
pub use crate::table::change::Change;
use crate::table::registry::{self, Listing};
use crate::table::{Key, Table};
use crate::transcript::Transcript;
use crate::version::Version;
use base::error::Error;

/// Shards are drawn at random. After this many refusals in a row, the chance that one with tokens
/// was never drawn is below 1 in 100,000.
pub fn refusals_that_show_empty(shards: i64) -> i64 {
    match shards {
        ..=1 => 2,
        _ => 12 * shards.min(64) - 4,
    }
}

#[derive(Debug, Default)]
pub struct History {
    pub operations: Vec<Operation>,
    pub log: Vec<Entry>,
    /// By step id. A step that did not finish has none.
    pub observed: BTreeMap<usize, Observed>,
    /// When each step began, by its id.
    pub began_ms: BTreeMap<usize, i64>,
    /// For each group, the lane of each request.
    pub orders: Vec<Vec<usize>>,
    /// The step of each random draw that the harness made for an actor.
    pub draws: Vec<Option<usize>>,
    pub labels: Labels,
    /// Faults and holds whose request never came, by step id.
    pub unmet: Vec<(usize, String)>,
    /// What earlier steps had kept when a step ended, by its id. Absent while there is nothing.
    pub kept: BTreeMap<usize, Kept>,
    /// By step id, the inputs that its builds have and no release known to the harness does.
    pub new_inputs: BTreeMap<usize, Vec<String>>,
    /// The table before the first step.
    pub start: Table,
    /// The table when the last step ended.
    pub table: Table,
    /// Its properties in the stack's template. Null without a stack.
    pub table_definition: Value,
    /// The limits of AWS that the stack's last template comes close to, in words.
    pub near_limits: Vec<String>,
    /// What the stack's last update was to do to each resource, in words.
    pub change_set: Vec<String>,
    /// Each with its operation.
    pub lapses: Vec<(usize, Lapse)>,
    pub denials: Vec<Denial>,
    /// All that IAM was asked to allow.
    pub needs: BTreeSet<Need>,
    pub overreaches: Vec<Overreach>,
    /// Why the case could not be played to its end, and in which step.
    pub stopped: Option<(Option<usize>, Error)>,
    pub trace_hash: String,
    /// Empty unless the case was watched.
    pub transcript: Transcript,
}

/// An IAM action that one kind of program takes on one resource.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Need {
    pub part: Part,
    pub action: String,
    pub resource: String,
}

/// A request that its sender's own template would not allow.
#[derive(Debug, Clone)]
pub struct Overreach {
    pub operation: usize,
    pub need: Need,
    /// The partition key of its first item.
    pub key: Option<String>,
    /// The logical id of the policy or role.
    pub policy: String,
}

/// One call to an actor, or one direct change by the harness.
#[derive(Debug, Clone)]
pub struct Operation {
    /// None for the recovery probes that follow the last step.
    pub step: Option<usize>,
    pub role: String,
    /// None for the harness.
    pub player: Option<Player>,
    pub intent: Intent,
    /// The namespace that it acts in. None if it is about the whole table.
    pub tenant: Option<Tenant>,
    pub outcome: Outcome,
    pub began_ms: i64,
    pub ended_ms: i64,
    pub skew_ms: i64,
    /// The entries of the log from its beginning to its end, other operations' among them.
    pub span: Range<usize>,
}

/// A namespace. Its name can be given up, and registered again with another id.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tenant {
    pub name: String,
    pub id: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Intent {
    /// In a process of its own, so the role's caches stay as they are.
    CreateTable,
    /// The role's process starts, with empty caches.
    Open(Open),
    Acquire(Arc<Acquire>),
    /// A method of the repository, and its arguments.
    Call(String, Value),
    /// Where it applies its manifest, that is an operation of the provisioner inside this one.
    Cli {
        /// Without the stack's name and region, and the manifest's file.
        arguments: Vec<String>,
        manifest: Option<Manifest>,
    },
    Aggregate,
    Provision(Provisioning),
    Sweep,
    /// Write capacity is edited, to stand for traffic.
    Heat,
    /// Any other direct edit.
    Seed,
}

impl Intent {
    /// Whether it asks for the whole table to go.
    pub fn deletes_the_table(&self) -> bool {
        match self {
            Self::Call(method, _) => method == "delete_stack" || method == "delete_table",
            Self::Cli { arguments, .. } => arguments.first().is_some_and(|word| word == "delete"),
            _ => false,
        }
    }
}

/// What the provisioner was asked to do.
#[derive(Debug, Clone, PartialEq)]
pub enum Provisioning {
    /// Also the earlier manifest, when CloudFormation rolls an update back.
    Apply(Manifest),
    /// From a template whose meaning only the provisioner knows.
    HandWritten,
    /// Remove all that it manages.
    Delete,
    /// A plan, a diff or a walk over the levels.
    Read,
}

/// The kinds of program that share a table.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Client,
    Admin,
    Cli,
    Aggregator,
    Provisioner,
}

#[derive(Debug, Clone)]
pub enum Entry {
    Began(usize),
    Exchange(Exchange),
    /// The caller entered its lease. Logged only if the lease is held, adjusted or rolled back.
    Admitted(usize),
    /// A Lambda now runs this build, or none.
    Code {
        operation: usize,
        function: &'static str,
        player: Option<Player>,
    },
    Ended(usize),
}

/// One request, and what it did to the table.
#[derive(Debug, Clone, Default)]
pub struct Exchange {
    pub operation: usize,
    pub at_ms: i64,
    pub name: String,
    pub traits: Vec<&'static str>,
    /// The shards of buckets that it names, whether or not it changed them.
    pub shards: Vec<Key>,
    /// Only in a script that is compared.
    pub guards: Vec<(Key, Guard)>,
    /// Likewise. Only a request that reads or writes items has any.
    pub charges: Vec<Charge>,
    pub injected: Option<Injection>,
    pub changes: Vec<Change>,
}

/// A request that IAM has refused.
#[derive(Debug, Clone)]
pub struct Denial {
    pub operation: usize,
    pub action: String,
    /// As AWS words it.
    pub message: String,
}

impl History {
    pub fn start_ms(&self) -> i64 {
        let first = self.began_ms.values().min();
        first.copied().unwrap_or(crate::time::START_MS)
    }

    /// Fails with what stopped it before its end.
    pub fn require_whole(&self) -> Result<(), Error> {
        (self.stopped.as_ref()).map_or(Ok(()), |(_, error)| Err(error.clone()))
    }

    /// A runaway is a breach like any other. Whatever else stopped a run leaves nothing to judge.
    pub fn require_judgeable(&self) -> Result<(), Error> {
        match self.has_run_away() {
            true => Ok(()),
            false => self.require_whole(),
        }
    }

    pub fn exchanges(&self, operation: usize) -> impl Iterator<Item = &Exchange> {
        self.log[self.operations[operation].span.clone()]
            .iter()
            .filter_map(move |entry| match entry {
                Entry::Exchange(exchange) if exchange.operation == operation => Some(exchange),
                _ => None,
            })
    }

    pub fn changes(&self, operation: usize) -> impl Iterator<Item = &Change> {
        self.exchanges(operation)
            .flat_map(|exchange| &exchange.changes)
    }

    pub fn all_changes(&self) -> impl Iterator<Item = &Change> {
        (0..self.operations.len()).flat_map(|id| self.changes(id))
    }

    /// One for each item that an operation wrote, from before its first write to after its last.
    pub fn net_changes(&self, operation: usize) -> Vec<Change> {
        let mut net: BTreeMap<&Key, Change> = BTreeMap::new();
        for change in self.changes(operation) {
            let whole = net.entry(&change.key).or_insert_with(|| change.clone());
            whole.after.clone_from(&change.after);
        }
        net.into_values().collect()
    }

    /// Whether a namespace ever had this id.
    pub fn has_registered(&self, namespace: &str) -> bool {
        self.all_changes().any(|change| {
            let listed =
                (change.after.as_ref()).and_then(|item| registry::listing(&change.key, item));
            matches!(listed, Some((id, Listing::Namespace { .. })) if id == namespace)
        })
    }

    /// Whether an operation met a fault that can excuse it.
    pub fn is_disturbed(&self, operation: usize) -> bool {
        self.exchanges(operation)
            .any(|exchange| exchange.injected.is_some_and(Injection::is_trouble))
    }

    /// Whether the caller of an acquire entered its lease, however that ended.
    pub fn was_admitted(&self, operation: usize) -> bool {
        let call = &self.operations[operation];
        let is_entry = |entry: &Entry| matches!(entry, Entry::Admitted(id) if *id == operation);
        call.outcome.is_admitted() || self.log[call.span.clone()].iter().any(is_entry)
    }

    /// Whether the shards passed the count at which a case is stopped. They broke their invariant long before.
    pub fn has_run_away(&self) -> bool {
        self.all_changes().any(Change::passes_the_shard_limit)
    }

    /// Whether a recovery probe was not tried again.
    pub fn is_last_probe(&self, operation: usize) -> bool {
        let call = &self.operations[operation];
        let is_repeat = |later: &Operation| {
            (&later.role, &later.intent, &later.tenant) == (&call.role, &call.intent, &call.tenant)
        };
        self.stopped.is_none() && !self.operations[operation + 1..].iter().any(is_repeat)
    }

    /// The operations of other steps that ran while this one did.
    pub fn overlapping(&self, operation: usize) -> impl Iterator<Item = usize> {
        let call = &self.operations[operation];
        let others = self.log[call.span.clone()]
            .iter()
            .filter_map(|entry| match entry {
                Entry::Exchange(exchange) => Some(exchange.operation),
                _ => None,
            });
        others.filter(|other| self.operations[*other].step != call.step)
    }

    /// Visits each entry with the table as that entry left it.
    pub fn replay(&self, mut visit: impl FnMut(&Entry, &Table)) {
        let mut table = self.start.clone();
        for entry in &self.log {
            if let Entry::Exchange(exchange) = entry {
                for change in &exchange.changes {
                    table.set(change.key.clone(), change.after.clone());
                }
            }
            visit(entry, &table);
        }
    }
}

impl Operation {
    pub fn version(&self) -> Option<&Version> {
        self.player.as_ref().map(|player| &player.build.version)
    }

    /// Whether a real build that lacks this capability did it.
    pub fn lacks(&self, capability: Capability) -> bool {
        self.version()
            .is_some_and(|version| !Release::of(version).has(capability))
    }

    pub fn acquire(&self) -> Option<&Acquire> {
        match &self.intent {
            Intent::Acquire(acquire) => Some(acquire),
            _ => None,
        }
    }

    pub fn part(&self) -> Option<Part> {
        match self.intent {
            Intent::Acquire(_) => Some(Part::Client),
            Intent::Call(..) => Some(Part::Admin),
            Intent::Cli { .. } => Some(Part::Cli),
            Intent::Aggregate => Some(Part::Aggregator),
            Intent::Provision(_) => Some(Part::Provisioner),
            Intent::CreateTable | Intent::Open(_) | Intent::Sweep | Intent::Heat | Intent::Seed => {
                None
            }
        }
    }

    /// Such as "In step 4, old (0.14.0)".
    pub fn in_step(&self) -> String {
        match self.step {
            Some(step) => format!("In step {}, {}", step + 1, self.author()),
            None => format!("After the last step, {}", self.author()),
        }
    }

    pub fn author(&self) -> String {
        self.player.as_ref().map_or_else(
            || "the harness".to_owned(),
            |player| player.introduce(&self.role),
        )
    }
}
