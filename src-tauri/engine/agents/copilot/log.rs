//! What the end of a session's `events.jsonl` tells. Subagents write to the same file, with their `agentId`.

use std::collections::{BTreeMap, BTreeSet};

use crate::agents::tail::Line;
use crate::agents::tools::api_error;
use crate::status::{Need, Report, Reported, Trace, last_words};

/// One of these is in each line that [`Log::of`] needs.
pub const HINTS: &[&str] = &[
    r#""type":"session."#,
    r#""type":"user.message""#,
    r#""type":"assistant."#,
    r#""type":"abort""#,
    r#""type":"permission."#,
    r#""toolName":"ask_user""#,
    r#""toolName":"exit_plan_mode""#,
    r#""type":"tool.execution_complete""#,
    r#""type":"subagent."#,
    r#""type":"system.notification""#,
    r#""hookType":"agentStop""#,
    r#""hookType":"userPromptSubmitted""#,
];

struct OpenDialog {
    /// This is the id of a request for permission, or of the call that asks a question.
    id: String,
    need: Need,
    ms: i64,
}

#[derive(Default)]
pub struct Log {
    /// The main agent's turn. It is `None` if the lines begin in the middle of one and tell no more.
    turn: Option<Report>,
    /// The main agent's latest message, if that calls no tool and so ends the turn.
    last_words: Option<String>,
    /// The oldest is first.
    dialogs: Vec<OpenDialog>,
    all_answered_ms: Option<i64>,
    /// Each subagent's id, with the time of its end if it has ended.
    subagents: BTreeMap<String, Option<i64>>,
    /// The ids of the shells that went into the background and have not reported their end.
    shells: BTreeSet<String>,
}

