//! Connecting agents and disconnecting them. Each is planned first, so that it can be shown.

mod connect;
mod disconnect;
mod health;
mod json_edit;
mod json_text;
pub mod login;
mod manifest;
mod plan;
pub mod program;
#[cfg(test)]
mod round_trips;
mod toml_text;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

pub use connect::{Connection, offered_profile};
pub use disconnect::Disconnection;
pub use health::offer;
pub use json_edit::Edit;
pub use manifest::Manifest;
pub use plan::{Preview, PreviewedFile, read_settings};
pub use toml_text::TomlEdit;

use crate::agents::{self, Agent};
use crate::process::Running;
use crate::{Engine, child, text};

/// Not under `$XDG_DATA_HOME`: this is how a program with no variables finds everything else.
pub const DATA_UNDER_HOME: &str = ".local/share/dotbar";
pub const PROGRAM_UNDER_HOME: &str = ".local/share/dotbar/bin/status";

/// What the user can choose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct Options {
    /// Leave the tabs' colours and badges alone.
    pub titles_only: bool,
    /// Teach the agent to declare why it stops.
    pub skill: bool,
    /// Let it do so without a dialog.
    pub permission: bool,
    /// Link `status` into `~/.local/bin`.
    pub link: bool,
    /// Take the profile that [`offered_profile`] names.
    pub profile: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { titles_only: false, skill: true, permission: true, link: false, profile: true }
    }
}

/// One thing that an agent needs in its folder.
pub enum Wire {
    Json {
        path: PathBuf,
        edits: Vec<Edit>,
    },
    Toml {
        path: PathBuf,
        edit: TomlEdit,
    },
    /// A file that is ours alone.
    File {
        path: PathBuf,
        text: String,
        why: &'static str,
    },
}

/// One settings folder of one agent.
pub struct Site<'a> {
    pub agent: &'static dyn Agent,
    pub folder: PathBuf,
    pub options: &'a Options,
    engine: &'a Engine,
    release: OnceCell<Option<[u32; 3]>>,
}

/// The same text on every machine and in every release. If the program is missing or cannot run here,
/// `cat` takes the payload in its place, so the agent sees neither a failure nor a broken pipe.
pub fn hook_command(agent: &dyn Agent) -> String {
    format!(r#""$HOME/{PROGRAM_UNDER_HOME}" hook {} >/dev/null 2>&1 || cat >/dev/null 2>&1 || true"#, agent.name())
}

impl Site<'_> {
    pub fn hook(&self, event: &str, timeout_seconds: u32) -> Edit {
        self.hook_with(event, json!({"timeout": timeout_seconds}))
    }

    /// `handler` has the keys that this agent takes besides the command.
    pub fn hook_with(&self, event: &str, mut handler: serde_json::Value) -> Edit {
        (handler["type"], handler["command"]) = (json!("command"), json!(hook_command(self.agent)));
        Edit::append(
            &["hooks", event],
            json!({"hooks": [handler]}),
            "Add hooks that tell Dotbar what the agent is doing.",
        )
    }

    /// Of all the copies of the agent that could read this folder.
    pub fn oldest_release(&self, otherwise_known: impl FnOnce() -> Option<[u32; 3]>) -> Option<[u32; 3]> {
        *self.release.get_or_init(|| self.oldest_on_path().into_iter().chain(otherwise_known()).min())
    }

    fn oldest_on_path(&self) -> Option<[u32; 3]> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute()).chain([self
            .engine
            .paths
            .home
            .join(".local/bin")]);
        let copies: BTreeSet<_> =
            folders.map(|folder| folder.join(self.agent.name())).filter(|program| program.is_file()).collect();
        let said = copies
            .iter()
            .filter_map(|program| child::run(Command::new(program).arg("--version"), Duration::from_secs(5)).ok());
        said.filter_map(|output| output.split_whitespace().find_map(text::version)).min()
    }
}

fn default_folder(engine: &Engine, agent: &dyn Agent) -> PathBuf {
    agent.folder(&engine.paths.home, &|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
}

/// The folder that our own variables give, and those that were connected before.
pub fn known_folders(engine: &Engine, agent: &dyn Agent) -> BTreeSet<PathBuf> {
    let recorded = engine.manifest.connections.iter().filter(|connection| connection.agent == agent.name());
    recorded.map(|connection| connection.folder.clone()).chain([default_folder(engine, agent)]).collect()
}

/// The agents that this user has: running, with a settings folder, or on PATH.
pub fn found(engine: &Engine, running: &[Running]) -> Vec<&'static dyn Agent> {
    let is_found = |agent: &&dyn Agent| {
        running.iter().any(|running| running.agent.name() == agent.name())
            || known_folders(engine, *agent).iter().any(|folder| folder.is_dir())
            || child::on_path(agent.name()).is_some()
    };
    agents::ALL.iter().copied().filter(is_found).collect()
}

fn uninstalled_marker(engine: &Engine) -> PathBuf {
    engine.store.folder.join("uninstalled")
}

/// After `status uninstall`, a supervisor that still runs leaves the tabs alone.
pub fn was_uninstalled(engine: &Engine) -> bool {
    uninstalled_marker(engine).exists()
}
