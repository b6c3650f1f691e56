//! This machine: files, child processes, signals and the terminal.

pub mod files;
pub mod interrupt;
pub mod output;
pub mod platform;
pub mod process;