impl Log {
    /// `lines` has the oldest first.
    pub fn of<'a>(lines: impl Iterator<Item = Line<'a>>) -> Self {
        let mut log = Self::default();
        for line in lines {
            let Some(ms) = line.ms() else { continue };
            let kind = line.text("/type");
            log.follow_dialogs_and_shells(&kind, &line, ms);
            match &*line.text("/agentId") {
                "" => log.follow_turn(&kind, &line, ms),
                subagent => log.follow_subagent(subagent, &kind, ms),
            }
        }
        log
    }

    /// The log does not tell when the user kills a background shell, so `is_working` is asked whether anything runs.
    pub fn report(&self, is_working: impl FnOnce() -> bool) -> Option<Report> {
        // A dialog outranks the turn, since a subagent can ask while the main agent rests.
        if let Some(dialog) = self.dialogs.first() {
            return Some(Report { state: Reported::Waiting(dialog.need), ms: dialog.ms });
        }
        let turn = self.turn.clone()?;
        let only_shells_are_left = matches!(turn.state, Reported::Finished(_) | Reported::Interrupted)
            && self.subagents.values().all(Option::is_some)
            && !self.shells.is_empty();
        Some(if only_shells_are_left && is_working() { Report { state: Reported::Shell, ..turn } } else { turn })
    }

    /// The hook of a dialog never names a subagent, so every dialog counts as the main agent's.
    pub fn traces(&self) -> Vec<(String, Trace)> {
        let main = (String::new(), Trace { calls_ended_ms: self.all_answered_ms, ..Trace::default() });
        let subagents =
            self.subagents.iter().map(|(id, &ms)| (id.clone(), Trace { turn_ended_ms: ms, ..Trace::default() }));
        subagents.chain([main]).filter(|(_, trace)| *trace != Trace::default()).collect()
    }

    /// What this log tells to another session of the same tab, for which it counts as a subagent's.
    pub fn as_trace(&self) -> Trace {
        let turn_ended_ms = self.turn.as_ref().filter(|_| self.is_at_rest()).map(|turn| turn.ms);
        Trace { turn_ended_ms, calls_ended_ms: self.all_answered_ms, ..Trace::default() }
    }

    fn is_at_rest(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.state != Reported::Busy)
    }

    fn follow_turn(&mut self, kind: &str, line: &Line, ms: i64) {
        let is_manual = || line.text("/data/trigger") == "manual";
        let state = match kind {
            "session.start" | "session.resume" | "session.shutdown" => {
                *self = Self::default();
                Reported::Interrupted
            }
            // A prompt that steers a running turn begins no new one.
            "user.message" if self.turn.is_none() || self.is_at_rest() => Reported::Busy,
            // Copilot calls each call of the model a turn, so most of these lines are in the middle of ours.
            "assistant.turn_start" if self.is_at_rest() => Reported::Busy,
            "assistant.message" => {
                let calls_tools = line.at("/data/toolRequests").items().next().is_some();
                self.last_words = (!calls_tools).then(|| line.text("/data/content").into());
                return;
            }
            "assistant.turn_end" => match self.last_words.take() {
                Some(words) => Reported::Finished(last_words(&words)),
                None => return,
            },
            "session.task_complete" => Reported::Finished(last_words(&line.text("/data/summary"))),
            "hook.end" => {
                // A start or a stop closes the main agent's older dialogs. Those that are still open are subagents'.
                self.dialogs.iter_mut().for_each(|dialog| dialog.ms = ms);
                if self.is_at_rest() || line.text("/data/hookType") != "agentStop" {
                    return;
                }
                Reported::Finished(String::new())
            }
            "abort" => {
                self.dialogs.clear();
                Reported::Interrupted
            }
            "session.error" => {
                let cause = line.text("/data/errorType");
                Reported::Failed(api_error(if cause == "query" { "" } else { &cause }, &line.text("/data/message")))
            }
            // An automatic compaction runs beside the turn, and may outlast it.
            "session.compaction_start" if is_manual() => Reported::Busy,
            "session.compaction_complete" if is_manual() => Reported::Interrupted,
            _ => return,
        };
        self.turn = Some(Report { state, ms });
    }

    fn follow_subagent(&mut self, id: &str, kind: &str, ms: i64) {
        let ended_ms = match kind {
            "subagent.started" | "assistant.turn_start" => None,
            "subagent.completed" | "subagent.failed" => Some(ms),
            _ => return,
        };
        self.subagents.insert(id.to_owned(), ended_ms);
        // The subagent's dialogs made the main agent look busy, so the log says again that it is not.
        if let Some(turn) = self.turn.as_mut().filter(|turn| ended_ms.is_some() && turn.state != Reported::Busy) {
            turn.ms = ms;
        }
    }

    fn follow_dialogs_and_shells(&mut self, kind: &str, line: &Line, ms: i64) {
        let mut open = |id, need| self.dialogs.push(OpenDialog { id: line.text(id).into(), need, ms });
        match kind {
            "permission.requested" => open("/data/requestId", Need::Permission),
            "tool.execution_start" if matches!(&*line.text("/data/toolName"), "ask_user" | "exit_plan_mode") => {
                open("/data/toolCallId", Need::Question);
            }
            // The request may be before the first line, as it holds the whole diff of an edit.
            "permission.completed" => self.answer(&line.text("/data/requestId"), ms),
            "tool.execution_complete" => {
                let call = line.text("/data/toolCallId");
                if self.dialogs.iter().any(|dialog| dialog.id == call) {
                    self.answer(&call, ms);
                }
                self.shells.extend(background_shell(&line.text("/data/result/content")));
            }
            "system.notification" => drop(self.shells.remove(&*line.text("/data/kind/shellId"))),
            _ => {}
        }
    }

    fn answer(&mut self, id: &str, ms: i64) {
        self.dialogs.retain(|dialog| dialog.id != id);
        if self.dialogs.is_empty() {
            self.all_answered_ms = Some(ms);
            if !self.is_at_rest() {
                self.turn = Some(Report { state: Reported::Busy, ms });
            }
        }
    }
}

/// The id in a result that ends as `<command started in background with shellId: 2>` does.
fn background_shell(result: &str) -> Option<String> {
    let (_, rest) = result.rsplit_once("<command ")?.1.split_once("shellId: ")?;
    rest.split([' ', '>']).next().map(str::to_owned)
}
