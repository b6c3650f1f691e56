//! What a rule reports.

use serde::Serialize;

use domain::hazard::{Remedies, Rule};
use domain::version::Version;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub(crate) fn error_if(is_certain: bool) -> Self {
        if is_certain {
            Self::Error
        } else {
            Self::Warning
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Finding<'a> {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// Both are empty if the finding is about no one item.
    pub pk: &'a str,
    pub sk: &'a str,
    /// The fleet's versions that it affects.
    pub versions: &'a [Version],
    pub message: String,
    pub remedy: Remedies,
    /// Whether it compares items that may have been read at different moments.
    pub uncertain: bool,
}
