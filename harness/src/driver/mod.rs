//! Actor processes, and the message protocol with them.

mod actor;
mod core;
pub mod message;
mod process;
mod reach;
mod recall;
mod servers;
mod watch;
mod wire;

use std::sync::Arc;

pub use actor::Actor;
pub use reach::Reach;
pub use servers::{Function, Servers};
pub use watch::{Debugger, Remark, Watch};

use crate::base::version::Version;
use crate::build::Build;

/// A build as one role runs it.
#[derive(Debug, Clone)]
pub struct Player {
    pub build: Arc<Build>,
    /// A version that the build is told it has, in place of its own.
    pub calls_itself: Option<Version>,
    /// Whether it uses the sync API.
    pub is_sync: bool,
}

impl Player {
    /// The version that it stamps and compares with the version record.
    pub fn own_version(&self) -> String {
        self.calls_itself
            .as_ref()
            .map_or_else(|| self.build.own_version.clone(), Version::to_string)
    }

    /// Such as "old (0.14.0)".
    pub fn introduce(&self, role: &str) -> String {
        format!("{role} ({})", self.build.label)
    }

    fn told_version(&self) -> Option<String> {
        (self.calls_itself.is_some() || self.build.is_restated).then(|| self.own_version())
    }
}

/// Two players are the same if they run the same code under the same version.
impl PartialEq for Player {
    fn eq(&self, other: &Self) -> bool {
        self.build.sha256 == other.build.sha256 && self.own_version() == other.own_version()
    }
}
