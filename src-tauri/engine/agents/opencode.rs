//! opencode, through a plugin.

use std::path::{Path, PathBuf};

use super::tools::{ToolCall, api_error};
use super::{Agent, Payload, Role, Runner, Variables, extension, plain_role};
use crate::install::{Site, Wire};
use crate::status::{About, Ending, Event, EventKind, Queue};

pub struct Opencode;

const UTILITIES: &str = "run serve web acp mcp auth providers agent upgrade uninstall models stats export import github session debug completion db plugin";

impl Agent for Opencode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn display_name(&self) -> &'static str {
        "opencode"
    }

    fn is_installed_at(&self, path: &str) -> bool {
        path.ends_with("/.opencode")
    }

    fn role(&self, arguments: &[String]) -> Role {
        plain_role(arguments, UTILITIES, &[])
    }

    fn folder(&self, home: &Path, variable: Variables) -> PathBuf {
        home.join(variable("XDG_CONFIG_HOME").as_deref().unwrap_or(".config")).join("opencode")
    }

    fn folder_variable(&self) -> Option<&'static str> {
        Some("XDG_CONFIG_HOME")
    }

    fn proxy_variables(&self) -> &'static [&'static str] {
        &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]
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

    fn resume_word(&self) -> &'static str {
        "--session"
    }

    fn wiring(&self, site: &Site) -> Vec<Wire> {
        extension::wires(site, "plugins", include_str!("extensions/opencode.js"))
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
