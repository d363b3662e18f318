//! Where Dotbar's files are.

use std::path::{Path, PathBuf};

use crate::install::{DATA_UNDER_HOME, Manifest, PROGRAM_UNDER_HOME};
use crate::{Result, refusal};

#[derive(Clone, Debug, PartialEq)]
pub struct Paths {
    pub home: PathBuf,
    pub state_home: PathBuf,
    pub config_home: PathBuf,
}

pub fn home() -> Result<PathBuf> {
    std::env::home_dir()
        .filter(|home| home.is_absolute())
        .ok_or_else(|| refusal!("HOME is not an absolute path; set it"))
}

impl Paths {
    /// The variables if they are set, else what `install` recorded: an app started from the desktop has none.
    pub fn resolve(home: PathBuf, recorded: &Manifest) -> Self {
        let folder = |variable, recorded: &Option<PathBuf>, default| {
            let given = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
            given.or_else(|| recorded.clone()).unwrap_or_else(|| home.join(default))
        };
        let state_home = folder("XDG_STATE_HOME", &recorded.state_home, ".local/state");
        let config_home = folder("XDG_CONFIG_HOME", &recorded.config_home, ".config");
        Self { home, state_home, config_home }
    }

    pub fn config_file(&self) -> PathBuf {
        self.config_home.join("dotbar/config.toml")
    }

    pub fn data(&self) -> PathBuf {
        self.home.join(DATA_UNDER_HOME)
    }

    /// The copy of `status` that hooks call.
    pub fn program(&self) -> PathBuf {
        self.home.join(PROGRAM_UNDER_HOME)
    }

    /// A path from the config: `~/…` is under HOME, and another relative one is under `base`.
    pub fn expand(&self, path: &str, base: &Path) -> PathBuf {
        path.strip_prefix("~/").map_or_else(|| base.join(path), |rest| self.home.join(rest))
    }

    /// For people to read.
    pub fn abbreviate(&self, path: &Path) -> String {
        let short = path.strip_prefix(&self.home).map_or(path.to_owned(), |rest| Path::new("~").join(rest));
        crate::text::printable(&short.to_string_lossy())
    }
}
