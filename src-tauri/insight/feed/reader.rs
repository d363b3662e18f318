//! A session's transcript and its subagents', as one list.

use std::collections::HashSet;
use std::path::PathBuf;

use dotbar_engine::agents::feed::Feed;
use dotbar_engine::{Doing, Result, refusal, text};

use super::thread::{Entry, Thread};
use super::{Call, CallDetail, CallKind, CallResult, ROWS, Transcript, format_of};

/// Only the newest subagents' files are read.
const SUBAGENTS: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Wanted {
    /// The feed has exactly the newest so many, however far back. `None` gives about [`ROWS`], with their parents.
    pub count: Option<usize>,
    /// An empty list stands for all kinds.
    pub kinds: Vec<CallKind>,
}

pub struct Reader {
    transcript: Transcript,
    wanted: Wanted,
    main: Thread,
    rows: Vec<Call>,
}

impl Wanted {
    pub(super) fn has(&self, kind: CallKind) -> bool {
        self.kinds.is_empty() || self.kinds.contains(&kind)
    }

    pub(super) fn kept(&self) -> usize {
        self.count.unwrap_or(0).max(ROWS)
    }
}

/// Finds and reads subagents' files.
struct SubagentReader<'a> {
    format: &'static dyn Feed,
    wanted: &'a Wanted,
    /// A file shows under one call only, which also ends any loop.
    taken: HashSet<PathBuf>,
    room: usize,
}

impl SubagentReader<'_> {
    fn note_taken(&mut self, thread: &Thread) {
        self.taken.insert(thread.path.clone());
        thread.entries.iter().flat_map(|entry| &entry.subagents).for_each(|subagent| self.note_taken(subagent));
    }

    fn advance_below(&mut self, thread: &mut Thread) {
        for entry in &mut thread.entries {
            let is_pending = entry.call.result == CallResult::Pending;
            let Some(spawn) = &entry.spawn else { continue };
            // A named file may appear at any time; one that nothing names is looked for until just after the call has ended.
            let was_searched = std::mem::replace(&mut entry.was_searched, !is_pending);
            if entry.subagents.len() < spawn.names.len() || (entry.subagents.is_empty() && !was_searched) {
                let found = self.format.subagents(&thread.path, spawn, &self.taken).into_iter();
                entry.subagents.extend(found.filter(|path| self.taken.insert(path.clone())).map(Thread::new));
            }
        }
        for subagent in thread.entries.iter_mut().rev().flat_map(|entry| &mut entry.subagents) {
            if self.room == 0 {
                *subagent = Thread::new(std::mem::take(&mut subagent.path));
                continue;
            }
            self.room -= 1;
            // A subagent's file that cannot be read costs only its own rows.
            subagent.advance(self.format, self.wanted).ok();
            self.advance_below(subagent);
        }
    }
}

/// Visits the calls in display order.
fn walk<'a>(thread: &'a Thread, above: Option<(&Thread, &Call)>, visit: &mut impl FnMut(&Call, &'a Thread, &'a Entry)) {
    let prefix = text::hash(thread.path.file_name().unwrap_or_default().as_encoded_bytes().iter().copied());
    // A forked subagent's file starts with a copy of its parent's.
    let inherited: HashSet<_> =
        above.iter().flat_map(|(parent, _)| &parent.entries).map(|entry| (&entry.key, &entry.call.summary)).collect();
    let mut by_parent = thread.by_parent();
    // The next entry to visit is on top, with the call above it.
    let top_level = by_parent.remove(&None).unwrap_or_default().into_iter().rev();
    let mut stack: Vec<_> = top_level.map(|entry| (entry, above.map(|(_, call)| call.clone()))).collect();
    while let Some(((number, entry), parent)) = stack.pop() {
        if inherited.contains(&(&entry.key, &entry.call.summary)) {
            continue;
        }
        let mut call = Call { depth: 0, ..entry.call.clone() };
        if above.is_some() {
            call.id = format!("{prefix:08x}.{}", call.id);
        }
        if let Some(parent) = parent {
            if (parent.result, call.result) == (CallResult::Failed, CallResult::Pending) {
                call.result = CallResult::Failed;
            }
            (call.parent, call.depth) = (Some(parent.id), parent.depth.saturating_add(1));
        }
        visit(&call, thread, entry);
        entry.subagents.iter().for_each(|subagent| walk(subagent, Some((thread, &call)), visit));
        let below = by_parent.remove(&Some(number)).unwrap_or_default();
        stack.extend(below.into_iter().rev().map(|entry| (entry, Some(call.clone()))));
    }
}

impl Reader {
    /// Reads nothing until [`advance`](Self::advance).
    pub fn open(transcript: Transcript) -> Self {
        Self::open_for(transcript, Wanted::default())
    }

    pub fn open_for(transcript: Transcript, wanted: Wanted) -> Self {
        Self { main: Thread::new(transcript.path.clone()), transcript, wanted, rows: Vec::new() }
    }

    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    /// Reads what was appended, and says whether the rows changed. After an error they are as they were.
    pub fn advance(&mut self) -> Result<bool> {
        let format = format_of(self.transcript.agent)?;
        self.main.advance(format, &self.wanted).doing("read", &self.transcript.path)?;
        let mut subagents = SubagentReader { format, wanted: &self.wanted, taken: HashSet::new(), room: SUBAGENTS };
        subagents.note_taken(&self.main);
        subagents.advance_below(&mut self.main);
        let mut rows = Vec::with_capacity(self.rows.len());
        walk(&self.main, None, &mut |call, _, _| rows.extend(self.wanted.has(call.kind).then(|| call.clone())));
        let has_changed = rows != self.rows;
        self.rows = rows;
        Ok(has_changed)
    }

    /// All the calls that are in memory: at least [`calls`](Self::calls), and every one that the last read brought.
    pub fn held(&self) -> &[Call] {
        &self.rows
    }

    /// The newest calls, oldest first, with each subagent's calls right after their parent.
    pub fn calls(&self) -> Vec<Call> {
        let mut by_age: Vec<_> = (0..self.rows.len()).collect();
        by_age.sort_by_key(|&index| &self.rows[index].time);
        let newest: HashSet<_> = by_age.into_iter().rev().take(self.wanted.count.unwrap_or(ROWS)).collect();
        let (mut calls, mut parents) = (Vec::new(), HashSet::new());
        for (index, call) in self.rows.iter().enumerate().rev() {
            if newest.contains(&index) || parents.contains(&call.id) {
                parents.extend(call.parent.as_ref().filter(|_| self.wanted.count.is_none()));
                calls.push(call.clone());
            }
        }
        calls.reverse();
        calls
    }

    pub fn detail(&self, id: &str) -> Result<CallDetail> {
        let mut found = None;
        walk(&self.main, None, &mut |call, thread, entry| found = found.or((call.id == id).then_some((thread, entry))));
        let gone = || refusal!("that call is no longer among the session's newest");
        let (thread, entry) = found.ok_or_else(gone)?;
        thread.detail(format_of(self.transcript.agent)?, entry).doing("read", &thread.path)?.ok_or_else(gone)
    }
}
