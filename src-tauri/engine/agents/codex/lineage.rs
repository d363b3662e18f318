//! A rewind or a fork starts a new rollout, whose first line says at which byte of which other rollout it takes over.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::link::made_ms;
use crate::files;
use crate::jsonl::{JsonlFile, Prefix, lines, with_record};

pub const SESSIONS: &str = "sessions";
pub const ARCHIVE: &str = "archived_sessions";

/// The name of a rollout's file without its ending. That is `rollout-TIME-THREAD`, and after a rewind it goes on with
/// `_` and an id of the rollout's own.
pub fn stem(file_name: &str) -> Option<&str> {
    file_name.strip_suffix(".zst").unwrap_or(file_name).strip_suffix(".jsonl")
}

/// Finds a rollout among the same user's as `near`. It is filed under the day on which it began, in a zone that we do
/// not know, unless it is archived.
pub fn find(near: &Path, id: &str) -> Option<PathBuf> {
    let beside = files::folder_of(near);
    let home = beside.ancestors().nth(if beside.ends_with(ARCHIVE) { 1 } else { 4 }).unwrap_or(beside);
    let days = [0, -14, 14].into_iter().filter_map(|hours| {
        let day = Timestamp::from_millisecond(made_ms(id)?)
            .ok()?
            .checked_add(SignedDuration::from_hours(hours))
            .ok()?
            .strftime("%Y/%m/%d");
        Some(home.join(SESSIONS).join(day.to_string()))
    });
    let folders = days.chain([beside.to_owned(), home.join(ARCHIVE)]);
    let is_it = |name: &str| stem(name).and_then(|stem| stem.strip_suffix(id)).is_some_and(|s| s.ends_with(['-', '_']));
    let mut rollouts = folders.flat_map(fs::read_dir).flatten().flatten();
    rollouts.find(|file| is_it(&file.file_name().to_string_lossy())).map(|file| file.path())
}

struct Header {
    length: u64,
    /// The rollout that this one takes over from, and how many of its bytes count.
    base: Option<(String, u64)>,
}

fn header(rollout: &JsonlFile) -> io::Result<Header> {
    let mut header = Header { length: 0, base: None };
    rollout.forwards(0..lines::LINE_LIMIT, |block| {
        let line = block.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let base = with_record(line, |record| {
            // What a subagent inherits is its parent's doing.
            let meta = Some(record.object("payload")).filter(|meta| !meta.object("source").has("subagent"))?;
            let base = meta.object("history_base");
            Some((base.text("thread_id").into_owned(), base.get("end_byte_offset").raw().parse().ok()?))
        });
        header = Header { length: line.len() as u64 + 1, base: base.flatten() };
        ControlFlow::Break(())
    })?;
    Ok(header)
}

/// Opens a rollout with all that it inherits, as far back as the files are there.
pub fn open(path: &Path) -> io::Result<JsonlFile<'_>> {
    let mut whole = JsonlFile::open(path)?;
    let (own, own_size) = (header(&whole)?, whole.size);
    let (mut next, mut seen) = (own.base, HashSet::from([path.to_owned()]));
    while let Some((id, end)) = next.take()
        && let Some(found) = find(path, &id).filter(|found| seen.insert(found.clone()))
        && let Ok(base) = JsonlFile::open(&found)
    {
        next = header(&base)?.base;
        let length = end.min(base.size);
        whole.prepend(Prefix { path: found, length });
    }
    if whole.size > own_size {
        // The first line says whose session this is.
        whole.prepend(Prefix { path: path.to_owned(), length: own.length });
    }
    Ok(whole)
}
