//! Errors, text and YAML. It knows nothing of zae-limiter, and does no I/O.

pub mod embedded;
pub mod error;
pub mod markdown;
pub mod source;
pub mod text;
pub mod yaml;
