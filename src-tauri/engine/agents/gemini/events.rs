//! Gemini CLI's hook payloads.

use serde_json::json;

use crate::agents::Payload;
use crate::agents::request::Request;
use crate::agents::tools::{ToolCall, question};
use crate::status::{Dialog, EventKind, last_words};

const QUESTION_TOOL: &str = "ask_user";

pub fn kind(payload: &Payload) -> Option<EventKind> {
    let name = Some(payload.text("/tool_name")).filter(|name| *name != "run_shell_command").unwrap_or("Shell");
    let tool = ToolCall::new(name, &payload.0["tool_input"], payload.text("/cwd"));
    Some(match payload.event_name() {
        "SessionStart" => EventKind::Opened,
        "SessionEnd" if payload.text("/reason") == "clear" => return None,
        "SessionEnd" => EventKind::Closed,
        "BeforeAgent" => EventKind::prompted(payload.text("/prompt"), true),
        // The notification that follows does not say what is asked.
        "BeforeTool" if name == QUESTION_TOOL => EventKind::Asked(tool.question()),
        "Notification" if payload.text("/details/type") == QUESTION_TOOL => return None,
        "BeforeTool" => tool.started(),
        "AfterTool" => tool.ended(),
        "Notification" if payload.text("/notification_type") == "ToolPermission" => EventKind::Asked(dialog(payload)),
        "AfterAgent" => EventKind::Finished {
            detail: last_words(&payload.text("/prompt_response").replace("[no response text]", "")),
            tasks: None,
        },
        _ => return None,
    })
}

fn dialog(payload: &Payload) -> Dialog {
    let tool = match payload.text("/details/type") {
        "exit_plan_mode" => return question("Review plan", "Review the plan"),
        "exec" => "Shell",
        "edit" => "Edit",
        "mcp" => payload.text("/details/toolName"),
        _ => payload.text("/details/title"),
    };
    Dialog { call: None, ..ToolCall::new(tool, &payload.0["details"], payload.text("/cwd")).permission() }
}

/// The transcript gets a call only once it is over, so what the hook lacks is not known.
pub fn request(payload: &Payload) -> Option<Request> {
    let details = &payload.0["details"];
    match payload.text("/details/type") {
        "exec" => Some(Request::of_call("Shell", &json!({"command": details["command"].as_str()?}), "")),
        "edit" => Some(Request::of_diffs(&[(details["filePath"].as_str()?.to_owned(), details["fileDiff"].as_str()?)])),
        _ => Some(Request::of_call(payload.0["tool_name"].as_str()?, &payload.0["tool_input"], "")),
    }
}
