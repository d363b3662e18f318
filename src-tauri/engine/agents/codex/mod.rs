//! Codex.

mod link;
mod rollout;
mod wiring;

use std::path::{Path, PathBuf};

use super::tools::ToolCall;
use super::{
    Agent, Daemon, Obstacle, Payload, Reading, Role, Runner, Startup, ToolMarker, VariableFile, Variables, claude,
    has_any, subcommand,
};
use crate::agents::Running;
use crate::install::{Site, Wire};
use crate::status::{Event, EventKind, Facts, Queue};

pub struct Codex;

const OWN_SERVER: &str = "--no-daemon";
const THREAD_VARIABLE: &str = "CODEX_THREAD_ID";
/// A file appears here for each session as its tab launches, long before the first hook.
const LIVE_THREADS: &str = "thread-writer-locks";
const VALUED_FLAGS: [&str; 17] = [
    "-c",
    "--config",
    "-m",
    "--model",
    "-p",
    "--profile",
    "-s",
    "--sandbox",
    "-a",
    "--ask-for-approval",
    "-C",
    "--cd",
    "-i",
    "--image",
    "--enable",
    "--disable",
    "--add-dir",
];
const UTILITIES: &str =
    "exec e review login logout mcp mcp-server completion sandbox debug apply a features plugin update doctor";

fn has_own_server(arguments: &[String]) -> bool {
    has_any(arguments, &[OWN_SERVER])
}

impl Agent for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn display_name(&self) -> &'static str {
        "Codex"
    }

    fn role(&self, arguments: &[String]) -> Role {
        match subcommand(arguments, &VALUED_FLAGS) {
            "app-server" => Role::Daemon,
            word if UTILITIES.split(' ').any(|name| name == word)
                || has_any(arguments, &["-V", "--version", "-h", "--help"]) =>
            {
                Role::Headless
            }
            _ => Role::Interactive,
        }
    }

    fn folder(&self, home: &Path, variable: Variables) -> PathBuf {
        home.join(variable("CODEX_HOME").as_deref().unwrap_or(".codex"))
    }

    fn folder_variable(&self) -> Option<&'static str> {
        Some("CODEX_HOME")
    }

    fn proxy_variables(&self) -> &'static [&'static str] {
        &["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"]
    }

    fn variable_files(&self, startup: &Startup) -> Vec<VariableFile> {
        vec![VariableFile { overrides: true, ..VariableFile::dotenv(startup.folder.join(".env")) }]
    }

    fn runner(&self, arguments: &[String]) -> Runner {
        if has_any(arguments, &["--remote"]) {
            Runner::Server
        } else if has_own_server(arguments) {
            Runner::Tab
        } else {
            Runner::Daemon { unless_flag: OWN_SERVER }
        }
    }

    /// Its hooks are Claude's, but a question raises no dialog event.
    fn decode(&self, payload: &Payload) -> Event {
        let mut event = claude::decode(payload);
        if payload.event_name() == "PreToolUse" && payload.text("/tool_name") == "request_user_input" {
            event.kind = Some(EventKind::Asked(ToolCall::of_hook(payload).question()));
        }
        event.with_queue(Queue::NewestNext)
    }

    fn read(&self, folder: &Path, running: &Running, facts: &Facts) -> Reading {
        if facts.hooks.heard_at.is_some() {
            return rollout::read(folder, facts);
        }
        // Codex asks for trust before it makes a session, so a session without trust means that it was refused.
        let made_ms =
            folder.join(LIVE_THREADS).metadata().and_then(|about| about.modified()).map(crate::clock::unix_ms);
        let has_session = made_ms.is_ok_and(|ms| ms > running.process.id.started_ms());
        Reading { is_unhooked: has_session && !self.obstacles(folder).is_empty(), ..Reading::default() }
    }

    fn launch_folder(&self, folder: &Path) -> Option<PathBuf> {
        Some(folder.join(LIVE_THREADS))
    }

    fn tool_marker(&self) -> Option<ToolMarker> {
        Some(ToolMarker::HoldsThread(THREAD_VARIABLE))
    }

    fn daemon(&self) -> Option<&dyn Daemon> {
        Some(self)
    }

    fn resume_word(&self) -> &'static str {
        "resume"
    }

    fn wiring(&self, site: &Site) -> Vec<Wire> {
        wiring::wires(site)
    }

    fn trusts_hooks_by_position(&self) -> bool {
        true
    }

    fn obstacles(&self, folder: &Path) -> Vec<Obstacle> {
        wiring::obstacles(folder)
    }
}
