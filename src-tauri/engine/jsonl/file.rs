//! A file of JSON Lines, opened to read. A `.json` file counts as one line, and a `.zst` file is unpacked.

use std::fs::File;
use std::io;
use std::ops::{ControlFlow, Range};
use std::path::Path;

use super::{Content, FileVersion, Prefix, lines};

pub struct JsonlFile<'a> {
    pub path: &'a Path,
    pub file: Content,
    pub size: u64,
    own_version: FileVersion,
}

impl<'a> JsonlFile<'a> {
    pub fn open(path: &'a Path) -> io::Result<Self> {
        Content::open(path).map(|(file, own_version)| Self { path, file, size: own_version.size, own_version })
    }

    /// The lines in `file` stand for `path`, which is no file of lines.
    pub fn standing_for(path: &'a Path, file: File) -> io::Result<Self> {
        let own_version = FileVersion::of(&file.metadata()?);
        Ok(Self { path, file: Content::of(file), size: own_version.size, own_version })
    }

    /// Puts the start of another file before all that this has so far.
    pub fn prepend(&mut self, prefix: Prefix) {
        self.size += prefix.length;
        self.file.prefixes.insert(0, prefix);
    }

    /// The version when it was opened, with the size of all that it has.
    pub fn version(&self) -> FileVersion {
        self.own_version.with_size(self.size)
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
