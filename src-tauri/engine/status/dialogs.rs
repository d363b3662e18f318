//! Which of the dialogs that hooks told of is on the screen.
//!
//! Few agents report an approval, so any of these signs closes a dialog:
//!
//! - Its turn or its call ends. `Dialog::call` must be the id that the call's `ToolEnded` will have.
//! - A later dialog or call starts, and not beside it, if its `Queue` is `Never`. An agent that asks several things at
//!   once needs another `Queue`.
//! - `Agent::read` gives a later `Report` other than `Waiting` or `Finished`, or a later time in the thread's `Trace`.
//! - The approved command starts, if the agent's `Spec` has a `tool_marker`.

use super::hooks::{CALLS_KEPT, Thread};
use super::{Caller, Dialog, Facts, Latest, Queue, Reported, Stamp};

/// Nobody answers faster, so a process that starts sooner is another call of the same batch.
pub(super) const QUICKEST_ANSWER_MS: i64 = 150;
/// How long after its hook a command that needs no approval may start.
const SPAWN_MS: i64 = 1000;

impl Facts {
    /// The dialog that the user sees, with the id of its thread. Among threads, the newest.
    pub fn open_dialog(&self) -> Option<(&str, &Latest<Dialog>)> {
        let open = self.hooks.threads().filter_map(|(id, thread)| Some((id, self.on_screen(id, thread)?)));
        open.max_by_key(|(_, dialog)| dialog.at)
    }

    /// Every dialog that is on the screen or waits for it, oldest first, with the id of its thread.
    pub fn open_dialogs(&self) -> Vec<(&str, &Latest<Dialog>)> {
        let all = self.hooks.threads().flat_map(|(id, thread)| thread.dialogs.iter().map(move |one| (id, thread, one)));
        let open = all.filter(|(id, thread, dialog)| self.over_ms(id, thread, dialog).is_none());
        let mut open: Vec<_> = open.map(|(id, _, dialog)| (id, dialog)).collect();
        open.sort_by_key(|(_, dialog)| dialog.at);
        open
    }

    pub fn is_dialog_open(&self, at: Stamp) -> bool {
        self.open_dialogs().iter().any(|(_, dialog)| dialog.at == at)
    }

    pub fn is_asking(&self, id: &str) -> bool {
        self.thread(id).is_some_and(|thread| self.on_screen(id, thread).is_some())
    }

    fn thread(&self, id: &str) -> Option<&Thread> {
        if id.is_empty() { Some(&self.hooks.main) } else { self.hooks.subagents.get(id) }
    }

