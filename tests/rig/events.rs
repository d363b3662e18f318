//! Claude Code's hook payloads and session file.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::{Sandbox, StandIn};

pub fn event(name: &str, mut fields: Value) -> Value {
    fields["hook_event_name"] = json!(name);
    fields["session_id"] = fields.get("session_id").cloned().unwrap_or(json!("session-1"));
    fields
}

pub fn start() -> Value {
    event("SessionStart", json!({"source": "startup"}))
}

pub fn prompt(text: &str) -> Value {
    event("UserPromptSubmit", json!({"prompt": text}))
}

/// `name` is `PreToolUse`, `PermissionRequest` or `PostToolUse`.
pub fn bash(name: &str, command: &str) -> Value {
    event(name, json!({"tool_name": "Bash", "tool_input": {"command": command}}))
}

pub fn permission(command: &str) -> Value {
    bash("PermissionRequest", command)
}

pub fn question(text: &str) -> Value {
    event(
        "PermissionRequest",
        json!({"tool_name": "AskUserQuestion", "tool_input": {"questions": [{"question": text}]}}),
    )
}

pub fn stop(answer: &str) -> Value {
    event("Stop", json!({"last_assistant_message": answer, "background_tasks": []}))
}

pub fn from_subagent(mut payload: Value) -> Value {
    payload["agent_id"] = json!("a1");
    payload
}

/// Returns a date for a line of a transcript, which is later than every hook that has run.
pub fn timestamp() -> String {
    jiff::Timestamp::from_millisecond(next_ms() as i64).unwrap().to_string()
}

/// Waits for the clock to move, since hooks and agents' files are compared to the millisecond.
pub fn next_ms() -> u64 {
    let before = now_ms();
    std::iter::repeat_with(now_ms).find(|&ms| ms != before).unwrap()
}

pub fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64
}

pub fn write_session_file(sandbox: &Sandbox, agent: &StandIn, mut fields: Value) {
    fields["pid"] = json!(agent.pid);
    fields["statusUpdatedAt"] = json!(next_ms());
    sandbox.write(format!(".claude/sessions/{}.json", agent.pid), fields.to_string());
    next_ms();
}
