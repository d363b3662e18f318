//! The engine's one error type. Each message is a line that a user can act on.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    File { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{0}")]
    Refused(String),
}

/// Builds an [`Error::Refused`] from a format string.
#[macro_export]
macro_rules! refusal {
    ($($message:tt)*) => { $crate::Error::Refused(format!($($message)*)) };
}

/// Names the action and the path that an I/O error belongs to.
pub trait Doing<T> {
    fn doing(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> Doing<T> for Result<T, E> {
    fn doing(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::File { action, path: path.to_owned(), cause: cause.into() })
    }
}
