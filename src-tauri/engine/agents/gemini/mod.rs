//! Gemini CLI. Its hooks say nothing at Esc or an API error; its chat file does.

mod chat_file;
mod events;
mod history;
#[cfg(test)]
mod replay;
mod start;
mod wiring;

use std::path::{Path, PathBuf};

use super::command_line::plain_role;
use super::launched::Layers;
use super::request::Request;
use super::wiring::{Obstacle, Wire, WiringTarget};
use super::{
    Agent, Launched, Payload, Progress, Reading, Role, Running, Spec, Startup, ToolMarker, VariableFile, Variables,
};
use crate::status::{Event, Facts};

pub struct Gemini;

const SPEC: Spec = Spec {
    history: Some(&Gemini),
    folder_variable: Some(FOLDER_VARIABLE),
    hooks_file: Some(".gemini/settings.json"),
    // It locks its list of projects there as it starts, and saves the answers to its prompts there.
    launch_folders: &[""],
    tool_marker: Some(ToolMarker::Set("GEMINI_CLI_IN_SHELL")),
    draws_only_at_work: true,
    child_variables: &["GEMINI_CLI", "GEMINI_PROJECT_DIR", "GEMINI_SESSION_ID"],
    api_hosts: &["cloudcode-pa.googleapis.com", "generativelanguage.googleapis.com"],
    proxy_variables: &["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"],
    socks_schemes: &["socks5"],
    ..Spec::named("gemini", "Gemini CLI")
};

const FOLDER_VARIABLE: &str = "GEMINI_CLI_HOME";

impl Agent for Gemini {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn is_installed_at(&self, path: &str) -> bool {
        path.ends_with("/gemini-cli/dist/index.js")
    }

    fn role(&self, arguments: &[String]) -> Role {
        let headless_flags = ["-p", "--prompt", "--acp", "--experimental-acp", "--list-sessions"];
        plain_role(arguments, "mcp extensions skills hooks", &headless_flags)
    }

    fn folder(&self, home: &Path, variable: Variables) -> PathBuf {
        home.join(variable(FOLDER_VARIABLE).unwrap_or_default()).join(".gemini")
    }

    /// It reads only the nearest of these files.
    fn variable_files(&self, startup: &Startup) -> Vec<VariableFile> {
        let folders = startup.cwd.ancestors().chain(startup.folder.parent());
        let mut paths = folders.flat_map(|folder| [".gemini/.env", ".env"].map(|name| folder.join(name)));
        let nearest = paths.find(|path| path.exists());
        Vec::from_iter(nearest.map(|path| VariableFile { needs_trust: true, ..VariableFile::dotenv(path) }))
    }

    fn has_conversation(&self, transcript: &Path) -> bool {
        chat_file::has_conversation(transcript)
    }

    fn decode(&self, payload: &Payload) -> Event {
        Event { kind: events::kind(payload), about: payload.about(), ..Event::default() }
    }

    fn read(&self, _folder: &Path, _running: &Running, facts: &Facts) -> Reading {
        let path = Some(Path::new(facts.transcript())).filter(|path| path.is_absolute());
        Reading { file: path.map(Path::to_owned), report: path.and_then(chat_file::last_mishap), ..Reading::default() }
    }

    fn request(&self, payload: &Payload) -> Option<Request> {
        events::request(payload)
    }

    fn wiring(&self, target: &WiringTarget) -> Vec<Wire> {
        wiring::wires(target)
    }

    fn launch_obstacles(&self, launched: &Launched) -> Vec<Obstacle> {
        start::obstacles(launched)
    }

    fn progress(&self, launched: &Launched) -> Progress {
        start::screen(launched).into()
    }

    fn obstacles(&self, folder: &Path) -> Vec<Obstacle> {
        Vec::from_iter(Layers::of_json([folder.join("settings.json")]).obstacle_if(start::HOOKS_ENABLED, false))
    }
}
