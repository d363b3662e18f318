//! What `install` has recorded: the folders, the connected agents and the user's choices. Paths follow HOME when it moves.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::Doing;
use crate::{Result, edit, files};

/// This ignores `$XDG_DATA_HOME`, because it is how a program with no variables finds everything else.
pub const DATA_UNDER_HOME: &str = ".local/share/dotbar";
pub const PROGRAM_UNDER_HOME: &str = ".local/share/dotbar/bin/status";
pub const STATE_UNDER_HOME: &str = ".local/state";
pub const CONFIG_UNDER_HOME: &str = ".config";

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
    /// The agents that the user disconnected. Each is connected again only when it is named.
    pub disconnected: BTreeSet<String>,
    /// Whether the link that Asylum calls should lead to us.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asylum: Option<bool>,
}

/// One settings folder that has our hooks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Connected {
    pub agent: String,
    pub folder: PathBuf,
    pub since_ms: i64,
    /// The agent's release when it was connected, where its hooks depend on that.
    pub release: Option<[u32; 3]>,
}

/// What an agent gets besides its hooks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parts {
    pub skill: bool,
    pub permission: bool,
    /// The Inbox may answer it and give it prompts.
    #[serde(default)]
    pub answers: bool,
    /// Its own desktop notifications are off, since the app gives them. It is `None` until the user has been asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quiet: Option<bool>,
}

impl Parts {
    pub const ALL: Self = Self { skill: true, permission: true, answers: true, quiet: Some(true) };
    pub const NONE: Self = Self { skill: false, permission: false, answers: false, quiet: None };
    /// What the first install gives unless the user chooses otherwise.
    pub const USUAL: Self = Self { answers: false, quiet: None, ..Self::ALL };
}

/// Writes nothing if the file says the same already, or if there is no file and nothing to say.
pub(crate) fn save<T: Serialize + Default + PartialEq>(path: &Path, value: &T) -> Result<()> {
    let json = serde_json::to_string_pretty(value).doing("write", path)? + "\n";
    if edit::read(path).is_ok_and(|stored| stored.map_or(*value == T::default(), |stored| stored == json)) {
        return Ok(());
    }
    files::replace_durably(path, json.as_bytes(), 0o600)
}

/// Moves a path that was under the former HOME to the same place under this one.
pub(crate) fn follow_home(path: &mut PathBuf, old_home: Option<&Path>, home: &Path) {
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
            follow_home(path, manifest.home.as_deref(), home);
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
        // Each agent of that release had its default folder in one of these three shapes. A variable may have named a
        // folder of any of them, so one counts only if it has come along to this HOME.
        let theirs = self.connections.iter().flat_map(|Connected { agent, folder, .. }| {
            let shapes = [format!(".{agent}"), format!(".{agent}/agent"), format!(".config/{agent}")];
            shapes.into_iter().filter(|shape| home.join(shape).exists()).map(move |shape| (folder, shape.into()))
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

    pub(crate) fn save(&self, home: &Path) -> Result<()> {
        save(&Self::path(home), self)
    }

    /// Whether `install` has yet to run.
    pub fn is_blank(&self) -> bool {
        self.state_home.is_none()
    }

    pub fn connections_of(&self, agent: &str) -> impl Iterator<Item = &Connected> {
        self.connections.iter().filter(move |connected| connected.agent == agent)
    }

    pub fn takes_answers(&self, agent: &str) -> bool {
        self.parts.get(agent).is_some_and(|parts| parts.answers) && !self.disconnected.contains(agent)
    }

    pub fn connected_ms(&self, agent: &str, folder: &Path) -> Option<i64> {
        let is_it = |connected: &&Connected| connected.agent == agent && connected.folder == folder;
        Some(self.connections.iter().find(is_it)?.since_ms)
    }
}
