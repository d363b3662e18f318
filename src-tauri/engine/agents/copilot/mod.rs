//! GitHub Copilot CLI. Its hooks say nothing at an approval, a refusal or Esc, nor when it gives up on an API error.
//! Its session's log does.
//!
//! It takes no answer or reply: it draws no dialog while a hook waits, and runs extensions only with `--experimental`.

mod events;
mod feed;
mod history;
mod log;
#[cfg(test)]
mod replay;
mod request;
mod session_files;
mod start;
mod usage;
mod wiring;

use std::path::{Path, PathBuf};

use super::command_line::plain_role;
use super::launched::Layers;
use super::request::Request;
use super::wiring::{Obstacle, Wire, WiringTarget};
use super::{Agent, Launched, Payload, Progress, Reading, Role, Running, Spec, Startup, VariableFile, Variables};
use crate::status::{Event, Facts, WrittenUsage};

pub struct Copilot;

const SPEC: Spec = Spec {
    restarts_as_child: true,
    history: Some(&Copilot),
    feed: Some(&Copilot),
    folder_variable: Some(FOLDER_VARIABLE),
    hooks_file: Some(r#""${COPILOT_HOME:-.copilot}/hooks/dotbar.json""#),
    launch_folders: &["session-state/.session-operation-locks"],
    child_variables: &[
        "COPILOT_CLI",
        "COPILOT_CLI_BINARY_VERSION",
        "COPILOT_CLI_RESOLVED_DIST_DIR",
        "COPILOT_AGENT_SESSION_ID",
        "COPILOT_LOADER_PID",
    ],
    api_hosts: &["api.githubcopilot.com"],
    proxy_variables: &["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"],
    ..Spec::named("copilot", "Copilot CLI")
};

const FOLDER_VARIABLE: &str = "COPILOT_HOME";
const UTILITIES: &str = "app login help init config update version workflow sessions memories plugin mcp skill \
    instruction lsp sandbox completion";

impl Agent for Copilot {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn role(&self, arguments: &[String]) -> Role {
        plain_role(arguments, UTILITIES, &["-p", "--prompt", "--acp", "--server", "--headless", "--environment-host"])
    }

    fn folder(&self, home: &Path, variable: Variables) -> PathBuf {
        home.join(variable(FOLDER_VARIABLE).as_deref().unwrap_or(".copilot"))
    }

    /// Any proxy variable beats the setting, which therefore stands for the last of them.
    fn variable_files(&self, startup: &Startup) -> Vec<VariableFile> {
        vec![VariableFile::json(startup.folder.join("settings.json"), |settings: serde_json::Value| {
            settings["proxyUrl"].as_str().map(|url| ("HTTP_PROXY".to_owned(), url.to_owned())).into_iter().collect()
        })]
    }

    fn decode(&self, payload: &Payload) -> Event {
        events::decode(payload)
    }

    fn read(&self, folder: &Path, running: &Running, facts: &Facts) -> Reading {
        session_files::read(folder, running, facts).unwrap_or_default()
    }

    fn title_file(&self, _folder: &Path, facts: &Facts) -> Option<PathBuf> {
        let log = Some(Path::new(facts.transcript())).filter(|log| log.is_absolute())?;
        Some(log.with_file_name(session_files::WORKSPACE))
    }

    fn request(&self, payload: &Payload) -> Option<Request> {
        request::of_hook(payload)
    }

    fn usage(&self, transcript: &Path) -> WrittenUsage {
        usage::written(transcript)
    }

    fn wiring(&self, target: &WiringTarget) -> Vec<Wire> {
        wiring::wires(target)
    }

    fn launch_obstacles(&self, launched: &Launched) -> Vec<Obstacle> {
        start::obstacles(launched)
    }

    fn progress(&self, launched: &Launched) -> Progress {
        start::progress(launched)
    }

    fn obstacles(&self, folder: &Path) -> Vec<Obstacle> {
        Vec::from_iter(Layers::of_json([folder.join("settings.json")]).obstacle_if(start::HOOKS_DISABLED, true))
    }
}
