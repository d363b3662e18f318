//! opencode, through a plugin.

#[cfg(test)]
mod replay;

use std::path::{Path, PathBuf};

use super::command_line::plain_role;
use super::tools::{ToolCall, api_error};
use super::wiring::{Wire, WiringTarget};
use super::{Agent, Payload, Role, Runner, Spec, Variables, extensions};
use crate::status::{About, Ending, Event, EventKind, Queue};

pub struct Opencode;

const SPEC: Spec = Spec {
    folder_variable: Some(FOLDER_VARIABLE),
    child_variables: &["OPENCODE", "OPENCODE_PID"],
    resume_word: "--session",
    short_resume_word: Some("-s"),
    proxy_variables: &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
    ..Spec::named("opencode", "opencode")
};

const FOLDER_VARIABLE: &str = "XDG_CONFIG_HOME";
const UTILITIES: &str = "run serve web acp mcp auth providers agent upgrade uninstall models stats export import github session debug completion db plugin";

impl Agent for Opencode {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn is_installed_at(&self, path: &str) -> bool {
        path.ends_with("/.opencode")
    }

    fn role(&self, arguments: &[String]) -> Role {
        plain_role(arguments, UTILITIES, &[])
    }

    fn folder(&self, home: &Path, variable: Variables) -> PathBuf {
        home.join(variable(FOLDER_VARIABLE).as_deref().unwrap_or(".config")).join("opencode")
    }

    fn runner(&self, arguments: &[String]) -> Runner {
        if arguments.first().is_some_and(|verb| verb == "attach") { Runner::Server } else { Runner::Tab }
    }

    fn decode(&self, payload: &Payload) -> Event {
        let mut about = About { session_id: payload.id("/sessionID"), ..payload.about() };
        if about.title.starts_with("New session - ") {
            about.title.clear();
        }
        Event { thread: payload.id("/agent_id"), kind: event_kind(payload), about }.with_queue(Queue::OldestNext)
    }

    fn wiring(&self, target: &WiringTarget) -> Vec<Wire> {
        extensions::wires(target, "plugins", include_str!("plugin.js"))
    }
}

fn event_kind(payload: &Payload) -> Option<EventKind> {
    let call =
        |name, input, id| ToolCall::new(payload.text(name), input, payload.text("/cwd")).with_id(payload.text(id));
    Some(match payload.event_name() {
        "launched" => EventKind::Opened,
        "session.updated" => EventKind::Retitled,
        "chat.message" => EventKind::prompted(payload.text("/prompt"), !payload.text("/prompt").is_empty()),
        "session.status" if matches!(payload.text("/status/type"), "busy" | "retry") => EventKind::StillBusy,
        "tool.execute.before" => call("/tool", &payload.0["args"], "/callID").started(),
        "tool.execute.after" => call("/tool", &payload.0["args"], "/callID").ended(),
        "permission.asked" => EventKind::Asked(call("/permission", &payload.0["metadata"], "/id").permission()),
        "question.asked" => EventKind::Asked(call("/permission", &payload.0, "/id").question()),
        "permission.replied" if payload.text("/reply") == "reject" => EventKind::Ending(Ending::Interrupted),
        "question.rejected" => EventKind::Ending(Ending::Interrupted),
        "permission.replied" | "question.replied" => call("/permission", &payload.0, "/requestID").ended(),
        "session.error" if payload.text("/error/name") == "MessageAbortedError" => {
            EventKind::Ending(Ending::Interrupted)
        }
        "session.error" => EventKind::Ending(Ending::Failed(api_error("", payload.text("/error/data/message")))),
        // It follows every kind of end, and may repeat.
        "session.idle" => EventKind::Settled { detail: payload.headline("/answer") },
        _ => return None,
    })
}
