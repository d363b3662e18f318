//! A place in a file that is appended to, and now and then cut short or replaced.

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;

use serde::{Deserialize, Serialize};

use super::{ReadAt, lines};
use crate::text;

const SAMPLE_BYTES: u64 = 4 << 10;

/// This changes whenever the file does.
#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
pub struct FileVersion {
    inode: u64,
    pub size: u64,
    pub modified_ms: i64,
    changed: (i64, i64),
}

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Bookmark {
    /// Reading goes on from here.
    pub offset: u64,
    pub version: FileVersion,
    sample: u32,
}

impl FileVersion {
    pub fn of(about: &Metadata) -> Self {
        let modified_ms = about.mtime().saturating_mul(1000).saturating_add(about.mtime_nsec() / 1_000_000);
        Self { inode: about.ino(), size: about.len(), modified_ms, changed: (about.ctime(), about.ctime_nsec()) }
    }

    /// The version of what is kept as rows in a database.
    pub fn of_rows(count: u64, modified_ms: i64) -> Self {
        Self { size: count, modified_ms, ..Self::default() }
    }

    pub(super) fn with_size(self, size: u64) -> Self {
        Self { size, ..self }
    }
}

/// A hash of how the first `size` bytes start and end.
fn sample(file: &impl ReadAt, size: u64) -> io::Result<u32> {
    let length = size.min(SAMPLE_BYTES);
    let mut bytes = vec![0; 2 * length as usize];
    let (start, end) = bytes.split_at_mut(length as usize);
    lines::fill(file, start, 0)?;
    lines::fill(file, end, size - length)?;
    Ok(text::hash(bytes))
}

impl Bookmark {
    /// Make it before the lines are read, so that a rewrite during the reading is noticed next time.
    pub fn new(file: &impl ReadAt, version: FileVersion) -> io::Result<Self> {
        Ok(Self { offset: 0, version, sample: sample(file, version.size)? })
    }

    /// This only notes the version, for a file that is always read from its start.
    pub fn at_start(version: FileVersion) -> Self {
        Self { version, ..Self::default() }
    }

    /// Whether the file is as it was, or has only been appended to. One that has changed and not grown was rewritten.
    pub fn still_holds(&self, file: &impl ReadAt, now: FileVersion) -> bool {
        let then = self.version;
        (now == then || (now.inode == then.inode && now.size > then.size))
            && sample(file, then.size).is_ok_and(|sample| sample == self.sample)
    }
}
