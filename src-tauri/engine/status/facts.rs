//! Everything known about one session.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::declared::Declarations;
use super::handling::HeldReminder;
use super::screen::Screen;
use super::stamp::advance;
use super::usage::Gauges;
use super::{
    About, Color, Continuation, Declared, Event, EventKind, Given, Hooks, Latest, Naming, Parking, Remote, Report,
    Reported, Stamp, Start, Trace,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub declarations: Declarations,
    /// Backfill has given the tab a plain green for as long as nothing else is known.
    pub floor: bool,
    pub hooks: Hooks,
    pub(super) report: Option<Report>,
    /// When the agent's file last said that work began.
    pub(super) busy_ms: Option<i64>,
    /// When the agent's file last said that nothing ran.
    pub(super) rested_ms: Option<i64>,
    /// When the process table showed an approved command running.
    pub approved_ms: Option<i64>,
    /// When each dialog was seen to be approved, under that dialog's stamp.
    pub(super) approvals: Vec<Latest<i64>>,
    /// What the user did in the Inbox.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<Latest<Given>>,
    /// What each thread's own file has told, by the thread's id.
    pub(super) traces: BTreeMap<String, Trace>,
    /// How many of its teammates are at work, if it has any that run in terminals of their own.
    pub teammates_at_work: Option<usize>,
    pub(super) screen: Screen,
    pub(super) gauges: Gauges,
    pub(super) visited_at: Option<Stamp>,
    pub(super) session: Option<Latest<About>>,
    /// The session's first folder names it: an agent's `cd` should not rename its tab.
    folder: Option<FirstValue>,
    /// What the process and its files say, for whatever hooks have not said.
    pub found: About,
    pub branch: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worktree: Option<LinkedTree>,
    /// The name that the user gave it.
    pub renamed: String,
    pub snooze: Option<Snooze>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parking: Option<Parking>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reminder: Option<HeldReminder>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub continuation: Option<Continuation>,
    #[serde(flatten)]
    pub naming: Naming,
    /// The ticket that was given with `status ticket` or in a label. An empty id unbinds.
    pub bound_ticket: Option<Latest<Ticket>>,
    prompted_ticket: Option<FirstValue>,
    /// The ticket that the agent's arguments or the branch name.
    pub found_ticket: Option<Ticket>,
    pub started_ms: i64,
    /// When the record was begun. A later time for the same process shows that an earlier record was lost.
    pub begun_ns: u64,
    #[serde(flatten)]
    pub start: Start,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote: Option<Remote>,
}

/// A worktree that git has added to a repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinkedTree {
    pub root: String,
    /// The repository's own folder.
    pub repository: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    pub id: String,
    pub source: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snooze {
    pub until_ms: i64,
    /// What the session waited for. Another cause ends the snooze.
    pub cause: u32,
}

impl Ticket {
    pub fn new(id: &str, source: &str) -> Self {
        Self { id: id.to_owned(), source: source.to_owned() }
    }
}

/// The first value that the newest session gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct FirstValue {
    pub session_id: String,
    pub at: Stamp,
    pub value: String,
}

impl FirstValue {
    pub fn offer(slot: &mut Option<Self>, session_id: &str, at: Stamp, value: &str) {
        // Within one session the earlier value wins. Between two sessions the later one does.
        let beats = |held: &Self| if held.session_id == session_id { at < held.at } else { at >= held.at };
        if !value.is_empty() && slot.as_ref().is_none_or(beats) {
            *slot = Some(Self { session_id: session_id.to_owned(), at, value: value.to_owned() });
        }
    }
}

impl Facts {
    pub fn apply_event(&mut self, event: &Event, at: Stamp) {
        // It may come late, and names its session only to say whose figures these are.
        if event.kind == Some(EventKind::Measured) {
            return self.gauges.apply_event(event, at);
        }
        let event = &*self.sort_by_session(event, at);
        self.gauges.apply_event(event, at);
        advance(&mut self.hooks.heard_at, at);
        if let Some(kind) = &event.kind {
            self.hooks.apply_event(&event.thread, kind, at);
        }
        // At a subagent's end, the path is its parent's.
        if event.kind.as_ref().is_some_and(|kind| *kind != EventKind::Closed) {
            self.hooks.note_transcript(&event.thread, &event.about.transcript, at);
        }
        if event.thread.is_empty() && event.about != About::default() {
            FirstValue::offer(&mut self.folder, &event.about.session_id, at, &event.about.cwd);
            Latest::offer(&mut self.session, at, event.about.clone());
        }
        self.naming.apply_event(event, at);
    }

    /// Makes this tab show a session that runs in another process.
    pub fn take_session(&mut self, other: &Self) {
        if self.session_id() != other.session_id() {
            (self.report, self.busy_ms, self.rested_ms, self.approved_ms) = (None, None, None, None);
            self.approvals.clear();
            self.traces.clear();
            self.found.title.clear();
        }
        self.hooks = other.hooks.clone();
        self.gauges.clone_from(&other.gauges);
        self.session.clone_from(&other.session);
        self.folder.clone_from(&other.folder);
        self.prompted_ticket.clone_from(&other.prompted_ticket);
        self.naming.take_session(&other.naming);
    }

