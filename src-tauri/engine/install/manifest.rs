//! What `install` resolved, and what it changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::DATA_UNDER_HOME;
use super::json_edit::Undo;
use super::toml_text::TomlUndo;
use crate::error::Doing;
use crate::{Result, files};

/// `install.json`. Every hook reads it, so it stays small.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pub state_home: Option<PathBuf>,
    pub config_home: Option<PathBuf>,
    pub profile: Option<String>,
    pub connections: Vec<Connected>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Connected {
    pub agent: String,
    pub folder: PathBuf,
    pub since_ms: i64,
    /// The agent's release when it was connected, where its hooks depend on that.
    pub release: Option<[u32; 3]>,
}

/// `changes.json`: how to take out what we put into each file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Ledger(pub BTreeMap<PathBuf, Entry>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Entry {
    pub agent: String,
    /// The file, and the folders above it, if they did not exist before.
    pub created: Vec<PathBuf>,
    /// For a settings file.
    pub undo: Vec<Undo>,
    pub toml_undo: Option<TomlUndo>,
    /// For a file that is ours alone: a hash of what we wrote.
    pub written: Option<u32>,
}

fn save(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value).doing("write", path)? + "\n";
    if files::read(path, files::MIB).is_ok_and(|stored| stored.as_deref() == Some(json.as_bytes())) {
        return Ok(());
    }
    files::replace_durably(path, json.as_bytes(), 0o600)
}

impl Manifest {
    pub fn path(home: &Path) -> PathBuf {
        home.join(DATA_UNDER_HOME).join("install.json")
    }

    pub fn read(home: &Path) -> Self {
        files::read_json(&Self::path(home)).unwrap_or_default()
    }

    pub(super) fn save(&self, home: &Path) -> Result<()> {
        save(&Self::path(home), self)
    }

    pub fn connected_ms(&self, agent: &str, folder: &Path) -> Option<i64> {
        self.connections
            .iter()
            .find(|connected| connected.agent == agent && connected.folder == folder)
            .map(|connected| connected.since_ms)
    }
}

impl Ledger {
    pub fn path(home: &Path) -> PathBuf {
        home.join(DATA_UNDER_HOME).join("changes.json")
    }

    pub fn read(home: &Path) -> Self {
        files::read_json(&Self::path(home)).unwrap_or_default()
    }

    pub fn save(&self, home: &Path) -> Result<()> {
        save(&Self::path(home), self)
    }
}
