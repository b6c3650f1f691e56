//! How much the model left open.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::allowances::{Allowance, Doubts};
use base::text;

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
    /// Counts a decision, with the allowances that left it open if it was.
    pub(super) fn count(&mut self, open_by: Option<Doubts>) {
        self.decisions += 1;
        self.exact += usize::from(open_by.is_none());
        for allowance in open_by.into_iter().flatten() {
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
