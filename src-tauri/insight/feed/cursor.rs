//! A place in a file that is appended to, and now and then cut short or replaced.

use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};

use dotbar_engine::text;

const SAMPLE: u64 = 4 << 10;

#[derive(Clone, Copy, PartialEq)]
pub struct Version {
    inode: u64,
    pub size: u64,
    pub modified: (i64, i64),
}

pub struct Cursor {
    /// After the last finished line.
    pub offset: u64,
    version: Version,
    sample: u32,
}

impl Version {
    pub fn of(file: &File) -> io::Result<Self> {
        let about = file.metadata()?;
        Ok(Self { inode: about.ino(), size: about.len(), modified: (about.mtime(), about.mtime_nsec()) })
    }
}

/// A hash of how the first `size` bytes start and end.
fn sample(file: &File, size: u64) -> io::Result<u32> {
    let length = size.min(SAMPLE);
    let mut bytes = vec![0; 2 * length as usize];
    let (start, end) = bytes.split_at_mut(length as usize);
    file.read_at(start, 0)?;
    file.read_at(end, size - length)?;
    Ok(text::hash(bytes))
}

impl Cursor {
    /// To be made before the lines are read, so that a rewrite during the reading is noticed next time.
    pub fn new(file: &File, version: Version) -> io::Result<Self> {
        Ok(Self { offset: 0, version, sample: sample(file, version.size)? })
    }

    pub fn is_current(&self, file: &File, now: Version) -> bool {
        now == self.version && self.has_same_start(file)
    }

    /// A file that was written to and has not grown was rewritten.
    pub fn was_appended_to(&self, file: &File, now: Version) -> bool {
        now.inode == self.version.inode && now.size > self.version.size && self.has_same_start(file)
    }

    fn has_same_start(&self, file: &File) -> bool {
        sample(file, self.version.size).is_ok_and(|sample| sample == self.sample)
    }
}
