//! What hooks have said, for the main agent and for each subagent.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::stamp::advance;
use super::{CallId, Caller, Dialog, Ending, Fingerprint, Happening, Latest, Stamp, Tasks};

/// Tool calls remembered for a thread. More than this many do not run side by side.
const CALLS_KEPT: usize = 12;
const SUBAGENTS_KEPT: usize = 32;
/// Calls of one batch start about together. One that starts later shows that the dialog is over.
const BATCH_SPREAD_NS: u64 = 2_000_000_000;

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
    pub heard_at: Option<Stamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Thread {
    pub step: Option<Latest<Step>>,
    pub dialog: Option<Latest<Dialog>>,
    /// Calls and dialogs from before this are over.
    pub settled_at: Option<Stamp>,
    pub worked_at: Option<Stamp>,
    began_at: Option<Stamp>,
    ending: Option<Latest<Step>>,
    starts: Vec<Latest<Start>>,
    ends: Vec<Latest<CallId>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Step {
    Opened,
    Working(String),
    Finished(String),
    Interrupted,
    Failed(String),
    Settled(String),
    Closed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Start {
    call: CallId,
    command: Option<Fingerprint>,
}

impl Hooks {
    pub(super) fn hear(&mut self, thread: &str, happening: &Happening, at: Stamp) {
        if matches!(happening, Happening::Asked(_)) {
            advance(&mut self.asked_at, at);
        }
        if !thread.is_empty() {
            self.subagents.entry(thread.to_owned()).or_default().hear(happening, at, false);
            return self.forget_oldest_subagent();
        }
        self.main.hear(happening, at, true);
        match happening {
            Happening::Prompted { by_user, .. } => {
                advance(&mut self.turn_at, at);
                if *by_user {
                    advance(&mut self.prompt_at, at);
                }
            }
            Happening::Finished { tasks: Some(tasks), .. } => Latest::offer(&mut self.tasks, at, tasks.clone()),
            Happening::Typed { .. } => advance(&mut self.prompt_at, at),
            Happening::Interrupted => advance(&mut self.interrupted_at, at),
            _ => {}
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

    /// Whether the agent has said that it is exiting.
    pub fn closed(&self) -> bool {
        self.main.step.as_ref().is_some_and(|step| step.value == Step::Closed)
    }

    /// When the main agent last ended a turn, or was last seen at work if it has not.
    pub fn turn_ended_ms(&self) -> Option<i64> {
        self.main.step.as_ref().filter(|step| step.value != Step::Opened).map(|step| step.at.ms)
    }

    /// Whether no hook has ended the main agent's turn.
    pub fn is_mid_turn(&self) -> bool {
        self.main.step.as_ref().is_some_and(|step| matches!(step.value, Step::Working(_)))
    }

    pub(super) fn threads(&self) -> impl Iterator<Item = (&str, &Thread)> {
        std::iter::once(("", &self.main)).chain(self.subagents.iter().map(|(id, thread)| (id.as_str(), thread)))
    }

    /// A subagent that the user kills sends nothing: only the next list of tasks leaves it out.
    fn dropped_since(&self, id: &str, at: Stamp) -> bool {
        self.tasks
            .as_ref()
            .is_some_and(|tasks| tasks.at > at && !tasks.value.subagents.iter().any(|listed| listed == id))
    }

    /// The newest dialog that no hook has closed, with the id of its thread.
    pub fn open_dialog(&self) -> Option<(&str, &Latest<Dialog>)> {
        let open = self.threads().filter_map(|(id, thread)| Some((id, thread.open_dialog()?)));
        let user_moved_on = self.prompt_at.max(self.interrupted_at);
        open.filter(|(id, dialog)| {
            id.is_empty() || !(self.dropped_since(id, dialog.at) || user_moved_on > Some(dialog.at))
        })
        .max_by_key(|(_, dialog)| dialog.at)
    }

    /// For each subagent that still runs, when that was last known.
    pub(super) fn running_subagents(&self) -> Vec<Stamp> {
        let mut running = BTreeMap::new();
        for (id, thread) in &self.subagents {
            // An agent with no task list never reports a kill, so silence across a prompt counts as one.
            let abandoned = self.tasks.is_none() && self.prompt_at > thread.heard_at();
            if let Some(at) = thread.running_since().filter(|&at| !abandoned && !self.dropped_since(id, at)) {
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
        running.into_values().collect()
    }

    /// Whether the tool call in flight that best accounts for this caller is a subagent's.
    pub fn is_subagent(&self, caller: &Caller) -> bool {
        let claims = self.threads().flat_map(|(id, thread)| {
            let in_flight =
                thread.starts.iter().filter(|start| thread.ended_at(Some(start.value.call), start.at).is_none());
            in_flight.filter_map(move |start| Some((start.value.command.as_ref()?.claim_on(caller)?, start.at, id)))
        });
        claims.max().is_some_and(|(_, _, id)| !id.is_empty())
    }
}

impl Thread {
    fn hear(&mut self, happening: &Happening, at: Stamp, is_main: bool) {
        let (step, settles) = match happening {
            Happening::Opened => (Some(Step::Opened), true),
            Happening::Prompted { .. } => (Some(Step::Working(String::new())), true),
            Happening::Busy { detail } => (Some(Step::Working(detail.clone())), true),
            Happening::Finished { detail, .. } => (Some(Step::Finished(detail.clone())), true),
            Happening::Interrupted => (Some(Step::Interrupted), true),
            Happening::Failed { detail } => (Some(Step::Failed(detail.clone())), true),
            Happening::Closed => (Some(Step::Closed), true),
            Happening::Settled { detail } => (Some(Step::Settled(detail.clone())), true),
            Happening::Typed { .. } | Happening::Retitled => return,
            Happening::StillBusy => (Some(Step::Working(String::new())), false),
            Happening::Ending(ending) => {
                let step = match ending.clone() {
                    Ending::Finished(detail) => Step::Finished(detail),
                    Ending::Interrupted => Step::Interrupted,
                    Ending::Failed(detail) => Step::Failed(detail),
                };
                return Latest::offer(&mut self.ending, at, step);
            }
            // Agents run helpers of their own that use tools, so a call does not prove a subagent.
            Happening::ToolStarted { call, detail, command } => {
                Latest::insert(&mut self.starts, at, Start { call: *call, command: command.clone() }, CALLS_KEPT);
                (is_main.then(|| Step::Working(detail.clone())), false)
            }
            Happening::Asked(dialog) => {
                Latest::offer(&mut self.dialog, at, dialog.clone());
                let approved = dialog.detail.strip_prefix("Allow ").unwrap_or_default();
                ((is_main && !dialog.detail.is_empty()).then(|| Step::Working(approved.to_owned())), false)
            }
            // An end can trail the end of its turn, so it starts nothing.
            Happening::ToolEnded { call } => {
                Latest::insert(&mut self.ends, at, *call, CALLS_KEPT);
                (None, false)
            }
            Happening::ToolsSettled => (None, true),
        };
        if matches!(step, Some(Step::Opened | Step::Working(_))) {
            advance(&mut self.began_at, at);
        }
        match step {
            Some(step) => Latest::offer(&mut self.step, at, step),
            None => advance(&mut self.worked_at, at),
        }
        if settles {
            advance(&mut self.settled_at, at);
        }
        self.starts.retain(|start| Some(start.at) > self.settled_at);
        self.ends.retain(|end| Some(end.at) > self.settled_at);
    }

    /// How a turn that has settled ended, if that was said after the last of its work began.
    pub fn ending(&self) -> Option<&Step> {
        self.ending.as_ref().filter(|ending| Some(ending.at) > self.began_at).map(|ending| &ending.value)
    }

    fn heard_at(&self) -> Option<Stamp> {
        self.worked_at.max(self.settled_at).max(self.began_at)
    }

    fn running_since(&self) -> Option<Stamp> {
        self.step.as_ref().filter(|step| matches!(step.value, Step::Opened | Step::Working(_))).map(|step| step.at)
    }

    /// When a call that was under way at `since` ended.
    pub fn ended_at(&self, call: Option<CallId>, since: Stamp) -> Option<Stamp> {
        let own_end = self.ends.iter().find(|end| end.at > since && call.is_none_or(|call| call == end.value));
        // Its own end may have been pushed out by later ones.
        let pushed_out = self.ends.first().filter(|oldest| self.ends.len() == CALLS_KEPT && oldest.at > since);
        own_end.or(pushed_out).map(|end| end.at).or(self.settled_at.filter(|&settled| settled > since))
    }

    fn open_dialog(&self) -> Option<&Latest<Dialog>> {
        let dialog = self.dialog.as_ref()?;
        let moved_on =
            self.starts.last().is_some_and(|start| start.at.ns > dialog.at.ns.saturating_add(BATCH_SPREAD_NS));
        (!moved_on && self.ended_at(dialog.value.call, dialog.at).is_none()).then_some(dialog)
    }
}
