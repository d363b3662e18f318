//! Claude Code's hook payloads.

use serde_json::Value;

use super::usage;
use crate::agents::Payload;
use crate::agents::tools::{ToolCall, api_error, question};
use crate::status::{Dialog, Event, EventKind, Tasks, last_words};
use crate::text;

const TASKS_KEPT: usize = 64;

pub fn decode(payload: &Payload) -> Event {
    let (thread, usage) = (payload.id("/agent_id"), usage::told(payload));
    let is_quit = payload.event_name() == "SessionEnd" && payload.text("/reason") == "prompt_input_exit";
    Event { thread, kind: event_kind(payload), about: payload.about(), usage, is_quit, ..Event::default() }
}

fn event_kind(payload: &Payload) -> Option<EventKind> {
    let tool = ToolCall::of_hook(payload);
    Some(match payload.event_name() {
        // Compaction can happen in the middle of a turn.
        "SessionStart" if payload.text("/source") == "compact" => return None,
        "SessionStart" => EventKind::Opened,
        // The process lives on, and a new session starts at once.
        "SessionEnd" if matches!(payload.text("/reason"), "clear" | "resume") => return None,
        "SessionEnd" => EventKind::Closed,
        "SubagentStart" | "SubagentStop" if payload.text("/agent_id").is_empty() => return None,
        "SubagentStart" => EventKind::Opened,
        "SubagentStop" => EventKind::Closed,
        "UserPromptSubmit" => {
            let prompt = payload.text("/prompt");
            EventKind::prompted(prompt, !prompt.trim_start().starts_with("<task-notification>"))
        }
        "PreToolUse" => tool.started(),
        "PostToolUse" | "PostToolUseFailure" | "PermissionDenied" => tool.ended(),
        "PostToolBatch" | "ElicitationResult" => EventKind::ToolsSettled,
        "PermissionRequest" => EventKind::Asked(match payload.text("/tool_name") {
            "AskUserQuestion" => tool.question(),
            "ExitPlanMode" => {
                let asked = text::dotted(&["Review the plan", &payload.headline("/tool_input/plan")]);
                Dialog { call: Some(tool.id()), ..question("Review plan", &asked) }
            }
            _ => tool.permission(),
        }),
        "Elicitation" => EventKind::Asked(question("Question", payload.text("/message"))),
        "Stop" => {
            EventKind::Finished { detail: last_words(payload.text("/last_assistant_message")), tasks: tasks(payload) }
        }
        "StopFailure" => {
            EventKind::Failed { detail: api_error(&payload.id("/error"), payload.text("/last_assistant_message")) }
        }
        "Interrupt" => EventKind::Interrupted,
        "PreCompact" => EventKind::Busy { detail: "Compacting".to_owned() },
        "PostCompact" if payload.text("/trigger") == "manual" => EventKind::Interrupted,
        "PostCompact" => EventKind::Busy { detail: String::new() },
        // The second comes from our plugin.
        "PostModelSwitch" | "Measure" => EventKind::Measured,
        // A Notification only repeats a dialog or a stop, seconds later and without saying whose.
        _ => return None,
    })
}

fn tasks(payload: &Payload) -> Option<Tasks> {
    let mut tasks = Tasks { others: payload.list("/session_crons").map_or(0, <[Value]>::len), ..Tasks::default() };
    let is_over =
        |task: &&Value| matches!(task["status"].as_str(), Some("completed" | "failed" | "killed" | "stopped"));
    for task in payload.list("/background_tasks")?.iter().filter(|task| !is_over(task)).take(TASKS_KEPT) {
        match task["type"].as_str() {
            Some("subagent") => {
                tasks.subagents.push(text::first_chars(task["id"].as_str().unwrap_or_default(), 128).to_owned())
            }
            Some("shell") => tasks.shells += 1,
            Some("teammate") => tasks.has_teammates = true,
            _ => tasks.others += 1,
        }
    }
    Some(tasks)
}
