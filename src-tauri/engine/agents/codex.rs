//! Codex: recognised, so that its tabs can be declared and listed. It has no hooks of ours.

use std::path::{Path, PathBuf};

use super::{Agent, Payload, Role, claude, has_any, subcommand};
use crate::install::{Site, Wire};
use crate::status::Event;

pub struct Codex;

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
const UTILITIES: [&str; 16] = [
    "exec",
    "e",
    "review",
    "login",
    "logout",
    "mcp",
    "mcp-server",
    "completion",
    "sandbox",
    "debug",
    "apply",
    "a",
    "features",
    "plugin",
    "update",
    "doctor",
];

impl Agent for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn display_name(&self) -> &'static str {
        "Codex"
    }

    fn role(&self, arguments: &[String]) -> Role {
        match subcommand(arguments, &VALUED_FLAGS) {
            "app-server" => Role::Host,
            word if UTILITIES.contains(&word) || has_any(arguments, &["-V", "--version", "-h", "--help"]) => {
                Role::Headless
            }
            _ => Role::Interactive,
        }
    }

    fn folder(&self, home: &Path, variable: &dyn Fn(&str) -> Option<String>) -> PathBuf {
        home.join(variable("CODEX_HOME").as_deref().unwrap_or(".codex"))
    }

    fn decode(&self, payload: &Payload) -> Event {
        claude::decode(payload)
    }

    fn wiring(&self, _site: &Site) -> Vec<Wire> {
        Vec::new()
    }
}
