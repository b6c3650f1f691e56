//! Runs a script on real builds, and records what happens. It does not know what is right.

pub mod driver;
pub mod store;
pub mod world;
