//! One way in which a build differs from its baseline.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use base::source::Mark;

/// As a comparison finds it, before any waiver.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    pub kind: ChangeKind,
    pub name: String,
    /// Where it shows.
    pub example: String,
    /// The step that shows it, if one does, and where that is written.
    pub step: Option<usize>,
    pub at: Mark,
    /// The check that the baseline fails at that step, if the candidate fails none there.
    pub mends: Option<String>,
    /// The step, no later than its own, from which the harness treated the two builds differently.
    pub diverged_at: Option<usize>,
}

impl Change {
    pub fn new(kind: ChangeKind, name: String, example: String) -> Self {
        Self {
            kind,
            name,
            example,
            step: None,
            at: Mark::default(),
            mends: None,
            diverged_at: None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    pub topic: Topic,
    /// Such as "from 0.16.0 to 0.17.0".
    pub builds: String,
    pub kind: ChangeKind,
    /// Its name in a waiver, such as "removed the attribute tk of …".
    pub change: String,
    /// The reason of the waiver that names it, or the check that it mends.
    pub waiver: Option<String>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "DifferenceTopic")]
pub enum Topic {
    Storage,
    Permission,
    Behaviour,
    Surface,
}

impl Topic {
    pub const ALL: [Self; 4] = [
        Self::Storage,
        Self::Permission,
        Self::Behaviour,
        Self::Surface,
    ];

    /// The name of the check that fails on a difference.
    pub fn check(self) -> String {
        self.word().to_lowercase()
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Storage => "Storage",
            Self::Permission => "Permission",
            Self::Behaviour => "Behaviour",
            Self::Surface => "Surface",
        }
    }
}

/// From the worst to the best.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "DifferenceKind")]
pub enum ChangeKind {
    Removed,
    Changed,
    /// The baseline reads the build's items otherwise than its own.
    Misread,
    /// A new input of which no use was found.
    Unexamined,
    Added,
    /// No baseline could be compared with.
    Skipped,
}

impl Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.waiver {
            Some(reason) => write!(out, "{} (waived: {reason})", self.change),
            None => out.write_str(&self.change),
        }
    }
}
