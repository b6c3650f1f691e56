//! A user's text file, and places in it.

use std::sync::Arc;

#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
}

/// A line and a column, both from 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    pub line: usize,
    pub column: usize,
}

impl Source {
    pub const MAX_BYTES: usize = 1 << 20;

    pub fn new(name: impl Into<String>, text: &str) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            text: text.replace("\r\n", "\n"),
        })
    }

    /// The line at `mark`, with a caret under the column.
    pub(crate) fn excerpt(&self, mark: Mark) -> Option<String> {
        let line = self.text.lines().nth(mark.line.checked_sub(1)?)?;
        let skipped = mark.column.saturating_sub(80);
        let shown: String = line.chars().skip(skipped).take(120).collect();
        let caret = mark.column.max(1) - skipped;
        Some(format!(
            "{:>5} | {shown}\n      | {:>caret$}",
            mark.line, "^"
        ))
    }
}
