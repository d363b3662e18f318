//! What `install` has changed, and the lock that keeps two installs apart.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::edit::{self, JsonUndo, TomlUndo};
use crate::files::Lock;
use crate::manifest::{self, DATA_UNDER_HOME, Manifest, follow_home};
use crate::{Engine, Result, refusal};

/// `changes.json`: how to take out what we put into each file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Ledger(pub BTreeMap<PathBuf, LedgerEntry>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct LedgerEntry {
    pub agent: String,
    /// The file, and the folders above it, if they did not exist before.
    pub created: Vec<PathBuf>,
    /// These undo our edits to a settings file of the user's.
    pub undo: Vec<JsonUndo>,
    pub toml_undo: Option<TomlUndo>,
    /// A hash of what we wrote, if the file is ours alone.
    pub written: Option<u32>,
}

/// Keeps other installs waiting. The lock is on HOME because `uninstall` removes our own folder.
pub(super) fn take_turn(home: &Path) -> Result<Lock> {
    Lock::on_folder(home, Duration::from_secs(30))
}

/// Takes the turn to change what was planned from these records, unless another install has changed them since.
pub(super) fn take_turn_if_unchanged(engine: &Engine, ledger: &Ledger) -> Result<Lock> {
    let turn = take_turn(&engine.paths.home)?;
    let is_same = Manifest::read(&engine.paths.home) == engine.manifest && Ledger::read(engine)? == *ledger;
    is_same.then_some(turn).ok_or_else(|| refusal!("another install ran after the preview"; "run this again"))
}

impl Ledger {
    pub fn path(home: &Path) -> PathBuf {
        home.join(DATA_UNDER_HOME).join("changes.json")
    }

    /// A damaged ledger is refused, since writing over it would lose the user's own values.
    pub fn read(engine: &Engine) -> Result<Self> {
        let (old_home, home) = (engine.manifest.home.as_deref(), &engine.paths.home);
        let file = Self::path(home);
        let Some(text) = edit::read(&file)? else { return Ok(Self::default()) };
        let stored: Self = serde_json::from_str(&text).map_err(|error| {
            refusal!("{} is damaged ({error})", file.display(); "restore it, or delete it and give up an exact undo")
        })?;
        // Where a file is listed under both, the entry from the former HOME knows what the user first had.
        let (moved, others): (Vec<_>, Vec<_>) =
            stored.0.into_iter().partition(|(path, _)| old_home.is_some_and(|old| path.starts_with(old)));
        let followed = others.into_iter().chain(moved).map(|(mut path, mut entry)| {
            entry.created.iter_mut().chain([&mut path]).for_each(|path| follow_home(path, old_home, home));
            (path, entry)
        });
        Ok(Self(followed.collect()))
    }

    pub fn save(&self, home: &Path) -> Result<()> {
        manifest::save(&Self::path(home), self)
    }
}
