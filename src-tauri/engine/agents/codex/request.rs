//! What a dialog asks, as far as hooks and the rollout tell. This needs no connection to the daemon.

use std::path::Path;

use serde_json::{Value, json};

use crate::agents::request::Request;
use crate::agents::tail::Tail;
use crate::agents::tools::ToolCall;
use crate::status::{CallId, Facts};

/// These are the tools' names in hooks.
pub const SHELL_TOOL: &str = "Bash";
pub const PATCH_TOOL: &str = "apply_patch";
pub const QUESTION_TOOL: &str = "request_user_input";

/// The plan above the menu "Implement this plan?", which is the tab's own and no request of the daemon's.
pub fn plan(facts: &Facts) -> Option<Request> {
    let tail = facts.has_planned().then(|| Tail::of(Path::new(facts.transcript())))?;
    let line = tail.lines(&[r#""Plan""#]).find(|line| line.text("/payload/item/type") == "Plan")?;
    let request = Request::of_call("", &json!({"plan": line.text("/payload/item/text")}), "");
    Some(request.for_tab_only("Codex takes the answer to a plan only in its tab."))
}

/// The id that hooks give to a call of the rollout.
pub fn call_in_hooks(name: &str, input: &Value) -> CallId {
    match name {
        "exec_command" | "shell_command" => ToolCall::new(SHELL_TOOL, input, "").id(),
        PATCH_TOOL => ToolCall::new(name, &json!({"command": input.get("input").unwrap_or(input)}), "").id(),
        _ => ToolCall::new(name, input, "").id(),
    }
}