    /// Plays the queue through: a dialog holds the screen until it is over, and then one that waits follows.
    fn on_screen<'a>(&self, id: &str, thread: &'a Thread) -> Option<&'a Latest<Dialog>> {
        let mut waiting: Vec<_> = thread.dialogs.iter().collect();
        let mut free_ms = None;
        while !waiting.is_empty() {
            let is_next =
                |dialog: &&Latest<Dialog>| dialog.value.queue == Queue::NewestNext && Some(dialog.at.ms) < free_ms;
            let dialog = waiting.remove(waiting.iter().rposition(is_next).unwrap_or(0));
            let Some(ms) = self.over_ms(id, thread, dialog) else { return Some(dialog) };
            free_ms = free_ms.max(Some(ms));
        }
        None
    }

    fn over_ms(&self, id: &str, thread: &Thread, dialog: &Latest<Dialog>) -> Option<i64> {
        // No hook fires at an approval: the file leaving `waiting` is what tells of it.
        let left_ms =
            self.report.as_ref().filter(|report| !matches!(report.state, Reported::Waiting(_) | Reported::Finished(_)));
        let trace = self.traces.get(id).copied().unwrap_or_default();
        // Where dialogs queue, the main agent works on beside another thread's.
        let blocks_main = id.is_empty() || dialog.value.queue == Queue::Never;
        let of_main = [left_ms.map(|report| report.ms), self.busy_ms].into_iter().filter(|_| blocks_main);
        let filed = of_main.chain([trace.turn_ended_ms, trace.calls_ended_ms]);
        let hooked =
            thread.closed_at(dialog, self.waiting_ms()).or(self.hooks.swept_away(id, dialog).then_some(dialog.at));
        let filed = filed.flatten().filter(|&ms| ms > dialog.at.ms);
        filed.chain(hooked.map(|at| at.ms)).chain(self.approval_ms(dialog)).min()
    }

    fn waiting_ms(&self) -> Option<i64> {
        self.report.as_ref().filter(|report| matches!(report.state, Reported::Waiting(_))).map(|report| report.ms)
    }

    fn approval_ms(&self, dialog: &Latest<Dialog>) -> Option<i64> {
        self.approvals.iter().find(|approval| approval.at == dialog.at).map(|approval| approval.value)
    }

    /// From when a new process of this thread can be the answer to a dialog that is still open.
    pub fn answerable_since_ms(&self, id: &str) -> Option<i64> {
        let thread = self.thread(id)?;
        let oldest = thread.dialogs.iter().find(|dialog| self.over_ms(id, thread, dialog).is_none())?;
        // A process that outlives the call it was taken for belongs to another, so it is looked at again.
        let running = thread.dialogs.iter().filter(|dialog| thread.closed_at(dialog, self.waiting_ms()).is_none());
        let answered = running.filter_map(|dialog| self.approval_ms(dialog));
        Some(answered.fold(oldest.at.ms, i64::max) + QUICKEST_ANSWER_MS)
    }

    /// Whether this command line holds a command that an open dialog of the thread may be about.
    pub fn asks_about(&self, id: &str, command_line: &[String]) -> bool {
        let Some(thread) = self.thread(id) else { return false };
        let open = || thread.dialogs.iter().filter(|dialog| self.over_ms(id, thread, dialog).is_none());
        thread.commands().any(|(_, call, command)| {
            open().any(|dialog| dialog.value.call.is_none_or(|its| its == call)) && command.is_within(command_line)
        })
    }

    /// Takes a tool's new process as the approval of the dialog that it belongs to, if there is one.
    pub fn notice_process(&mut self, id: &str, command_line: Vec<String>, started_ms: i64) {
        if let Some(at) = self.dialog_answered_by(id, command_line, started_ms).map(|dialog| dialog.at) {
            self.approve(at, started_ms);
            self.approved_ms = self.approved_ms.max(Some(started_ms));
        }
    }

    pub(super) fn approve(&mut self, asked_at: Stamp, approved_ms: i64) {
        Latest::insert(&mut self.approvals, asked_at, approved_ms, CALLS_KEPT);
    }

    fn dialog_answered_by(&self, id: &str, command_line: Vec<String>, started_ms: i64) -> Option<&Latest<Dialog>> {
        let thread = self.thread(id).filter(|_| self.answerable_since_ms(id).is_some_and(|ms| started_ms >= ms))?;
        let shown = self.on_screen(id, thread)?;
        if shown.value.queue == Queue::Never {
            return Some(shown);
        }
        let dialog_of = |call| thread.dialogs.iter().rfind(|dialog| dialog.value.call == Some(call));
        let process = Caller { command_lines: vec![command_line], ..Caller::default() };
        let dialog = match thread.commands().find(|(_, _, command)| command.claim_on(&process).is_some()) {
            Some((_, call, _)) => dialog_of(call)?,
            // A shell may have replaced itself with a part of its command, so only the time is left to go by.
            None if thread
                .commands()
                .any(|(at, call, _)| dialog_of(call).is_none() && (started_ms - at.ms).abs() < SPAWN_MS) =>
            {
                return None;
            }
            None => shown,
        };
        Some(dialog).filter(|dialog| dialog.at.ms < started_ms && self.over_ms(id, thread, dialog).is_none())
    }
}
