//! Codex's hook payloads, and what its rollouts say of who sent one and who is asked.

use std::ops::ControlFlow;
use std::path::Path;

use super::request::QUESTION_TOOL;
use crate::agents::tail::{self, Line};
use crate::agents::tools::ToolCall;
use crate::agents::{Payload, claude};
use crate::files;
use crate::jsonl::{JsonlFile, holds, lines, stop_if};
use crate::status::{About, Event, EventKind, Queue};

/// A turn's settings stand at its start, which is seldom further back than this.
const LONGEST_TURN_BYTES: u64 = 16 * files::MIB;
const REVIEWER_KEY: &str = r#""approvals_reviewer""#;

/// Its hooks are Claude's, but a question raises no dialog event. No hook tells of one that an MCP server asks. The
/// daemon and Codex's own title would, but a client is named in requests to the model, and the title replaces ours.
pub fn decode(payload: &Payload) -> Event {
    let mut event = claude::decode(payload);
    if payload.event_name() == "PreToolUse" && payload.text("/tool_name") == QUESTION_TOOL {
        event.kind = Some(EventKind::Asked(ToolCall::of_hook(payload).question()));
    }
    event.with_queue(Queue::NewestNext)
}

pub fn decode_with_files(payload: &Payload) -> Event {
    let mut event = decode(payload);
    let rollout = Path::new(payload.text("/transcript_path"));
    if !rollout.is_absolute() {
        return event;
    }
    if payload.event_name() == "PermissionRequest" && is_left_to_reviewer(rollout) {
        event.kind = None;
    }
    match side_chats_parent(rollout).filter(|_| event.thread.is_empty()) {
        Some(parent) => beside(parent, event),
        None => event,
    }
}

/// A side chat's hooks are like a fork's. Only its first line tells them apart.
pub fn side_chats_parent(rollout: &Path) -> Option<String> {
    let first = tail::first_line(rollout);
    let first = holds(&first, "tui_side_chat").then(|| Line::new(&first))?;
    (first.text("/payload/thread_source") == "tui_side_chat").then(|| first.text("/payload/forked_from_id").into())
}

/// A side chat is a thread of its parent that can ask, but whose turns are not the tab's work.
fn beside(parent: String, event: Event) -> Event {
    let begins_work =
        |kind: &EventKind| matches!(kind, EventKind::Opened | EventKind::Prompted { .. } | EventKind::Busy { .. });
    let Event { kind, about, .. } = event;
    let (thread, kind) = (about.session_id.clone(), kind.filter(|kind| !begins_work(kind)));
    Event { thread, kind, about: About { session_id: parent, ..about }, ..Event::default() }
}

/// The hook fires although no dialog opens. The user may change the setting in mid-turn, so the turn's own and any
/// later one must agree.
fn is_left_to_reviewer(rollout: &Path) -> bool {
    let mut is_left = false;
    let mut visit = |line: Line| {
        let (settings, is_turns) = match (&*line.text("/type"), &*line.text("/payload/type")) {
            ("turn_context", _) => (line.at("/payload"), true),
            ("event_msg", "thread_settings_applied") => (line.at("/payload/thread_settings"), false),
            _ => return ControlFlow::Continue(()),
        };
        // Under the policy `untrusted` Codex asks the user whoever the reviewer is.
        let is_reviewed = matches!(&*settings.at("/approvals_reviewer").text(), "auto_review" | "guardian_subagent")
            && settings.at("/approval_policy").text() != "untrusted";
        is_left = is_reviewed && is_turns;
        stop_if(is_turns || !is_reviewed)
    };
    let in_block = |block: &[u8]| {
        lines::split(block).rev().filter(|line| holds(line, REVIEWER_KEY)).map(Line::new).try_for_each(&mut visit)
    };
    JsonlFile::open(rollout).and_then(|file| file.backwards(LONGEST_TURN_BYTES, in_block)).is_ok() && is_left
}
