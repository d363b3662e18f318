//! Where Dotbar's files are.

use std::path::{Path, PathBuf};

use crate::manifest::Manifest;
pub use crate::manifest::{CONFIG_UNDER_HOME, DATA_UNDER_HOME, PROGRAM_UNDER_HOME, STATE_UNDER_HOME};
use crate::{Result, files, refusal};

pub const CONFIG_LIMIT: u64 = files::MIB;
pub const KEEP_ONE_CONFIG: &str = "join them into one, and delete the other";
const CONFIG_FILE: &str = "dotbar/config.toml";

/// A variable may be set in one shell and not in the next, and an app started from the desktop has none. So that all of
/// them share one store and one config, what `install` recorded comes before the variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Paths {
    pub home: PathBuf,
    pub state_home: PathBuf,
    pub config_home: PathBuf,
    /// Each folder in which a config would count, in order of rank.
    config_homes: Vec<PathBuf>,
}

/// The folder that an XDG variable names.
pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// A link that leads nowhere counts, since the user has settings there that no other config should stand in for.
fn holds_config(folder: &Path) -> bool {
    let file = folder.join(CONFIG_FILE);
    file.exists() || file.ancestors().take(2).any(|path| path.is_symlink() && !path.exists())
}

pub fn home() -> Result<PathBuf> {
    std::env::home_dir()
        .filter(|home| home.is_absolute())
        .ok_or_else(|| refusal!("HOME is not an absolute path"; "set it"))
}

impl Paths {
    pub fn resolve(home: PathBuf, recorded: &Manifest) -> Self {
        let state_home = recorded.state_home.clone().or_else(|| variable("XDG_STATE_HOME"));
        let state_home = state_home.unwrap_or_else(|| home.join(STATE_UNDER_HOME));
        let (given, default) = (variable("XDG_CONFIG_HOME"), home.join(CONFIG_UNDER_HOME));
        let mut config_homes: Vec<_> = recorded.config_home.iter().chain(&given).chain([&default]).cloned().collect();
        config_homes.dedup();
        // A folder without a config never hides one that has it. Most users have one folder, and their hooks need not look.
        let holding = config_homes.iter().find(|folder| config_homes.len() > 1 && holds_config(folder));
        let config_home = holding.cloned().or(given).unwrap_or(default);
        Self { home, state_home, config_home, config_homes }
    }

    pub fn record_in(&self, manifest: &mut Manifest) {
        (manifest.home, manifest.state_home) = (Some(self.home.clone()), Some(self.state_home.clone()));
        // With neither a config nor a variable, this program knows no better than the last one did.
        if self.config_file().exists() || variable("XDG_CONFIG_HOME").is_some() {
            manifest.config_home = Some(self.config_home.clone());
        }
    }

    pub fn config_file(&self) -> PathBuf {
        self.config_home.join(CONFIG_FILE)
    }

    /// Each place where a config would count, in order of rank.
    pub fn config_places(&self) -> impl Iterator<Item = PathBuf> {
        self.config_homes.iter().map(|folder| folder.join(CONFIG_FILE))
    }

    /// Names a second config that differs from the one in force. With one possible folder, it touches no file.
    pub fn config_conflict(&self) -> Option<String> {
        let text = |folder: &Path| files::read(&folder.join(CONFIG_FILE), CONFIG_LIMIT).ok().flatten();
        let mut others = self.config_homes.iter().filter(|folder| **folder != self.config_home && holds_config(folder));
        let other = others.find(|folder| text(folder) != text(&self.config_home))?;
        let [other, first] = [other.join(CONFIG_FILE), self.config_file()].map(|file| self.abbreviate(&file));
        Some(format!("{other} is not read, because {first} comes first, and they differ"))
    }

    pub fn data(&self) -> PathBuf {
        self.home.join(DATA_UNDER_HOME)
    }

    /// The copy of `status` that hooks call.
    pub fn program(&self) -> PathBuf {
        self.home.join(PROGRAM_UNDER_HOME)
    }

    /// Resolves a path from the config: `~/…` is under HOME, and another relative one is under `base`.
    pub fn expand(&self, path: &str, base: &Path) -> PathBuf {
        path.strip_prefix("~/").map_or_else(|| base.join(path), |rest| self.home.join(rest))
    }

    /// Writes HOME out in a word that begins with `~/`, as a shell would.
    pub fn expand_word(&self, word: &str) -> String {
        self.expand(word, Path::new("")).display().to_string()
    }

    /// A path for people to read, with `~` for HOME.
    pub fn abbreviate(&self, path: &Path) -> String {
        let short = path.strip_prefix(&self.home).map_or(path.to_owned(), |rest| Path::new("~").join(rest));
        crate::text::printable(&short.to_string_lossy())
    }
}
