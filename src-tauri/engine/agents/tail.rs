//! The end of a transcript, which may be of any size and still being written.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;

use crate::jsonl::{self, Json, JsonlFile, Object};
use crate::status::{Report, Reported};
use crate::{clock, files};

pub const TAIL_BYTES: u64 = 128 * 1024;
/// The results of tools can put this much between two messages.
const REACH_BYTES: u64 = 4 * files::MIB;

pub struct Tail(pub(super) Vec<u8>);

impl Tail {
    pub fn of(path: &Path) -> Self {
        let bytes = files::open(path).and_then(|(mut file, size)| {
            file.seek(SeekFrom::Start(size.saturating_sub(TAIL_BYTES)))?;
            let mut bytes = Vec::with_capacity(size.min(TAIL_BYTES) as usize + 1);
            file.take(TAIL_BYTES).read_to_end(&mut bytes).map(|_| bytes)
        });
        Self(bytes.unwrap_or_default())
    }

    /// The lines that hold one of `hints`, the last first. No other line is decoded.
    pub fn lines(&self, hints: &[&str]) -> impl Iterator<Item = Line<'_>> {
        let mut end = self.0.len();
        // The first line is whole only if the tail is the whole file.
        let first = (end < TAIL_BYTES as usize).then_some(0);
        let starts = memchr::memrchr_iter(b'\n', &self.0).map(|newline| newline + 1).chain(first);
        let lines = starts.map(move |start| &self.0[start..std::mem::replace(&mut end, start)]);
        lines.filter(|line| hints.iter().any(|hint| jsonl::holds(line, hint))).map(Line::new)
    }
}

/// One record. If it is cut off or broken, each of its fields reads as empty.
pub struct Line<'a>(Cow<'a, str>);

impl<'a> Line<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(encoding_rs::UTF_8.decode_with_bom_removal(bytes).0)
    }

    /// The value at a path of keys, such as `/payload/type`.
    pub fn at(&self, pointer: &str) -> Json<'_> {
        Json::of(&self.0).at(pointer)
    }

    pub fn text(&self, pointer: &str) -> Cow<'_, str> {
        self.at(pointer).text()
    }

    /// The time in its `timestamp`.
    pub fn ms(&self) -> Option<i64> {
        clock::parse_iso(&self.text("/timestamp"))
    }

    pub fn report(&self, state: Reported) -> Option<Report> {
        Some(Report { state, ms: self.ms()? })
    }
}

pub fn first_line(path: &Path) -> Vec<u8> {
    let mut line = Vec::new();
    // A file that cannot be read has an empty one.
    files::open(path).and_then(|(file, _)| BufReader::new(file.take(TAIL_BYTES)).read_until(b'\n', &mut line)).ok();
    line
}

/// Visits the dated records that hold one of `hints`, the last first, each with its time. It reads no more than it must.
pub fn records_backwards(path: &Path, hints: &[&str], mut visit: impl FnMut(&Object, i64) -> ControlFlow<()>) {
    let mut in_line = |line: &[u8]| {
        let flow = jsonl::with_record(line, |record| Some(visit(record, clock::parse_iso(&record.text("timestamp"))?)));
        flow.flatten().unwrap_or(ControlFlow::Continue(()))
    };
    let in_block = |block: &[u8]| {
        let mut lines =
            jsonl::lines::split(block).rev().filter(|line| hints.iter().any(|hint| jsonl::holds(line, hint)));
        lines.try_for_each(&mut in_line)
    };
    // A file that cannot be read has no records.
    JsonlFile::open(path).and_then(|file| file.backwards(REACH_BYTES, in_block)).ok();
}
