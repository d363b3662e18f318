//! The calls in one file. Only a row and the places of its lines are kept; the rest is read again when asked for.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;

use dotbar_engine::agents::feed::{Feed, FeedStep, Spawn};
use dotbar_engine::agents::is_session_id;
use dotbar_engine::files::MIB;
use dotbar_engine::jsonl::{Bookmark, Content, FileVersion, Object, lines, stop_if, with_record};
use dotbar_engine::text;
use jiff::Timestamp;

use super::diff::Diff;
use super::tools::Tool;
use super::{Call, CallDetail, CallKind, CallResult, Wanted, clean};

/// Opening settles for fewer rows once this much of calls and results would have to be parsed.
const OPENING_BYTES: u64 = 48 * MIB;
/// How many calls one read may bring beyond those that are kept, before the oldest go unseen.
const BURST: usize = 10_000;
const ID_CHARS: usize = 128;
/// How many subagents one call may name.
const SUBAGENT_NAMES: usize = 256;
/// How deep the subagents within one file may nest.
const NESTING: u8 = 16;
const NO_RESULT: &str = "The turn ended before this call returned.";

pub struct Entry {
    pub call: Call,
    /// The agent's id, which some models use more than once.
    pub key: String,
    began: Range<u64>,
    output: Option<Range<u64>>,
    /// Whether the transcript gave the result, as opposed to the turn's end implying it.
    is_answered: bool,
    /// A call that starts subagents has this.
    pub spawn: Option<Spawn>,
    /// Its subagents' files have been looked for since it ended.
    pub was_searched: bool,
    /// The number of the entry that started the subagent which made this call, if both are in this file.
    parent: Option<usize>,
    pub subagents: Vec<Thread>,
}

struct LastRead {
    /// The version that the format gave before the read.
    version: FileVersion,
    /// The entries' places are in this, which for a database is a copy of that moment.
    file: Content,
    bookmark: Bookmark,
}

#[derive(Default)]
pub struct Thread {
    pub path: PathBuf,
    pub entries: VecDeque<Entry>,
    /// How many entries have left the front. An entry's number counts them, so it never changes.
    forgotten: usize,
    /// The number of the newest entry with each key.
    numbers: HashMap<String, usize>,
    /// The number of the first entry since a turn last ended.
    turn_start: usize,
    /// The last time that a record gave, for one that gives none.
    dated: Option<Timestamp>,
    last_read: Option<LastRead>,
    /// A last line with no newline is passed twice, and must count once.
    applied_to: u64,
}

/// The lines of a block that the format cares for, with their places in the file.
fn marked<'a>(format: &dyn Feed, offset: u64, block: &'a [u8]) -> impl Iterator<Item = (Range<u64>, &'a [u8])> {
    lines::matching(block, format.marker()).map(move |line| {
        let start = offset + (line.as_ptr().addr() - block.as_ptr().addr()) as u64;
        (start..start + line.len() as u64, line)
    })
}

/// Where to read from to have enough of the newest calls.
fn opening(format: &dyn Feed, file: &Content, size: u64, wanted: &Wanted) -> io::Result<u64> {
    let (mut start, mut found, mut bytes) = (size, 0, 0);
    lines::backwards(file, 0..size, |offset, block| {
        // The last line may be unfinished, and too short yet to be known as a call.
        start = if start == size { offset } else { start };
        for (place, line) in marked(format, offset, block) {
            bytes += line.len() as u64;
            let note_calls = |record: &Object| {
                for step in format.steps(record) {
                    let (FeedStep::Began { name, .. } | FeedStep::Mentioned { name, .. }) = &step else { continue };
                    let kind = Tool::new(name, "").kind;
                    found += usize::from(wanted.has(kind) && matches!(step, FeedStep::Began { .. }));
                    if wanted.has(kind) || kind == CallKind::Agent {
                        start = start.min(place.start);
                    }
                }
            };
            if format.may_begin(line) {
                with_record(line, note_calls);
            }
        }
        stop_if(found >= wanted.kept() || (bytes > OPENING_BYTES && found >= wanted.count.unwrap_or(1)))
    })?;
    Ok(start)
}

impl Thread {
    pub fn new(path: PathBuf) -> Self {
        Self { path, ..Self::default() }
    }

