//! What every layer above works with: one user's settings and folders.

use std::path::Path;

use parking_lot::Mutex;

use crate::config::{Config, Mistake, ProfileChoice, last_good};
use crate::manifest::Manifest;
use crate::owners::{Owners, Tab};
use crate::paths::{self, Paths};
use crate::process::{Tty, own_variable};
use crate::status::Facts;
use crate::store::{ProvenTable, RecordSource, Store};
use crate::tint::Tinter;
use crate::{Result, refusal};

/// The settings and folders of one user, as they were when it was loaded.
pub struct Engine {
    pub paths: Paths,
    pub manifest: Manifest,
    pub config: Config,
    /// Why the config file is not in force. `config` is then the last good one, or the defaults.
    pub mistake: Option<Mistake>,
    pub store: Store,
    pub(crate) processes: ProvenTable,
    pub(crate) mirror: Option<&'static dyn Mirror>,
    pub(crate) tinter: Tinter,
    pub(crate) reads_projects: bool,
    /// The text of a sound config, until it has been kept as the last good one.
    unkept_config: Mutex<Option<String>>,
}

/// Files outside the store in which other programs read and write each tab's title.
pub(crate) trait Mirror: Sync {
    /// Declares in `facts` what the files say of a tab that has no record.
    fn read(&self, engine: &Engine, tab: &Tab, facts: &mut Facts) -> RecordSource;
    /// Returns what went wrong.
    fn write(&self, home: &Path, tty: &Tty, title: &str) -> Vec<String>;
    fn remove(&self, home: &Path, tty: &Tty);
    /// Returns a warning for each file that does not hold this title.
    fn check(&self, home: &Path, tty: &Tty, title: &str) -> Vec<String>;
}

impl Engine {
    pub(crate) fn with(paths: Paths, manifest: Manifest) -> Self {
        let chosen = own_variable("DOTBAR_PROFILE");
        let profile = ProfileChoice { chosen: chosen.as_deref(), recorded: manifest.profile.as_deref() };
        let (config, source) = last_good::in_force(&paths, profile);
        let store = Store::at(paths.expand(&config.store.folder, &paths.state_home));
        Self {
            paths,
            manifest,
            config,
            mistake: source.as_ref().err().cloned(),
            unkept_config: Mutex::new(source.ok()),
            processes: ProvenTable::of(&store),
            store,
            mirror: None,
            tinter: Tinter::default(),
            reads_projects: true,
        }
    }

    /// A program that goes on running can colour tabs on its own threads, which is cheaper than a process.
    pub(crate) fn long_running(mut self) -> Self {
        self.tinter.uses_threads = true;
        self
    }

    /// In the macOS app, reading a project under Documents or Desktop would raise a system prompt, so there the branch
    /// is left to the hooks.
    pub fn in_app(self) -> Self {
        Self { reads_projects: !cfg!(target_os = "macos"), ..self.long_running() }
    }

    /// The settings for whatever starts a program of the user's or opens a connection. Older ones will not do there:
    /// the line with the mistake may be the one that names a sandbox. So may a line of a second config.
    pub fn sound_config(&self) -> Result<&Config> {
        match (&self.mistake, self.second_config()) {
            (Some(mistake), _) => Err(refusal!("config.toml, {mistake}")),
            (None, Some(conflict)) => Err(refusal!("{conflict}")),
            (None, None) => Ok(&self.config),
        }
    }

    /// Loading does not look for a second config, so that a hook does not pay for the search.
    pub fn second_config(&self) -> Option<Mistake> {
        let problem = format!("{}; {}", self.paths.config_conflict()?, paths::KEEP_ONE_CONFIG);
        Some(Mistake { line: None, key: String::new(), problem })
    }

    /// Loading does not keep the config, so that a command that only looks, such as a dry run, writes nothing.
    pub(crate) fn keep_config(&self) {
        if let Some(source) = self.unkept_config.lock().take() {
            last_good::keep(&self.paths, &source);
        }
    }

    /// What to tell a user who did not ask about the config.
    pub fn config_warning(&self) -> Option<String> {
        let cost =
            if self.mistake.is_some() { "The config is not used" } else { "Nothing is launched from the config" };
        Some(format!("{cost} until it is mended: {}", self.sound_config().err()?))
    }

    pub fn owners(&self) -> Owners<'_, ProvenTable> {
        Owners { table: &self.processes, home: &self.paths.home }
    }
}
