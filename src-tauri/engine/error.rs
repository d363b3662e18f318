//! The one error type of the engine and of the crates above it.

use std::fmt;
use std::io;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// It is shown as `problem; remedy`. Code decides by its kind, and never by its words.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub kind: ErrorKind,
    pub problem: String,
    /// What the user can do about it.
    pub remedy: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ErrorKind {
    /// The system failed a call on a file or a program.
    File,
    /// macOS has not been told to let Dotbar control another app.
    NeedsConsent,
    /// The installed app is too old to understand what it was asked.
    AppTooOld,
    /// The terminal is not running, or its API is off.
    NotListening,
    /// No terminal shows the multiplexer.
    Detached,
    /// A tab turns a declaration down. The message names no file, so a caller on another machine may be shown it.
    Declined,
    /// The request cannot be met, for the reason that the message gives.
    Refused,
}

impl Error {
    pub fn refused(problem: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Refused, problem: problem.into(), remedy: None }
    }

    pub fn with_remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }

    pub fn declined(self) -> Self {
        self.of_kind(ErrorKind::Declined)
    }

    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.problem)?;
        self.remedy.iter().try_for_each(|remedy| write!(out, "; {remedy}"))
    }
}

impl std::error::Error for Error {}

/// Builds an [`Error`] from format strings: `refusal!("problem", values; "remedy", values)`. The remedy may be left out.
#[macro_export]
macro_rules! refusal {
    ($problem:literal $(, $value:expr)* $(,)?) => { $crate::Error::refused(format!($problem $(, $value)*)) };
    ($problem:literal $(, $value:expr)*; $($remedy:tt)+) => {
        $crate::Error::refused(format!($problem $(, $value)*)).with_remedy(format!($($remedy)+))
    };
}

/// Names the action and the path that an I/O error belongs to.
pub trait Doing<T> {
    fn doing(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> Doing<T> for Result<T, E> {
    fn doing(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| refusal!("cannot {action} {}: {}", path.display(), cause.into()).of_kind(ErrorKind::File))
    }
}
