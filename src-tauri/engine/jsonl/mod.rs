//! Reads the JSON Lines files that agents write, which may be huge, damaged and still growing.

mod bookmark;
mod content;
mod file;
mod json;
pub mod lines;

use std::ops::ControlFlow;

pub use bookmark::{Bookmark, FileVersion};
pub use content::{Content, Prefix, ReadAt};
pub use file::JsonlFile;
pub use json::{Json, Object, with_record};
use regex::bytes::Regex;

/// Whether a line has this text, which is far quicker to find out than parsing it.
pub fn holds(line: &[u8], text: &str) -> bool {
    memchr::memmem::find(line, text.as_bytes()).is_some()
}

/// Compiles a fixed pattern for [`lines::matching`]. Keep it in a `LazyLock`, so that no hook pays for it.
pub fn marker(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the tests compile every marker")
}

pub fn stop_if(is_done: bool) -> ControlFlow<()> {
    if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
