//! Actor processes, and the message protocol with them.

mod actor;
mod core;
mod process;
mod recall;
mod server;
mod servers;
mod watch;
mod wire;

pub use actor::Actor;
pub use servers::{Function, Servers};
pub use watch::{Debugger, Watch};
