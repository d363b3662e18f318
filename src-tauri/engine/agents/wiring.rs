//! How an agent says what `install` must add to its settings.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::{ALL, Agent};
use crate::edit::{JsonEdit, OwnHooks, TomlEdit};
use crate::manifest::{PROGRAM_UNDER_HOME, Parts};
use crate::{child, text};

/// Every [`Wire::File`] must hold these words, which show that it is ours when no record of it is left.
pub const SIGNATURE: &str = "Added by Dotbar";
pub const WHY_HOOKS: &str = "Add hooks that tell Dotbar what the agent is doing.";
pub const WHY_PERMISSION: &str = "Allow `status set` and `status clear` without a dialog.";
pub const WHY_QUIET: &str = "Turn off its own desktop notifications, since the Dotbar app gives one for each need.";

/// A hook is ours by its program's whole path, never by a part of a name that another tool's hook could share.
pub const OWN_HOOKS: OwnHooks = OwnHooks {
    is_ours: |command| command.starts_with(&format!(r#""$HOME/{PROGRAM_UNDER_HOME}" hook "#)),
    holds_place: |command| {
        ALL.iter().any(|agent| agent.spec().trusts_hooks_by_position && command == hook_command(*agent))
    },
};

/// What an agent needs in one file of its folder.
pub enum Wire {
    /// Entries in the user's JSON file. With no edits, the file is to hold nothing of ours.
    Json { path: PathBuf, edits: Vec<JsonEdit> },
    /// One setting and any hooks in the user's TOML file.
    Toml { path: PathBuf, edit: TomlEdit, hooks: Vec<JsonEdit> },
    /// A file that is ours alone.
    File { path: PathBuf, text: String, why: &'static str },
}

impl Wire {
    pub fn path(&self) -> &Path {
        let (Self::Json { path, .. } | Self::Toml { path, .. } | Self::File { path, .. }) = self;
        path
    }

    pub fn has_hooks(&self) -> bool {
        matches!(self, Self::Json { edits, .. } | Self::Toml { hooks: edits, .. } if edits.iter().any(|edit| edit.hook().is_some()))
    }

    /// Whether the file is the user's, and only some of its entries are ours.
    pub fn is_settings(&self) -> bool {
        !matches!(self, Self::File { .. })
    }
}

/// One settings folder of one agent.
pub struct WiringTarget<'a> {
    pub agent: &'static dyn Agent,
    pub home: &'a Path,
    pub folder: &'a Path,
    pub parts: Parts,
    /// This is false when the wiring is only checked or taken out, so that hooks count in whichever file they are.
    pub may_move_hooks: bool,
    /// The agent's release. If this is empty, [`Self::oldest_release`] fills it by running the agent.
    pub release: OnceCell<Option<[u32; 3]>>,
}

/// The text is the same on every machine and in every release. If the program is missing or cannot run here,
/// `cat` takes the payload in its place, so the agent sees neither a failure nor a broken pipe.
pub fn hook_command(agent: &dyn Agent) -> String {
    format!(r#""$HOME/{PROGRAM_UNDER_HOME}" hook {} >/dev/null 2>&1 || cat >/dev/null 2>&1 || true"#, agent.name())
}

/// The same for a hook that may wait for the user's decision, and so keeps its output.
pub fn waiting_hook_command(agent: &dyn Agent) -> String {
    hook_command(agent).replacen(">/dev/null 2>&1", "--wait 2>/dev/null", 1)
}

/// The commands that need a rule of permission, in each way that an agent may spell our program.
/// `any_arguments` is how the agent's rules say that more words may follow.
pub fn allowed_commands(any_arguments: &str) -> impl Iterator<Item = String> {
    let programs = ["status".to_owned(), format!("~/{PROGRAM_UNDER_HOME}")].into_iter();
    programs.flat_map(move |program| [format!("{program} set{any_arguments}"), format!("{program} clear")])
}

impl WiringTarget<'_> {
    /// `handler` has the keys that this agent takes besides the command, such as a timeout.
    pub fn hook(&self, event: &str, mut handler: Value) -> JsonEdit {
        (handler["type"], handler["command"]) = (json!("command"), json!(hook_command(self.agent)));
        JsonEdit::append(&["hooks", event], json!({"hooks": [handler]}), WHY_HOOKS)
    }

    /// The oldest release among all the copies of the agent that could read this folder.
    pub fn oldest_release(&self, otherwise_known: impl FnOnce() -> Option<[u32; 3]>) -> Option<[u32; 3]> {
        *self.release.get_or_init(|| self.oldest_on_path().into_iter().chain(otherwise_known()).min())
    }

    fn oldest_on_path(&self) -> Option<[u32; 3]> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&path).chain([self.home.join(".local/bin")]);
        let programs = folders.map(|folder| folder.join(self.agent.name()));
        let copies: BTreeSet<_> = programs.filter(|program| program.is_absolute() && program.is_file()).collect();
        let ask = |program| child::run(Command::new(program).arg("--version"), Duration::from_secs(5)).ok();
        copies.iter().filter_map(|program| ask(program)?.split_whitespace().find_map(text::version)).min()
    }
}

/// A reason why our hooks do not run although they are in place.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    pub finding: String,
    pub remedy: &'static str,
}