    /// Reads what was appended. A file that is new or was rewritten is read from far enough back to fill the feed.
    pub fn advance(&mut self, format: &dyn Feed, wanted: &Wanted) -> io::Result<()> {
        let told_version = format.version(&self.path)?;
        if let Some(LastRead { version, file, bookmark }) = &self.last_read
            && *version == told_version
            && bookmark.still_holds(file, bookmark.version)
        {
            return Ok(());
        }
        let transcript = format.open(&self.path)?;
        let (version, file) = (transcript.version(), transcript.file);
        let mut bookmark = Bookmark::new(&file, version)?;
        // Should this read fail part-way, the next one starts afresh.
        let earlier = self.last_read.take().map(|last| last.bookmark).filter(|last| last.still_holds(&file, version));
        let mut start = earlier.map_or(0, |earlier| earlier.offset);
        if earlier.is_none() {
            *self = Self::new(std::mem::take(&mut self.path));
            start = opening(format, &file, version.size, wanted)?;
        }
        self.forget_oldest(wanted);
        let modified = Timestamp::from_second(version.modified_ms / 1000).unwrap_or_default();
        bookmark.offset = lines::forwards(&file, start..version.size, |offset, block| {
            for (place, line) in marked(format, offset, block) {
                if place.start >= self.applied_to {
                    with_record(line, |record| {
                        self.dated = record.text("timestamp").parse().ok().or(self.dated);
                        let time = self.dated.unwrap_or(modified);
                        format.steps(record).into_iter().for_each(|step| self.apply(step, &place, time, wanted));
                        self.applied_to = place.end;
                    });
                }
            }
            ControlFlow::Continue(())
        })?;
        self.last_read = Some(LastRead { version: told_version, file, bookmark });
        Ok(())
    }

    /// This is done before a read and not after, so that a follower sees each call.
    fn forget_oldest(&mut self, wanted: &Wanted) {
        let newest_first = self.entries.iter().enumerate().rev().filter(|(_, entry)| wanted.has(entry.call.kind));
        let oldest_kept = newest_first.map(|(index, _)| index).nth(wanted.kept() - 1);
        self.forget(oldest_kept.unwrap_or(0));
    }

    fn forget(&mut self, count: usize) {
        for entry in self.entries.drain(..count) {
            if self.numbers.get(&entry.key) == Some(&self.forgotten) {
                self.numbers.remove(&entry.key);
            }
            self.forgotten += 1;
        }
    }

    /// Each entry with its number, grouped by the number of its parent. Those with no parent here are under `None`.
    pub fn by_parent(&self) -> HashMap<Option<usize>, Vec<(usize, &Entry)>> {
        let mut groups: HashMap<_, Vec<_>> = HashMap::new();
        for (number, entry) in (self.forgotten..).zip(&self.entries) {
            groups.entry(entry.parent.filter(|&parent| parent >= self.forgotten)).or_default().push((number, entry));
        }
        groups
    }

    fn recent(&mut self, key: &str) -> Option<&mut Entry> {
        self.entries.get_mut(self.numbers.get(key)? - self.forgotten)
    }

    fn apply(&mut self, step: FeedStep, place: &Range<u64>, time: Timestamp, wanted: &Wanted) {
        match step {
            FeedStep::Mentioned { id, .. } if self.numbers.contains_key(&*id) => {}
            FeedStep::Began { id, name, input } | FeedStep::Mentioned { id, name, input } => {
                self.begin(&id, &Tool::new(&name, &input), place, time, wanted);
            }
            FeedStep::Ended { id, is_failure, output, patch } => {
                let Some(entry) = self.recent(&id) else { return };
                // An agent may tell of a call's end twice, and only one of the two may know that it failed.
                let has_failed = is_failure || (entry.is_answered && entry.call.result == CallResult::Failed);
                entry.call.result = if has_failed { CallResult::Failed } else { CallResult::Ok };
                entry.is_answered = true;
                if !["", "null", "\"\""].contains(&output.raw()) {
                    entry.output = Some(place.clone());
                }
                let diff = Diff::of_patch(&patch);
                if !diff.is_empty() {
                    (entry.call.added, entry.call.removed) = (diff.added, diff.removed);
                }
            }
            FeedStep::Spawned { id, name } => {
                if let Some(spawn) = self.recent(&id).and_then(|entry| entry.spawn.as_mut())
                    && is_session_id(&name)
                    && spawn.names.len() < SUBAGENT_NAMES
                    && !spawn.names.iter().any(|known| *known == name)
                {
                    spawn.names.push(name.into());
                }
            }
            FeedStep::Nested { id, parent } => {
                // A parent must be the older entry, which rules out a loop.
                let number = self.numbers.get(&*parent).copied().filter(|number| Some(number) < self.numbers.get(&*id));
                let depth = self.recent(&parent).map(|parent| parent.call.depth + 1).filter(|&depth| depth <= NESTING);
                if let (Some(entry), Some(depth), Some(_)) = (self.recent(&id), depth, number) {
                    (entry.parent, entry.call.depth) = (number, depth);
                }
            }
            FeedStep::TurnEnded => {
                let turn = self.entries.range_mut(self.turn_start.saturating_sub(self.forgotten)..);
                let pending = turn.filter(|entry| entry.call.result == CallResult::Pending);
                pending.for_each(|entry| entry.call.result = CallResult::Failed);
                self.turn_start = self.forgotten + self.entries.len();
            }
        }
    }

