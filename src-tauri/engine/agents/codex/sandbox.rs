//! Finds the calls of `status` that Codex's sandbox has hindered, or is about to.
//!
//! A command that begins with the call is relayed as it is proposed. Any other, such as a script, is relayed when it
//! ends, by the note that the call left in its output.

use super::{Codex, THREAD_VARIABLE};
use crate::agents::{Payload, RelayedCalls, Sandbox, shell};

/// Each relayed call may wait for the tab's lock, and the hook has a second in all.
const LAST_NOTES_KEPT: usize = 4;

/// A note holds the session's id, so that an old log which the agent reads declares nothing.
fn note_opening(session_id: &str) -> String {
    format!("Dotbar's hook applies this for session {session_id}: ")
}

fn noted_calls(payload: &Payload) -> Vec<Vec<String>> {
    let opening = note_opening(payload.text("/session_id"));
    let notes = payload.text("/tool_response").split(&opening).skip(1);
    let mut calls: Vec<_> = notes.filter_map(|note| serde_json::from_str(note.lines().next()?).ok()).collect();
    calls.split_off(calls.len().saturating_sub(LAST_NOTES_KEPT))
}

impl Sandbox for Codex {
    fn note(&self, arguments: &[String]) -> Option<String> {
        Some(note_opening(&std::env::var(THREAD_VARIABLE).ok()?) + &serde_json::json!(arguments).to_string())
    }

    fn relayed_calls(&self, payload: &Payload) -> RelayedCalls {
        let command = payload.text("/tool_input/command");
        let leading_call = || Vec::from_iter(shell::leading_status_call(command));
        match payload.event_name() {
            // A subagent may not declare its parent's status.
            _ if !payload.text("/agent_id").is_empty() => RelayedCalls::default(),
            "PreToolUse" => RelayedCalls { calls: leading_call(), is_proposed: true },
            "PostToolUse" => {
                // The note is lost if stderr is discarded. A lone call counts without it, but in a longer command a later
                // call may have overruled the first.
                let is_lone = !command.replace(">&", "").replace("&>", "").contains([';', '&', '|', '\n']);
                let noted = noted_calls(payload);
                let calls = if noted.is_empty() && is_lone { leading_call() } else { noted };
                RelayedCalls { calls, is_proposed: false }
            }
            _ => RelayedCalls::default(),
        }
    }
}
