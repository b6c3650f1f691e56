//! The model's own tests, on histories that are built by hand.

mod invariants;
pub mod story;
