//! Copilot's hook payloads. Most have their keys in snake case, but Notification and PermissionRequest do not.

use serde_json::{Value, json};

use crate::agents::Payload;
use crate::agents::tools::{ToolCall, question};
use crate::status::{About, Dialog, Event, EventKind, Queue, SessionPlace};
use crate::text;

/// Copilot writes the prompts that open so itself: after a background task, and to keep autopilot going.
const OWN_PROMPTS: [&str; 2] = ["<system_notification>", "You have not yet marked the task as complete"];

pub fn decode(payload: &Payload) -> Event {
    let mut about = payload.about();
    if payload.event_name() == "SessionEnd" {
        // The process may go on to another session, of which only its files tell until the next prompt.
        about = About { cwd: about.cwd, ..About::default() };
    } else if about.session_id.is_empty() {
        about.session_id = payload.id("/sessionId");
    }
    let kind = kind(payload);
    // After `/new` or `/resume` the earlier session lives on, and its hooks look the same.
    let is_users_doing = matches!(kind, Some(EventKind::Opened | EventKind::Prompted { by_user: true, .. }));
    let place = if is_users_doing { SessionPlace::InFront } else { SessionPlace::Behind };
    Event { thread: payload.id("/agent_id"), kind, about, place, ..Event::default() }.with_queue(Queue::OldestNext)
}

fn kind(payload: &Payload) -> Option<EventKind> {
    let cwd = payload.text("/cwd");
    if payload.text("/hookName") == "permissionRequest" {
        return Some(with_call(payload.text("/toolName"), &payload.0["toolInput"], cwd, |call| call.started()));
    }
    let (tool, input) = (payload.text("/tool_name"), &payload.0["tool_input"]);
    Some(match payload.event_name() {
        "SessionStart" => EventKind::Opened,
        // `/clear` sends the same as `/exit`, so only the end of the process takes the dot away.
        "SessionEnd" => EventKind::Interrupted,
        "UserPromptSubmit" => {
            let prompt = payload.text("/prompt");
            EventKind::prompted(prompt, !OWN_PROMPTS.iter().any(|opening| prompt.starts_with(opening)))
        }
        "PreToolUse" => {
            let dialog = match tool {
                "AskUserQuestion" => question("Question", payload.text("/tool_input/message")),
                "exit_plan_mode" => question(
                    "Review plan",
                    &text::dotted(&["Review the plan", &payload.headline("/tool_input/summary")]),
                ),
                _ => return None,
            };
            EventKind::Asked(Dialog { call: Some(with_call(tool, input, cwd, |call| call.id())), ..dialog })
        }
        "Notification" if payload.text("/notification_type") == "permission_prompt" => {
            EventKind::Asked(permission(payload.text("/message"), cwd))
        }
        "PostToolUse" | "PostToolUseFailure" => with_call(tool, input, cwd, |call| call.ended()),
        // The payload lacks the last message, which comes from the log.
        "Stop" => EventKind::Finished { detail: String::new(), tasks: None },
        "SubagentStop" if !payload.text("/agent_id").is_empty() => EventKind::Closed,
        _ => return None,
    })
}

/// Each hook has its own name for a tool. This gives a call one name, and so one id, from its start to its end.
fn with_call<T>(tool: &str, input: &Value, cwd: &str, read: impl FnOnce(ToolCall) -> T) -> T {
    // A tool of an MCP server is `server/tool` before it runs, and `server-tool` after.
    let name = tool.replace('/', "-");
    read(match tool {
        "bash" | "Bash" => ToolCall::new("Bash", input, cwd),
        "edit" | "Edit" | "Write" => ToolCall::new("Edit", input, cwd),
        _ => ToolCall::new(&name, input, cwd).with_id(&name),
    })
}

/// A dialog is described only by a sentence such as "Run command: ls".
fn permission(message: &str, cwd: &str) -> Dialog {
    let of_call = |tool, input| with_call(tool, &input, cwd, |call| call.permission());
    match message.split_once(": ").unwrap_or(("", message)) {
        ("Run command", command) => of_call("bash", json!({"command": command})),
        ("Edit file", path) => of_call("edit", json!({"path": path})),
        ("Use MCP tool", tool) => of_call(tool, Value::Null),
        (_, subject) => Dialog { call: None, ..of_call("access", json!({"path": subject})) },
    }
}
