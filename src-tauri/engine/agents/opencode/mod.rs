//! opencode, through a plugin.

mod channel;
mod database;
mod events;
mod feed;
mod history;
mod parts;
#[cfg(test)]
mod replay;
mod request;

use std::path::{Path, PathBuf};

use super::command_line::plain_role;
use super::request::Request;
use super::wiring::{Obstacle, Wire, WiringTarget};
use super::{Agent, Launched, Payload, Role, Runner, Spec, Variables, extensions};
use crate::status::Event;

pub struct Opencode;

const SPEC: Spec = Spec {
    history: Some(&Opencode),
    feed: Some(&Opencode),
    channel: Some(&Opencode),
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

    /// A session has no file of its own, and gets its id only with its first prompt.
    fn has_conversation(&self, _transcript: &Path) -> bool {
        true
    }

    fn runner(&self, arguments: &[String]) -> Runner {
        if arguments.first().is_some_and(|verb| verb == "attach") { Runner::Server } else { Runner::Tab }
    }

    fn decode(&self, payload: &Payload) -> Event {
        events::decode(payload)
    }

    fn request(&self, payload: &Payload) -> Option<Request> {
        request::of_event(payload)
    }

    fn launch_obstacles(&self, launched: &Launched) -> Vec<Obstacle> {
        launched.switched_off_by(&["--pure"], &["OPENCODE_PURE"])
    }

    fn wiring(&self, target: &WiringTarget) -> Vec<Wire> {
        extensions::wires(target, "plugins", include_str!("plugin.js"), include_str!("answers.js"))
    }
}
