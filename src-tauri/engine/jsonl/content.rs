//! The bytes of a transcript, which may be compressed, and may begin in other files.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use super::FileVersion;
use crate::files::{self, MIB};

/// A small file can unpack to any size.
const UNPACKED_LIMIT: u64 = 4096 * MIB;
const UNPACKING_STEP: usize = 64 << 10;

pub trait ReadAt {
    /// It may read less than there is room for, and reads nothing only at the end.
    fn read_some(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;
}

impl ReadAt for File {
    fn read_some(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.read_at(buffer, offset)
    }
}

/// A Zstandard file. It is unpacked only as far as it is read, into a file that has no name.
struct Unpacking {
    /// This is `None` once there is no more to unpack.
    decoder: Option<StreamingDecoder<BufReader<File>, FrameDecoder>>,
    unpacked: File,
    length: u64,
}

impl Unpacking {
    /// Also gives the unpacked size.
    fn start(packed: File) -> io::Result<(Self, u64)> {
        let decoder = StreamingDecoder::new(BufReader::new(packed)).map_err(io::Error::other)?;
        let declared = decoder.decoder.content_size().min(UNPACKED_LIMIT);
        let mut unpacking = Self { decoder: Some(decoder), unpacked: tempfile::tempfile()?, length: 0 };
        // A file that was packed from a pipe does not declare its size.
        if declared == 0 {
            unpacking.reach(UNPACKED_LIMIT)?;
        }
        let size = declared.max(unpacking.length);
        Ok((unpacking, size))
    }

    /// A damaged file ends where the damage begins.
    fn reach(&mut self, end: u64) -> io::Result<()> {
        let mut step = vec![0; UNPACKING_STEP];
        while self.length < end.min(UNPACKED_LIMIT)
            && let Some(decoder) = &mut self.decoder
        {
            let count = decoder.read(&mut step).unwrap_or(0);
            self.unpacked.write_all(&step[..count])?;
            self.length += count as u64;
            self.decoder.take_if(|_| count == 0);
        }
        Ok(())
    }
}

enum Source {
    Plain(File),
    Packed(Box<Mutex<Unpacking>>),
}

impl Source {
    /// The version has the size that the file has when it is unpacked.
    fn open(path: &Path) -> io::Result<(Self, FileVersion)> {
        let (file, _) = files::open(path)?;
        let version = FileVersion::of(&file.metadata()?);
        if path.extension().is_none_or(|ending| ending != "zst") {
            return Ok((Self::Plain(file), version));
        }
        let (unpacking, size) = Unpacking::start(file)?;
        Ok((Self::Packed(Box::new(unpacking.into())), version.with_size(size)))
    }
}

impl ReadAt for Source {
    fn read_some(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        match self {
            Self::Plain(file) => file.read_at(buffer, offset),
            Self::Packed(unpacking) => {
                let mut unpacking = unpacking.lock();
                unpacking.reach(offset.saturating_add(buffer.len() as u64))?;
                unpacking.unpacked.read_at(buffer, offset)
            }
        }
    }
}

/// The first `length` bytes of a file, as it is when unpacked.
pub struct Prefix {
    pub path: PathBuf,
    pub length: u64,
}

/// Some prefixes of other files, and then a file of its own.
pub struct Content {
    pub(super) prefixes: Vec<Prefix>,
    /// The prefix that was read last. There may be more of them than a process may have open files.
    open_prefix: Mutex<Option<(usize, Source)>>,
    own: Source,
}

impl Content {
    fn new(own: Source) -> Self {
        Self { prefixes: Vec::new(), open_prefix: Mutex::default(), own }
    }

    pub(super) fn open(path: &Path) -> io::Result<(Self, FileVersion)> {
        Source::open(path).map(|(own, version)| (Self::new(own), version))
    }

    pub(super) fn of(file: File) -> Self {
        Self::new(Source::Plain(file))
    }

    fn read_prefix(&self, index: usize, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let mut open = self.open_prefix.lock();
        let source = match open.take() {
            Some((its, source)) if its == index => source,
            _ => Source::open(&self.prefixes[index].path)?.0,
        };
        match open.insert((index, source)).1.read_some(buffer, offset)? {
            // A prefix that is cut short goes on as blank lines, so that what follows keeps its place.
            0 => {
                buffer.fill(b'\n');
                Ok(buffer.len())
            }
            count => Ok(count),
        }
    }
}

impl ReadAt for Content {
    fn read_some(&self, buffer: &mut [u8], mut offset: u64) -> io::Result<usize> {
        for (index, prefix) in self.prefixes.iter().enumerate() {
            if offset < prefix.length {
                let room = (prefix.length - offset).min(buffer.len() as u64) as usize;
                return self.read_prefix(index, &mut buffer[..room], offset);
            }
            offset -= prefix.length;
        }
        self.own.read_some(buffer, offset)
    }
}
