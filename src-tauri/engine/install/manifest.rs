//! What `install` resolved, and what it changed. Paths under HOME follow it when it moves.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::json_edit::Undo;
use super::toml_text::TomlUndo;
use super::{DATA_UNDER_HOME, Parts, plan};
use crate::error::Doing;
use crate::files::Lock;
use crate::paths::{CONFIG_UNDER_HOME, STATE_UNDER_HOME};
use crate::{Engine, Result, agents, files, refusal};

/// `install.json`. Every hook reads it, so it stays small.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    /// What HOME was when this and the ledger were written.
    pub home: Option<PathBuf>,
    pub state_home: Option<PathBuf>,
    pub config_home: Option<PathBuf>,
    pub profile: Option<String>,
    pub connections: Vec<Connected>,
    /// What the user chose, by agent.
    pub parts: BTreeMap<String, Parts>,
    /// Agents that the user disconnected. Each is connected again only when it is named.
    pub disconnected: BTreeSet<String>,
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

/// Writes nothing if the file says the same already, or if there is no file and nothing to say.
fn save<T: Serialize + Default + PartialEq>(path: &Path, value: &T) -> Result<()> {
    let json = serde_json::to_string_pretty(value).doing("write", path)? + "\n";
    if plan::read(path).is_ok_and(|stored| stored.map_or(*value == T::default(), |stored| stored == json)) {
        return Ok(());
    }
    files::replace_durably(path, json.as_bytes(), 0o600)
}

/// Keeps other installs waiting. It is on HOME because `uninstall` removes our own folder.
pub(super) fn take_turn(home: &Path) -> Result<Lock> {
    Lock::on_folder(home, Duration::from_secs(30))
}

/// The turn to change what was planned from these records, unless another install has changed them since.
pub(super) fn take_turn_if_unchanged(engine: &Engine, ledger: &Ledger) -> Result<Lock> {
    let turn = take_turn(&engine.paths.home)?;
    let is_same = Manifest::read(&engine.paths.home) == engine.manifest && Ledger::read(engine)? == *ledger;
    is_same.then_some(turn).ok_or_else(|| refusal!("another install ran after the preview"; "run this again"))
}

fn follow(path: &mut PathBuf, old_home: Option<&Path>, home: &Path) {
    if let Some(rest) = old_home.and_then(|old| path.strip_prefix(old).ok()) {
        *path = home.join(rest);
    }
}

impl Manifest {
    pub fn path(home: &Path) -> PathBuf {
        home.join(DATA_UNDER_HOME).join("install.json")
    }

    pub fn read(home: &Path) -> Self {
        let mut manifest: Self = files::read_json(&Self::path(home)).unwrap_or_default();
        manifest.home = manifest.home.take().or_else(|| manifest.implied_home(home));
        let folders = manifest.connections.iter_mut().map(|connected| &mut connected.folder);
        for path in folders.chain(&mut manifest.state_home).chain(&mut manifest.config_home) {
            follow(path, manifest.home.as_deref(), home);
        }
        // Release 0.1.0 listed a folder again when it was connected from a new HOME.
        let mut seen = BTreeSet::new();
        manifest.connections.retain(|connected| seen.insert((connected.agent.clone(), connected.folder.clone())));
        manifest
    }

    /// Release 0.1.0 did not record HOME, but each default folder that it recorded begins with it.
    fn implied_home(&self, home: &Path) -> Option<PathBuf> {
        let own = [(&self.state_home, STATE_UNDER_HOME), (&self.config_home, CONFIG_UNDER_HOME)];
        let own = own.into_iter().filter_map(|(folder, default)| Some((folder.as_ref()?, PathBuf::from(default))));
        let theirs = self.connections.iter().filter_map(|connected| {
            Some((&connected.folder, agents::named(&connected.agent)?.folder(Path::new(""), &|_| None)))
        });
        // The agents' folders come first, since that release's hooks may have made our own again at the former place.
        let defaults = theirs.chain(own).filter(|(folder, default)| folder.ends_with(default));
        let implied: Vec<_> = defaults
            .filter_map(|(folder, default)| Some((folder, folder.ancestors().nth(default.iter().count())?)))
            .collect();
        // A variable may name a folder that only looks like a default, so two must agree on a HOME that moved or was copied.
        let was_home = |folder: &Path, above: &Path| {
            implied.iter().filter(|(_, other)| *other == above).count() > 1
                && (!folder.exists() || Self::path(above).exists())
        };
        implied.iter().find(|(folder, above)| *above == home || was_home(folder, above)).map(|(_, above)| above.into())
    }

    pub(super) fn save(&self, home: &Path) -> Result<()> {
        save(&Self::path(home), self)
    }

    /// Whether `install` has yet to run.
    pub fn is_blank(&self) -> bool {
        self.state_home.is_none()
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

    /// A damaged one is refused, since writing over it would lose the user's own values.
    pub fn read(engine: &Engine) -> Result<Self> {
        let (old_home, home) = (engine.manifest.home.as_deref(), &engine.paths.home);
        let file = Self::path(home);
        let stored: Self = plan::read(&file)?.map_or(Ok(Self::default()), |text| {
            serde_json::from_str(&text).map_err(|error| {
                refusal!(
                    "{} is damaged ({error})", file.display();
                    "restore it, or delete it and give up an exact undo"
                )
            })
        })?;
        // Where a file is listed under both, the entry from the former HOME knows what the user first had.
        let (moved, others): (Vec<_>, Vec<_>) =
            stored.0.into_iter().partition(|(path, _)| old_home.is_some_and(|old| path.starts_with(old)));
        let followed = others.into_iter().chain(moved).map(|(mut path, mut entry)| {
            entry.created.iter_mut().chain([&mut path]).for_each(|path| follow(path, old_home, home));
            (path, entry)
        });
        Ok(Self(followed.collect()))
    }

    pub fn save(&self, home: &Path) -> Result<()> {
        save(&Self::path(home), self)
    }
}
