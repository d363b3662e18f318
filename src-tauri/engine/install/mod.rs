//! Connecting agents and disconnecting them. Each is planned first, so that it can be shown.

mod choices;
mod connect;
mod disconnect;
mod health;
mod json_edit;
mod json_text;
pub mod login;
mod manifest;
mod plan;
mod preview;
pub mod program;
#[cfg(test)]
mod round_trips;
pub(crate) mod toml_hooks;
mod toml_text;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::json;

pub use choices::{Options, Parts};
pub use connect::{Connection, Outcome};
pub use disconnect::Disconnection;
pub use health::{offer, to_reconnect};
pub use json_edit::Edit;
pub use manifest::Manifest;
pub use plan::{SETTINGS_LIMIT, read_settings};
pub use preview::{Preview, PreviewedFile};
pub use toml_text::TomlEdit;

use crate::agents::Running;
use crate::agents::{self, Agent};
use crate::{Engine, child, text};

/// Not under `$XDG_DATA_HOME`: this is how a program with no variables finds everything else.
pub const DATA_UNDER_HOME: &str = ".local/share/dotbar";
pub const PROGRAM_UNDER_HOME: &str = ".local/share/dotbar/bin/status";
/// Taking one out costs a pass over the file. We put in fewer than twenty.
const OWN_HOOKS_LIMIT: usize = 100;

/// One thing that an agent needs in its folder.
pub enum Wire {
    /// With no edits, the file is to hold nothing of ours.
    Json {
        path: PathBuf,
        edits: Vec<Edit>,
    },
    Toml {
        path: PathBuf,
        edit: TomlEdit,
        hooks: Vec<Edit>,
    },
    /// A file that is ours alone.
    File {
        path: PathBuf,
        text: String,
        why: &'static str,
    },
}

impl Wire {
    pub fn path(&self) -> &Path {
        let (Self::Json { path, .. } | Self::Toml { path, .. } | Self::File { path, .. }) = self;
        path
    }

    fn has_hooks(&self) -> bool {
        matches!(self, Self::Json { edits, .. } | Self::Toml { hooks: edits, .. } if !edits.is_empty())
    }

    fn is_settings(&self) -> bool {
        !matches!(self, Self::File { .. })
    }
}

/// One settings folder of one agent.
pub struct Site<'a> {
    pub agent: &'static dyn Agent,
    pub folder: PathBuf,
    pub parts: Parts,
    /// False when the wiring is only checked or taken out, so hooks count in whichever file they are.
    pub may_move_hooks: bool,
    engine: &'a Engine,
    release: OnceCell<Option<[u32; 3]>>,
}

/// The same text on every machine and in every release. If the program is missing or cannot run here,
/// `cat` takes the payload in its place, so the agent sees neither a failure nor a broken pipe.
pub fn hook_command(agent: &dyn Agent) -> String {
    format!(r#""$HOME/{PROGRAM_UNDER_HOME}" hook {} >/dev/null 2>&1 || cat >/dev/null 2>&1 || true"#, agent.name())
}

/// Ours by its whole path, never by a part of a name that another tool's hook could share.
fn is_our_command(command: &str) -> bool {
    command.starts_with(&format!(r#""$HOME/{PROGRAM_UNDER_HOME}" hook "#))
}

impl<'a> Site<'a> {
    fn new(engine: &'a Engine, agent: &'static dyn Agent, folder: &Path, parts: Parts) -> Self {
        Self { agent, folder: folder.to_owned(), parts, may_move_hooks: true, engine, release: OnceCell::new() }
    }

    /// For a folder that was connected earlier, when the agent was at `release`.
    fn as_it_is(
        engine: &'a Engine,
        agent: &'static dyn Agent,
        folder: &Path,
        parts: Parts,
        release: Option<[u32; 3]>,
    ) -> Self {
        Self { may_move_hooks: false, release: release.into(), ..Self::new(engine, agent, folder, parts) }
    }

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

/// All that `install` may ever have put into this folder, whatever the choices and the agent's release.
fn every_wire(engine: &Engine, agent: &'static dyn Agent, folder: &Path) -> Vec<Wire> {
    agent.wiring(&Site::as_it_is(engine, agent, folder, Parts::ALL, Some([u32::MAX; 3])))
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
