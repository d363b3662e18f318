//! What hooks have said, for the main agent and for each subagent.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::dialogs::QUICKEST_ANSWER_MS;
use super::stamp::advance;
use super::{CallId, Caller, Dialog, Ending, EventKind, Fingerprint, Latest, Queue, Stamp, Tasks};

/// Tool calls remembered for a thread. More than this many do not run side by side.
pub(super) const CALLS_KEPT: usize = 12;
const SUBAGENTS_KEPT: usize = 32;
/// Where dialogs do not queue, calls of one batch start about together, and a later one shows that the dialog is over.
const BATCH_SPREAD_NS: u64 = 2_000_000_000;
/// A subagent that still runs calls a tool sooner than this.
const LONGEST_SILENCE_NS: u64 = 30 * 60 * 1_000_000_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hooks {
    pub(super) main: Thread,
    pub(super) subagents: BTreeMap<String, Thread>,
    pub(super) tasks: Option<Latest<Tasks>>,
    /// The last prompt of any kind.
    pub(super) turn_at: Option<Stamp>,
    /// The last prompt that the user typed.
    pub(super) prompt_at: Option<Stamp>,
    pub(super) asked_at: Option<Stamp>,
    pub(super) interrupted_at: Option<Stamp>,
    opened_at: Option<Stamp>,
    pub heard_at: Option<Stamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Thread {
    pub step: Option<Latest<TurnStep>>,
    /// The oldest comes first, and closed ones are kept too.
    pub dialogs: Vec<Latest<Dialog>>,
    /// Only a subagent's file is noted here.
    pub transcript: Option<Latest<String>>,
    /// Calls and dialogs from before this are over.
    pub settled_at: Option<Stamp>,
    pub worked_at: Option<Stamp>,
    /// It is a session of its own, which the user has left, so a new session does not end it.
    pub is_session: bool,
    began_at: Option<Stamp>,
    ending: Option<Latest<TurnStep>>,
    starts: Vec<Latest<CallStart>>,
    ends: Vec<Latest<CallId>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TurnStep {
    Opened,
    Working(String),
    Finished(String),
    Interrupted,
    Failed(String),
    Settled(String),
    Closed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct CallStart {
    call: CallId,
    command: Option<Fingerprint>,
}

impl Hooks {
    pub(super) fn apply_event(&mut self, thread: &str, kind: &EventKind, at: Stamp) {
        if matches!(kind, EventKind::Asked(_)) {
            advance(&mut self.asked_at, at);
        }
        if !thread.is_empty() {
            self.subagents.entry(thread.to_owned()).or_default().apply_event(kind, at, false);
            return self.forget_oldest_subagent();
        }
        self.main.apply_event(kind, at, true);
        match kind {
            EventKind::Prompted { by_user, .. } => {
                advance(&mut self.turn_at, at);
                if *by_user {
                    advance(&mut self.prompt_at, at);
                }
            }
            EventKind::Finished { tasks: Some(tasks), .. } => Latest::offer(&mut self.tasks, at, tasks.clone()),
            EventKind::Opened => advance(&mut self.opened_at, at),
            EventKind::Typed { .. } => advance(&mut self.prompt_at, at),
            EventKind::Interrupted => advance(&mut self.interrupted_at, at),
            _ => {}
        }
    }

    pub(super) fn note_transcript(&mut self, thread: &str, path: &str, at: Stamp) {
        if let Some(thread) = self.subagents.get_mut(thread).filter(|_| !path.is_empty()) {
            Latest::offer(&mut thread.transcript, at, path.to_owned());
        }
    }

    fn forget_oldest_subagent(&mut self) {
        if self.subagents.len() > SUBAGENTS_KEPT {
            let oldest =
                self.subagents.iter().min_by_key(|(_, thread)| (thread.running_since().is_some(), thread.heard_at()));
            if let Some(id) = oldest.map(|(id, _)| id.clone()) {
                self.subagents.remove(&id);
            }
        }
    }

    /// Whether any hook has said what the main agent does.
    pub fn has_told_activity(&self) -> bool {
        self.main.step.is_some() || self.main.worked_at.is_some()
    }

    /// Whether the agent has said that it is exiting.
    pub fn closed(&self) -> bool {
        self.main.step.as_ref().is_some_and(|step| step.value == TurnStep::Closed)
    }

    /// When the main agent last ended a turn, or was last seen at work if it has not.
    pub fn turn_ended_ms(&self) -> Option<i64> {
        self.main.step.as_ref().filter(|step| step.value != TurnStep::Opened).map(|step| step.at.ms)
    }

    /// When the main agent last had a prompt of any kind.
    pub fn prompted_ms(&self) -> Option<i64> {
        self.turn_at.map(|at| at.ms)
    }

    /// Whether no hook has ended the main agent's turn.
    pub fn is_mid_turn(&self) -> bool {
        self.main.step.as_ref().is_some_and(|step| matches!(step.value, TurnStep::Working(_)))
    }

    pub(super) fn threads(&self) -> impl Iterator<Item = (&str, &Thread)> {
        std::iter::once(("", &self.main)).chain(self.subagents.iter().map(|(id, thread)| (id.as_str(), thread)))
    }

    /// A subagent that the user kills sends nothing: only the next list of tasks leaves it out.
    fn dropped_since(&self, id: &str, at: Stamp) -> bool {
        let lacks_it = |tasks: &Tasks| !tasks.has_teammates && !tasks.subagents.iter().any(|listed| listed == id);
        self.tasks.as_ref().is_some_and(|tasks| tasks.at > at && lacks_it(&tasks.value))
    }

    /// Whether a subagent's dialog has gone without a word from that subagent.
    pub(super) fn swept_away(&self, id: &str, dialog: &Latest<Dialog>) -> bool {
        // An agent that queues dialogs also takes prompts while one is open.
        let prompt_at = self.prompt_at.filter(|_| dialog.value.queue == Queue::Never);
        !id.is_empty() && (self.dropped_since(id, dialog.at) || prompt_at.max(self.interrupted_at) > Some(dialog.at))
    }

    pub fn has_teammates(&self) -> bool {
        self.tasks.as_ref().is_some_and(|tasks| tasks.value.has_teammates)
    }

    /// When a hook last told of the end of a subagent that was seen to begin.
    pub(super) fn last_subagent_end(&self) -> Option<Stamp> {
        let ended =
            self.subagents.values().filter(|thread| thread.began_at.is_some() && thread.running_since().is_none());
        ended.filter_map(|thread| Some(thread.step.as_ref()?.at)).max()
    }

    /// With no list of tasks a kill may go unreported, so this is how a silent subagent comes to an end.
    fn is_abandoned(&self, thread: &Thread) -> bool {
        let heard_at = thread.heard_at().unwrap_or_default();
        let is_long_silent = self.prompt_at.is_some_and(|at| at.ns > heard_at.ns.saturating_add(LONGEST_SILENCE_NS));
        self.tasks.is_none() && (is_long_silent || (!thread.is_session && self.opened_at > Some(heard_at)))
    }

    /// For each subagent that still runs, when that was last known.
    pub(super) fn running_subagents(&self) -> BTreeMap<&String, Stamp> {
        let mut running = BTreeMap::new();
        for (id, thread) in self.subagents.iter().filter(|(_, thread)| !self.is_abandoned(thread)) {
            if let Some(at) = thread.running_since().filter(|&at| !self.dropped_since(id, at)) {
                running.insert(id, at);
            }
        }
        if let Some(tasks) = &self.tasks {
            let ended = |id: &String| {
                self.subagents.get(id).is_some_and(|thread| thread.step.is_some() && thread.running_since().is_none())
            };
            for id in tasks.value.subagents.iter().filter(|id| !ended(id)) {
                running.entry(id).and_modify(|at| *at = tasks.at.max(*at)).or_insert(tasks.at);
            }
        }
        running
    }

    /// Whether the tool call in flight that best accounts for this caller is a subagent's.
    pub fn is_subagent(&self, caller: &Caller) -> bool {
        let claims = self.threads().flat_map(|(id, thread)| {
            thread.commands().filter_map(move |(at, _, command)| Some((command.claim_on(caller)?, at, id)))
        });
        claims.max().is_some_and(|(_, _, id)| !id.is_empty())
    }
}

impl Thread {
    fn apply_event(&mut self, kind: &EventKind, at: Stamp, is_main: bool) {
        let (step, settles) = match kind {
            EventKind::Opened => (Some(TurnStep::Opened), true),
            EventKind::Prompted { .. } => (Some(TurnStep::Working(String::new())), true),
            EventKind::Busy { detail } => (Some(TurnStep::Working(detail.clone())), true),
            EventKind::Finished { detail, .. } => (Some(TurnStep::Finished(detail.clone())), true),
            EventKind::Interrupted => (Some(TurnStep::Interrupted), true),
            EventKind::Failed { detail } => (Some(TurnStep::Failed(detail.clone())), true),
            EventKind::Closed => (Some(TurnStep::Closed), true),
            EventKind::Settled { detail } => (Some(TurnStep::Settled(detail.clone())), true),
            EventKind::Typed { .. } | EventKind::Retitled | EventKind::Measured => return,
            EventKind::StillBusy => (Some(TurnStep::Working(String::new())), false),
            EventKind::Ending(ending) => {
                let step = match ending.clone() {
                    Ending::Finished(detail) => TurnStep::Finished(detail),
                    Ending::Interrupted => TurnStep::Interrupted,
                    Ending::Failed(detail) => TurnStep::Failed(detail),
                };
                return Latest::offer(&mut self.ending, at, step);
            }
            // Agents run helpers of their own that use tools, so a call does not prove a subagent.
            EventKind::ToolStarted { call, detail, command } => {
                Latest::insert(&mut self.starts, at, CallStart { call: *call, command: command.clone() }, CALLS_KEPT);
                (is_main.then(|| TurnStep::Working(detail.clone())), false)
            }
            EventKind::Asked(dialog) => {
                Latest::insert(&mut self.dialogs, at, dialog.clone(), CALLS_KEPT);
                let approved = dialog.detail.strip_prefix("Allow ").unwrap_or_default();
                (is_main.then(|| TurnStep::Working(approved.to_owned())), false)
            }
            // An end can trail the end of its turn, so it starts nothing.
            EventKind::ToolEnded { call } => {
                Latest::insert(&mut self.ends, at, *call, usize::MAX);
                (None, false)
            }
            EventKind::ToolsSettled => (None, true),
        };
        if matches!(step, Some(TurnStep::Opened | TurnStep::Working(_))) {
            advance(&mut self.began_at, at);
        }
        match step {
            Some(step) => Latest::offer(&mut self.step, at, step),
            None => advance(&mut self.worked_at, at),
        }
        if settles {
            advance(&mut self.settled_at, at);
        }
        self.tidy();
    }

    /// How a turn that has settled ended, if that was said after the last of its work began.
    pub fn ending(&self) -> Option<&TurnStep> {
        self.ending.as_ref().filter(|ending| Some(ending.at) > self.began_at).map(|ending| &ending.value)
    }

    fn heard_at(&self) -> Option<Stamp> {
        self.worked_at.max(self.settled_at).max(self.began_at)
    }

    fn running_since(&self) -> Option<Stamp> {
        self.step
            .as_ref()
            .filter(|step| matches!(step.value, TurnStep::Opened | TurnStep::Working(_)))
            .map(|step| step.at)
    }

    /// Drops what is settled or too old, but for the newest dialog and the end that closed each one.
    fn tidy(&mut self) {
        self.starts.retain(|start| Some(start.at) > self.settled_at);
        let newest = self.dialogs.last().map(|dialog| dialog.at);
        self.dialogs.retain(|dialog| Some(dialog.at) > self.settled_at || Some(dialog.at) == newest);
        let closing: Vec<_> =
            self.dialogs.iter().filter_map(|dialog| self.own_end(dialog.value.call, dialog.at)).collect();
        let first_kept = self.oldest_recent_end();
        self.ends
            .retain(|end| Some(end.at) > self.settled_at && (Some(end.at) >= first_kept || closing.contains(&end.at)));
    }

    /// Ends from before this time may have been dropped.
    fn oldest_recent_end(&self) -> Option<Stamp> {
        Some(self.ends[self.ends.len().checked_sub(CALLS_KEPT)?].at)
    }

    fn own_end(&self, call: Option<CallId>, since: Stamp) -> Option<Stamp> {
        self.ends.iter().find(|end| end.at > since && call.is_none_or(|call| call == end.value)).map(|end| end.at)
    }

    /// When a call that was under way at `since` ended.
    pub fn ended_at(&self, call: Option<CallId>, since: Stamp) -> Option<Stamp> {
        let is_later = |at: &Stamp| *at > since;
        // Its own end may have been pushed out by later ones.
        self.own_end(call, since).or(self.oldest_recent_end().filter(is_later)).or(self.settled_at.filter(is_later))
    }

    /// When hooks showed that the dialog was over. `waiting_ms` is since when the agent's file says that one is open.
    pub fn closed_at(&self, dialog: &Latest<Dialog>, waiting_ms: Option<i64>) -> Option<Stamp> {
        let (call, is_later) = (dialog.value.call, |at: &Stamp| *at > dialog.at);
        let is_alone = dialog.value.queue == Queue::Never;
        // Calls that run side by side ask side by side. Such a call starts before the first dialog can have been answered.
        let is_beside = |start: &Latest<CallStart>| {
            waiting_ms.is_some_and(|ms| ms <= start.at.ms) || start.at.ms < dialog.at.ms + QUICKEST_ANSWER_MS
        };
        let start_of =
            |other: &Latest<Dialog>| self.starts.iter().rfind(|start| Some(start.value.call) == other.value.call);
        let is_successor =
            |other: &&Latest<Dialog>| other.value.call == call || (is_alone && !start_of(other).is_some_and(is_beside));
        let mut successors = self.dialogs.iter().filter(is_successor);
        let replaced = successors.find(|other| is_later(&other.at)).map(|other| other.at);
        if is_alone {
            let last_start = self.starts.last().filter(|start| !is_beside(start)).map(|start| start.at);
            let moved_on = last_start.filter(|at| at.ns > dialog.at.ns.saturating_add(BATCH_SPREAD_NS));
            return self.ended_at(call, dialog.at).or(replaced).or(moved_on);
        }
        // An agent may take one refusal for all dialogs that wait, and go on with the turn.
        let refused =
            self.ending.as_ref().filter(|ending| ending.value == TurnStep::Interrupted).map(|ending| ending.at);
        [self.own_end(call, dialog.at), replaced, refused, self.settled_at].into_iter().flatten().filter(is_later).min()
    }

    fn calls_under_way(&self) -> impl Iterator<Item = &Latest<CallStart>> {
        self.starts.iter().filter(|start| self.ended_at(Some(start.value.call), start.at).is_none())
    }

    pub fn has_call_under_way(&self) -> bool {
        self.calls_under_way().next().is_some()
    }

    /// The shell commands that have not ended, the oldest first.
    pub fn commands(&self) -> impl Iterator<Item = (Stamp, CallId, &Fingerprint)> {
        self.calls_under_way().filter_map(|start| Some((start.at, start.value.call, start.value.command.as_ref()?)))
    }
}