    fn begin(&mut self, key: &str, tool: &Tool, place: &Range<u64>, time: Timestamp, wanted: &Wanted) {
        let (is_agent, written) = (tool.kind == CallKind::Agent, format!("{time:.3}"));
        if !is_agent && !wanted.has(tool.kind) {
            return;
        }
        let (mut id, summary) = (text::printable(text::first_chars(key, ID_CHARS)), tool.summary());
        match self.recent(key) {
            // An agent may write some records again when it compacts or resumes.
            Some(same) if same.call.time == written && same.call.summary == summary => return,
            None if !id.is_empty() => {}
            _ => id = format!("{id}@{:x}", text::hash(written.bytes().chain(summary.bytes()))),
        }
        let diff = tool.diff();
        let (added, removed, result) = (diff.added, diff.removed, CallResult::Pending);
        if self.entries.len() >= wanted.kept().saturating_add(BURST) {
            self.forget(1);
        }
        let spawn = || Spawn { call: key.to_owned(), time, prompt_hash: tool.prompt_hash(), names: Vec::new() };
        self.numbers.insert(key.to_owned(), self.forgotten + self.entries.len());
        self.entries.push_back(Entry {
            call: Call { id, time: written, kind: tool.kind, summary, result, parent: None, depth: 0, added, removed },
            key: key.to_owned(),
            began: place.clone(),
            output: None,
            is_answered: false,
            spawn: is_agent.then(spawn),
            was_searched: false,
            parent: None,
            subagents: Vec::new(),
        });
    }

    /// Gives `None` if the file no longer has the call where it was.
    pub fn detail(&self, format: &dyn Feed, entry: &Entry) -> io::Result<Option<CallDetail>> {
        let Some(LastRead { file, .. }) = &self.last_read else { return Ok(None) };
        let each_step = |place: &Range<u64>, see: &mut dyn FnMut(FeedStep)| {
            let read = lines::whole(file, place.clone(), |line| {
                with_record(line, |record| format.steps(record).into_iter().for_each(&mut *see));
                ControlFlow::Continue(())
            });
            read.map(drop)
        };
        let is_abandoned = entry.call.result == CallResult::Failed && !entry.is_answered;
        let (mut said, mut applied) = (if is_abandoned { NO_RESULT.to_owned() } else { String::new() }, None);
        if let Some(place) = &entry.output {
            each_step(place, &mut |step| match step {
                FeedStep::Ended { id, output, patch, .. } if id == entry.key => {
                    said = clean::block(&format.output(output));
                    applied = Some(Diff::of_patch(&patch)).filter(|diff| !diff.is_empty());
                }
                _ => {}
            })?;
        }
        let mut detail = None;
        each_step(&entry.began, &mut |step| match step {
            FeedStep::Began { id, name, input } | FeedStep::Mentioned { id, name, input } if id == entry.key => {
                let tool = Tool::new(&name, &input);
                let diff = applied.take().unwrap_or_else(|| tool.diff());
                detail =
                    Some(CallDetail { input: tool.input(!diff.is_empty()), output: said.clone(), diff: diff.shown() });
            }
            _ => {}
        })?;
        Ok(detail)
    }
}
