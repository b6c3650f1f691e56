//! An invariant that did not hold, and who is to blame.

use std::collections::BTreeMap;

use crate::model::AccountId;
use domain::history::Operation;
use domain::version::Version;
use scenario::invariants::{Cause, Invariant, Signature};

/// What one write or one decision did wrong.
#[derive(Debug, Clone, PartialEq)]
pub struct Breach {
    pub signature: Signature,
    /// In the invariant's own unit.
    pub amount: i64,
    /// That amount, by the step at which callers met it. None stands for the probes after the last.
    pub shown: BTreeMap<Option<usize>, i64>,
    /// The step most to blame.
    pub step: Option<usize>,
    /// Who did what against which bound, in a sentence or two.
    pub message: String,
    /// The build most to blame: its version, and its wheel's hash.
    pub culprit: Option<(Version, String)>,
    pub subject: Subject,
    /// The largest capacity that the limit has, or that its bucket was given. In tokens.
    pub capacity: Option<i64>,
}

/// What a breach is counted under, whatever its cause.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Account(AccountId),
    /// The step that showed it. None for the probes after the last.
    Step(Option<usize>),
}

impl Breach {
    pub(super) fn new(
        invariant: Invariant,
        cause: Cause,
        amount: i64,
        blamed: &Operation,
        message: String,
    ) -> Self {
        let build = blamed.player.as_ref().map(|player| &player.build);
        Self {
            signature: Signature { invariant, cause },
            amount,
            shown: [(blamed.step, amount)].into(),
            step: blamed.step,
            message,
            culprit: build.map(|build| (build.version.clone(), build.sha256.clone())),
            subject: Subject::Step(blamed.step),
            capacity: None,
        }
    }

    pub(super) fn add(&mut self, step: Option<usize>, amount: i64) {
        self.amount += amount;
        *self.shown.entry(step).or_default() += amount;
    }
}
