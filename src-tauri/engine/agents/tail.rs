//! The end of a transcript, which may be of any size and still being written.

use std::io::Read;
use std::io::{Seek, SeekFrom};
use std::path::Path;

use super::Payload;
use crate::status::{Report, Reported};
use crate::{clock, files};

const TAIL_BYTES: u64 = 128 * 1024;

fn read(path: &Path, from_end: bool) -> String {
    let bytes = files::open(path).and_then(|(mut file, size)| {
        file.seek(SeekFrom::Start(if from_end { size.saturating_sub(TAIL_BYTES) } else { 0 }))?;
        let mut bytes = Vec::with_capacity(size.min(TAIL_BYTES) as usize + 1);
        file.take(TAIL_BYTES).read_to_end(&mut bytes).map(|_| bytes)
    });
    String::from_utf8(bytes.unwrap_or_default())
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

pub struct Tail(String);

impl Tail {
    pub fn of(path: &Path) -> Self {
        Self(read(path, true))
    }

    /// The whole lines that hold one of `hints`, the last first. No other line is parsed.
    pub fn lines(&self, hints: &[&str]) -> impl Iterator<Item = Payload> {
        let hinted = self.0.lines().rev().filter(|line| hints.iter().any(|hint| line.contains(hint)));
        hinted.filter_map(|line| serde_json::from_str(line).ok().map(Payload))
    }
}

pub fn first_line(path: &Path) -> Payload {
    Payload::parse(read(path, false).lines().next().unwrap_or_default().as_bytes()).0
}

/// Dated by the line's own `timestamp`.
pub fn report(line: &Payload, state: Reported) -> Option<Report> {
    Some(Report { state, ms: clock::parse_iso(line.text("/timestamp"))? })
}
