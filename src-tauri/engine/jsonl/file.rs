//! A file of JSON Lines, opened to read. A `.json` file counts as one line.

use std::fs::File;
use std::io;
use std::ops::{ControlFlow, Range};
use std::path::Path;

use super::lines;
use crate::files;

pub struct JsonlFile<'a> {
    pub path: &'a Path,
    pub file: File,
    pub size: u64,
}

impl<'a> JsonlFile<'a> {
    pub fn open(path: &'a Path) -> io::Result<Self> {
        files::open(path).map(|(file, size)| Self { path, file, size })
    }

    fn is_one_document(&self) -> bool {
        self.path.extension().is_some_and(|ending| ending == "json")
    }

    /// Returns the place to go on from.
    pub fn forwards(&self, range: Range<u64>, mut visit: impl FnMut(&[u8]) -> ControlFlow<()>) -> io::Result<u64> {
        if self.is_one_document() {
            return lines::whole(&self.file, 0..self.size, visit).map(|_| 0);
        }
        lines::forwards(&self.file, range.start..range.end.min(self.size), |_, block| visit(block))
    }

    /// Goes back no further than `reach` bytes.
    pub fn backwards(&self, reach: u64, mut visit: impl FnMut(&[u8]) -> ControlFlow<()>) -> io::Result<()> {
        if self.is_one_document() {
            return self.forwards(0..self.size, visit).map(drop);
        }
        lines::backwards(&self.file, self.size.saturating_sub(reach)..self.size, |_, block| visit(block))
    }
}
