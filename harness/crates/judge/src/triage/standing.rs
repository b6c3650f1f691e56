//! The one table that tells whose fault a finding is.

use crate::Standing;

/// What the known defects and accepted risks say of a finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cover {
    Nothing,
    /// One gives this wrong value for this very case.
    Value,
    /// One has this mechanism, and the finding is within its bound.
    Mechanism,
    /// One comes with the build under test, which then need not do as well as its baseline.
    Outright,
}

/// How a finding compares with what the baseline does.
#[derive(Clone)]
pub enum Contrast {
    /// With the sentence that says by how much.
    Worse(String),
    NoWorse,
    /// With the reason.
    Undecided(String),
    /// The gate has already failed, so the baseline was not asked.
    LeftOpen,
    /// Faults struck other requests in the two builds, and without any the candidate is no worse.
    OtherFaults,
    /// The baseline has nothing to set beside it, for this reason.
    Unmatched(String),
}

impl Standing {
    pub fn of(cover: Cover, contrast: &Contrast) -> Self {
        match (cover, contrast) {
            (Cover::Outright, _) => Self::Known,
            (_, Contrast::Undecided(_) | Contrast::LeftOpen) => Self::Undecided,
            (Cover::Nothing, Contrast::NoWorse) => Self::Inherited,
            (_, Contrast::NoWorse) => Self::Known,
            // It is the same defect, wherever a fault happens to bring it out.
            (Cover::Mechanism, Contrast::OtherFaults) => Self::Known,
            (_, Contrast::Worse(_) | Contrast::OtherFaults | Contrast::Unmatched(_)) => Self::New,
        }
    }
}
