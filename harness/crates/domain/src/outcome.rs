//! How a call to an actor ended.

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::message::{Ending, Raised};

#[derive(Debug, Clone)]
pub enum Outcome {
    Ended(Ending),
    /// Its process died, so nobody knows how much of it took effect.
    Killed,
}

/// How a call ended, as its caller would sort it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OutcomeKind {
    /// Any call but an acquire returned.
    Ok,
    Admitted,
    Limited,
    /// Let through unlimited, under `on_unavailable: allow`.
    Degraded,
    Unavailable,
    /// Any other exception.
    Refused,
    /// The build has no such method or parameter.
    Unsupported,
    Killed,
}

impl Outcome {
    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Ended(Ending::Value(value)) => Some(value),
            _ => None,
        }
    }

    /// The errors that a Lambda's handler returned.
    pub fn handler_errors(&self) -> &[Value] {
        let result = self.value().map(|value| value.get("body").unwrap_or(value));
        let errors = result.and_then(|result| result["errors"].as_array());
        errors.map_or(&[], Vec::as_slice)
    }

    pub fn raised(&self) -> Option<&Raised> {
        match self {
            Self::Ended(Ending::Error(raised)) => Some(raised),
            _ => None,
        }
    }

    pub fn kind(&self) -> OutcomeKind {
        match self {
            Self::Ended(Ending::Value(value)) => match value["degraded"].as_bool() {
                Some(true) => OutcomeKind::Degraded,
                Some(false) => OutcomeKind::Admitted,
                None => OutcomeKind::Ok,
            },
            Self::Ended(Ending::Error(raised)) if raised.is("RateLimitExceeded") => {
                OutcomeKind::Limited
            }
            Self::Ended(Ending::Error(raised)) if raised.is("RateLimiterUnavailable") => {
                OutcomeKind::Unavailable
            }
            Self::Ended(Ending::Error(_)) => OutcomeKind::Refused,
            Self::Ended(Ending::Unsupported(_)) => OutcomeKind::Unsupported,
            Self::Killed => OutcomeKind::Killed,
        }
    }

    pub fn word(&self) -> &'static str {
        self.kind().word()
    }

    pub fn is_admitted(&self) -> bool {
        self.kind() == OutcomeKind::Admitted
    }
}

impl OutcomeKind {
    /// Its name in scenarios.
    pub fn word(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Admitted => "admitted",
            Self::Limited => "limited",
            Self::Degraded => "degraded",
            Self::Unavailable => "unavailable",
            Self::Refused => "refused",
            Self::Unsupported => "unsupported",
            Self::Killed => "killed",
        }
    }
}

impl Serialize for OutcomeKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.word())
    }
}
