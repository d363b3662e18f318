//! pi, through an extension.

mod channel;
mod feed;
mod history;
#[cfg(test)]
mod replay;
mod start;

use std::path::{Path, PathBuf};

pub(super) use history::{SESSIONS_VARIABLE, chosen_place, usual_place};

use super::command_line::plain_role;
use super::tools::{ToolCall, api_error, question};
use super::wiring::{Wire, WiringTarget};
use super::{Agent, Launched, Payload, Progress, Role, Spec, Startup, VariableFile, Variables, extensions};
use crate::status::{CallId, Dialog, Ending, Event, EventKind, Need, Queue, last_words};

pub struct Pi;

const SPEC: Spec = Spec {
    history: Some(&Pi),
    feed: Some(&Pi),
    channel: Some(&Pi),
    folder_variable: Some(FOLDER_VARIABLE),
    // It locks its settings there as it starts.
    launch_folders: &[""],
    child_variables: &["PI_CODING_AGENT"],
    resume_word: "--session",
    may_share_session_unseen: true,
    proxy_variables: &["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"],
    socks_schemes: &["socks5"],
    ..Spec::named("pi", "pi")
};

pub(super) const FOLDER_VARIABLE: &str = "PI_CODING_AGENT_DIR";
/// An extension's dialog belongs to no tool call, and only one is open at a time.
const PROMPT: CallId = 0;

impl Agent for Pi {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn is_installed_at(&self, path: &str) -> bool {
        path.contains("/pi-coding-agent/dist/") && path.ends_with("/cli.js") && !path.contains("/@oh-my-pi/")
    }

    fn role(&self, arguments: &[String]) -> Role {
        plain_role(arguments, "install remove uninstall update list config", &["-p", "--print", "--mode", "--export"])
    }

    fn folder(&self, home: &Path, variable: Variables) -> PathBuf {
        let given = variable(FOLDER_VARIABLE);
        home.join(given.as_deref().map_or(".pi/agent", |path| path.strip_prefix("~/").unwrap_or(path)))
    }

    fn variable_files(&self, startup: &Startup) -> Vec<VariableFile> {
        vec![VariableFile::json(startup.folder.join("settings.json"), |settings: serde_json::Value| {
            let proxy = settings["httpProxy"].as_str().into_iter();
            proxy.flat_map(|url| ["HTTPS_PROXY", "HTTP_PROXY"].map(|name| (name.to_owned(), url.to_owned()))).collect()
        })]
    }

    fn decode(&self, payload: &Payload) -> Event {
        Event { kind: event_kind(payload), about: payload.about(), usage: payload.usage(), ..Event::default() }
    }

    fn progress(&self, launched: &Launched) -> Progress {
        start::screen(launched).into()
    }

    fn wiring(&self, target: &WiringTarget) -> Vec<Wire> {
        extensions::wires(target, "extensions", include_str!("extension.js"), include_str!("answers.js"))
    }
}

pub(super) fn tool_call(payload: &Payload) -> ToolCall<'_> {
    ToolCall::new(payload.text("/toolName"), &payload.0["args"], payload.text("/cwd"))
        .with_id(payload.text("/toolCallId"))
}

pub(super) fn ending(payload: &Payload) -> Ending {
    match payload.text("/last_message/stopReason") {
        "aborted" => Ending::Interrupted,
        "error" => Ending::Failed(api_error("", payload.text("/last_message/errorMessage"))),
        _ => {
            let parts = payload.list("/last_message/content").into_iter().flatten();
            Ending::Finished(last_words(&Vec::from_iter(parts.filter_map(|part| part["text"].as_str())).join("\n\n")))
        }
    }
}

fn event_kind(payload: &Payload) -> Option<EventKind> {
    let (is_idle, is_manual) = (payload.0["idle"] == true, payload.text("/reason") == "manual");
    Some(match payload.event_name() {
        "session_start" | "session_switch" => EventKind::Opened,
        "session_shutdown" if matches!(payload.text("/reason"), "" | "quit") => EventKind::Closed,
        "session_info_changed" => EventKind::Retitled,
        "model_select" | "session_tree" | "auto_compaction_end" => EventKind::Measured,
        "session_compact" if !is_manual => EventKind::Measured,
        // A command or an extension may take the input, so only `agent_start` shows that a turn began.
        "input" if payload.text("/source") != "extension" && !payload.text("/text").starts_with(['/', '!']) => {
            EventKind::typed(payload.text("/text"))
        }
        "agent_start" => EventKind::prompted("", false),
        "tool_execution_start" => tool_call(payload).started(),
        "tool_execution_end" => tool_call(payload).ended(),
        // A screen of an extension's own, at the prompt, is one that the user opened.
        "ui_prompt_start" if is_idle && payload.text("/kind") == "custom" => return None,
        "ui_prompt_start" => {
            let is_permission = matches!(payload.text("/kind"), "confirm" | "select");
            let (need, brief) =
                if is_permission { (Need::Permission, "Confirm") } else { (Need::Question, "Question") };
            let asked = question(brief, payload.text("/title"));
            EventKind::Asked(Dialog { need, call: Some(PROMPT), queue: Queue::OldestNext, ..asked })
        }
        "ui_prompt_end" if is_idle => EventKind::Interrupted,
        "ui_prompt_end" => EventKind::ToolEnded { call: PROMPT },
        // It fires for each retry.
        "agent_end" => EventKind::Ending(ending(payload)),
        "agent_settled" if payload.0["aborted"] == true => EventKind::Interrupted,
        "agent_settled" => EventKind::Settled { detail: String::new() },
        "session_before_compact" if is_manual => EventKind::Busy { detail: "Compacting".to_owned() },
        "session_compact" | "session_compact_failed" if is_manual => EventKind::Interrupted,
        _ => return None,
    })
}
