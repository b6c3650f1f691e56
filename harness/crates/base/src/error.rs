//! The one error type. Its kind decides the exit status.

use std::fmt::{self, Display};
use std::sync::Arc;

use crate::source::{Mark, Source};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// An argument or an input file is wrong.
    BadInput,
    /// Something stopped the check, so there is no verdict.
    Unchecked,
}

#[derive(Debug, Clone)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: Option<String>,
    pub place: Option<(Arc<Source>, Mark)>,
}

impl Error {
    pub fn bad_input(message: impl Into<String>) -> Self {
        Self {
            kind: ErrorKind::BadInput,
            message: message.into(),
            hint: None,
            place: None,
        }
    }

    pub fn unchecked(message: impl Into<String>) -> Self {
        Self {
            kind: ErrorKind::Unchecked,
            ..Self::bad_input(message)
        }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self {
            hint: Some(hint.into()),
            ..self
        }
    }

    /// Says what was being done when this happened.
    pub fn during(self, activity: impl Display) -> Self {
        Self {
            message: format!("{activity}: {}", self.message),
            ..self
        }
    }
}

impl Source {
    pub fn error(self: &Arc<Self>, at: Mark, message: impl Into<String>) -> Error {
        Error {
            place: Some((self.clone(), at)),
            ..Error::bad_input(message)
        }
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((source, mark)) = &self.place {
            write!(out, "{}:{}:{}: ", source.name, mark.line, mark.column)?;
        }
        out.write_str(self.message.trim_end())?;
        if let Some((source, mark)) = &self.place
            && let Some(excerpt) = source.excerpt(*mark)
        {
            write!(out, "\n{excerpt}")?;
        }
        match &self.hint {
            Some(hint) => write!(out, "\nhint: {hint}"),
            None => Ok(()),
        }
    }
}

/// Turns another library's error into ours, with what was being attempted in front.
pub trait Context<T> {
    fn or_unchecked(self, attempt: impl Display) -> Result<T>;
    fn or_bad_input(self, attempt: impl Display) -> Result<T>;
}

impl<T, E: std::error::Error> Context<T> for Result<T, E> {
    fn or_unchecked(self, attempt: impl Display) -> Result<T> {
        self.map_err(|cause| Error::unchecked(format!("{attempt}: {cause}")))
    }

    fn or_bad_input(self, attempt: impl Display) -> Result<T> {
        self.map_err(|cause| Error::bad_input(format!("{attempt}: {cause}")))
    }
}
