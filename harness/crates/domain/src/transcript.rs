//! What is kept of a watched case, beside its history.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::message::Reply;
use crate::table::Key;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How closely a run is watched. Watching changes no request.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Scrutiny {
    #[default]
    None,
    Transcript,
    /// Also stops in pdb: at breakpoints, and as the steps with these ids begin.
    Debugger(BTreeSet<usize>),
}

#[derive(Debug, Default)]
pub struct Transcript {
    /// By the place of their exchange in the log.
    pub messages: BTreeMap<usize, Message>,
    /// In order.
    pub remarks: Vec<Heard>,
}

/// A request and its reply.
#[derive(Debug)]
pub struct Message {
    pub is_to_the_table: bool,
    pub body: Value,
    pub keys: Vec<Key>,
    pub function: Option<String>,
    /// The build's lines that sent it, from the innermost.
    pub senders: Vec<String>,
    /// None if the actor was killed instead.
    pub reply: Option<Reply>,
}

#[derive(Debug)]
pub struct Heard {
    pub operation: usize,
    /// It came before this place in the log.
    pub position: usize,
    pub remark: Remark,
}

/// A log record of the build, or an exception that reached its caller.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Remark {
    pub kind: RemarkKind,
    /// A record's level, or an exception's class.
    pub label: String,
    /// The file and line that logged it.
    pub place: Option<String>,
    /// With the whole traceback, if there is one.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RemarkKind {
    Log,
    Exception,
}

impl Remark {
    /// Whether it is how a limit refuses, which is an answer and no fault.
    pub fn is_refusal(&self) -> bool {
        self.kind == RemarkKind::Exception && self.label == "RateLimitExceeded"
    }

    /// Whether a healthy build is expected to make such remarks.
    pub fn is_routine(&self) -> bool {
        self.is_refusal() || ["DEBUG", "INFO"].contains(&self.label.as_str())
    }

    /// Such as "logged WARNING at zae_limiter/limiter.py:12", or "raised ValueError".
    pub fn title(&self) -> String {
        match (self.kind, &self.place) {
            (RemarkKind::Exception, _) => format!("raised {}", self.label),
            (RemarkKind::Log, Some(place)) => format!("logged {} at {place}", self.label),
            (RemarkKind::Log, None) => format!("logged {}", self.label),
        }
    }
}