    /// Forgets the last agent, since a new one behind the same `wrap` shares its record.
    pub fn start_over(&mut self) {
        let Self { floor, naming, started_ms, begun_ns, remote, .. } = std::mem::take(self);
        *self = Self { floor, naming: naming.start_over(), started_ms, begun_ns, remote, ..Self::default() };
    }

    /// Adds what a lost record held to the one that was begun in its place. What was said since stands.
    pub fn recall(&mut self, lost: &Self) {
        self.begun_ns = lost.begun_ns;
        self.declarations.merge(&lost.declarations);
        if let Some(bound) = lost.bound_ticket.clone() {
            Latest::offer(&mut self.bound_ticket, bound.at, bound.value);
        }
        if self.renamed.is_empty() {
            self.renamed.clone_from(&lost.renamed);
        }
        self.naming.recall(&lost.naming);
        self.snooze = self.snooze.or(lost.snooze);
        self.parking = self.parking.or(lost.parking);
        self.reminder = self.reminder.take().or_else(|| lost.reminder.clone());
        self.continuation = self.continuation.take().or_else(|| lost.continuation.clone());
        self.visited_at = self.visited_at.max(lost.visited_at);
        self.remote = self.remote.take().or_else(|| lost.remote.clone());
        if self.hooks.heard_at.is_none() {
            self.hooks = lost.hooks.clone();
            self.session.clone_from(&lost.session);
        }
        // A prompt ends a parking, so forgetting the lost record's prompt would park the session again.
        self.hooks.prompt_at = self.hooks.prompt_at.max(lost.hooks.prompt_at);
        for (slot, first) in [(&mut self.folder, &lost.folder), (&mut self.prompted_ticket, &lost.prompted_ticket)] {
            first.iter().for_each(|first| FirstValue::offer(slot, &first.session_id, first.at, &first.value));
        }
    }

    /// Whether the tab has nothing left to show.
    pub fn is_closed(&self) -> bool {
        self.remote.as_ref().is_some_and(|remote| remote.has_ended) || (self.has_quit() && self.far().next().is_none())
    }

    /// Whether the agent has said that it is exiting, and nothing was declared since.
    pub(super) fn has_quit(&self) -> bool {
        self.hooks.closed()
            && self.declarations.current().is_none_or(|declared| Some(declared.variant_at) < self.hooks.heard_at)
    }

    /// Takes what the agent's file says now.
    pub fn apply_report(&mut self, report: Report) {
        match report.state {
            Reported::Busy => self.busy_ms = Some(report.ms),
            Reported::Idle | Reported::Shell => self.rested_ms = Some(report.ms),
            _ => {}
        }
        self.report = Some(report);
    }

    /// What a file once told stays true after it has left the file's tail.
    pub fn apply_trace(&mut self, thread: String, mut trace: Trace) {
        let known = self.traces.entry(thread).or_default();
        known.times().into_iter().zip(trace.times()).for_each(|(known, told)| *known = (*known).max(*told));
        self.traces.retain(|id, _| id.is_empty() || self.hooks.subagents.contains_key(id));
    }

    pub fn report(&self) -> Option<&Report> {
        self.report.as_ref()
    }

    pub fn visit(&mut self, at: Stamp) {
        advance(&mut self.visited_at, at);
    }

    pub(super) fn visited_since(&self, ms: i64) -> bool {
        self.visited_at.is_some_and(|at| at.ms >= ms)
    }

    /// What is declared and still holds. Parking and clearing last until the user's next prompt.
    pub fn declared(&self) -> Option<Declared> {
        let lapsed = |declared: &Declared| {
            matches!(declared.color, Color::Pink | Color::None) && self.hooks.prompt_at > Some(declared.at)
        };
        self.declarations.current().filter(|declared| !lapsed(declared))
    }

    pub fn mention_ticket(&mut self, session_id: &str, id: &str, at: Stamp) {
        FirstValue::offer(&mut self.prompted_ticket, session_id, at, id);
    }

    pub fn ticket(&self) -> Ticket {
        let prompted = self.prompted_ticket.as_ref().filter(|first| first.session_id == self.session_id());
        (self.bound_ticket.as_ref().map(|bound| bound.value.clone()))
            .or_else(|| prompted.map(|first| Ticket::new(&first.value, "prompt")))
            .or_else(|| self.found_ticket.clone())
            .unwrap_or_else(|| Ticket::new("", "unbound"))
    }

    /// What hooks said comes first, since some agents leave an old session id in their file.
    pub(super) fn about(&self, field: fn(&About) -> &String) -> &str {
        self.session
            .as_ref()
            .map(|said| field(&said.value))
            .filter(|value| !value.is_empty())
            .unwrap_or(field(&self.found))
    }

    pub fn session_id(&self) -> &str {
        self.about(|about| &about.session_id)
    }

    pub fn cwd(&self) -> &str {
        self.about(|about| &about.cwd)
    }

    pub fn transcript(&self) -> &str {
        self.about(|about| &about.transcript)
    }

    /// Where the session began, whatever it has changed to since.
    pub fn first_folder(&self) -> &str {
        self.folder.as_ref().map_or(self.cwd(), |first| &first.value)
    }
}
