//! Claude Code.

mod events;
mod session_file;
mod wiring;

use std::path::{Path, PathBuf};

pub(super) use events::decode;

use super::{Agent, Payload, Reading, Role, has_any};
use crate::install::{Site, Wire};
use crate::process::Running;
use crate::status::{Event, Facts};

pub struct Claude;

const UTILITIES: [&str; 13] = [
    "auth",
    "config",
    "doctor",
    "install",
    "logs",
    "mcp",
    "migrate-installer",
    "plugin",
    "plugins",
    "setup-token",
    "stop",
    "update",
    "upgrade",
];

impl Agent for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn display_name(&self) -> &'static str {
        "Claude Code"
    }

    fn is_installed_at(&self, path: &str) -> bool {
        path.contains("/claude/versions/") || path.ends_with("/claude-code/cli.js") || path.starts_with("claude bg-")
    }

    fn role(&self, arguments: &[String]) -> Role {
        let first = arguments.first().map_or("", String::as_str);
        if first == "daemon" || has_any(arguments, &["--bg-pty-host", "--bg-spare"]) {
            Role::Host
        } else if UTILITIES.contains(&first)
            || has_any(arguments, &["-p", "--print", "--bg", "--json", "-v", "--version", "-h", "--help"])
        {
            Role::Headless
        } else {
            Role::Interactive
        }
    }

    fn folder(&self, home: &Path, variable: &dyn Fn(&str) -> Option<String>) -> PathBuf {
        home.join(variable("CLAUDE_CONFIG_DIR").as_deref().unwrap_or(".claude"))
    }

    fn decode(&self, payload: &Payload) -> Event {
        decode(payload)
    }

    fn state_file(&self, folder: &Path, running: &Running, _facts: &Facts) -> Option<PathBuf> {
        Some(self.launch_folder(folder)?.join(format!("{}.json", running.process.id.pid)))
    }

    fn launch_folder(&self, folder: &Path) -> Option<PathBuf> {
        Some(folder.join("sessions"))
    }

    fn read(&self, state_file: &Path, running: &Running) -> Option<Reading> {
        Some(session_file::SessionFile::of(state_file, running.process.id)?.reading())
    }

    fn wiring(&self, site: &Site) -> Vec<Wire> {
        wiring::wires(site)
    }
}
