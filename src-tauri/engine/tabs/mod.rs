//! What can be done to a tab: the model, the store and the terminals put together.

mod approval;
mod auto_bind;
mod backfill;
mod board;
mod commit;
mod declare;
mod explain;
mod guard;
mod guests;
mod hook;
mod look;
mod memory;
mod release;
mod remote;
mod row;
mod session;
mod tint;

use std::collections::BTreeMap;

pub(crate) use approval::{APPROVAL_CHECK_MS, awaits_silent_approval};
pub use auto_bind::Binding;
pub use backfill::Heartbeat;
pub use board::{Board, Mark, Offer, OfferKind, Tile};
pub use commit::{Timeouts, Write};
pub use declare::{DeclareRequest, Set};
pub use explain::{EvidenceLine, Explanation};
pub use guard::{Guard, Refusal};
pub use guests::Tabless;
pub(crate) use memory::Memory;
pub use remote::UNSEEN_FROM_OUTSIDE;
pub use row::Row;
pub use session::{Session, Source, View, tell_apart};

use parking_lot::Mutex;

use crate::config::{Config, Mistake, ProfileChoice, last_good};
use crate::install::Manifest;
use crate::owners::{CallerPlace, Owners, Tab};
use crate::paths::{self, Paths};
use crate::process::{self, Kernel, Tty};
use crate::status::Stamp;
use crate::store::Store;
use crate::terminals::{Identity, Jump};
use crate::{Result, clock, refusal};

/// The settings and folders of one user, as they were when it was loaded.
pub struct Engine {
    pub paths: Paths,
    pub manifest: Manifest,
    pub config: Config,
    /// Why the config file is not in force. `config` is then the last good one, or the defaults.
    pub mistake: Option<Mistake>,
    pub store: Store,
    reads_projects: bool,
    /// The text of a sound config, until it has been kept as the last good one.
    unkept_config: Mutex<Option<String>>,
    /// The terminal servers whose colours are out of date, by server.
    untinted: Mutex<BTreeMap<String, Identity>>,
    newcomers: Mutex<approval::Newcomers>,
}

impl Engine {
    pub fn load() -> Result<Self> {
        let home = paths::home()?;
        let manifest = Manifest::read(&home);
        Ok(Self::with(Paths::resolve(home, &manifest), manifest))
    }

    pub(crate) fn with(paths: Paths, manifest: Manifest) -> Self {
        let chosen = std::env::var("DOTBAR_PROFILE").ok().filter(|name| !name.is_empty());
        let profile = ProfileChoice { chosen: chosen.as_deref(), recorded: manifest.profile.as_deref() };
        let (config, source) = last_good::in_force(&paths, profile);
        let store = Store::at(paths.expand(&config.store.folder, &paths.state_home));
        Self {
            paths,
            manifest,
            config,
            mistake: source.as_ref().err().cloned(),
            unkept_config: Mutex::new(source.ok()),
            store,
            reads_projects: true,
            untinted: Mutex::default(),
            newcomers: Mutex::default(),
        }
    }

    /// In the macOS app, reading a project under Documents or Desktop would raise a system prompt,
    /// so there the branch is left to the hooks.
    pub fn in_app(self) -> Self {
        Self { reads_projects: !cfg!(target_os = "macos"), ..self }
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

    /// Not sought on loading, so that a hook does not pay for it.
    pub fn second_config(&self) -> Option<Mistake> {
        let problem = format!("{}; {}", self.paths.config_conflict()?, paths::KEEP_ONE_CONFIG);
        Some(Mistake { line: None, key: String::new(), problem })
    }

    /// Not done on loading, so that a command that only looks, such as a dry run, writes nothing.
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

    pub fn owners(&self) -> Owners<'_, Kernel> {
        Owners { table: &Kernel, home: &self.paths.home }
    }

    /// The tab of the agent above this process.
    pub fn own_tab(&self) -> Result<Tab> {
        self.owners().own_tab(process::own_pid()).or_else(|refusal| match self.owners().place_of(process::own_pid()) {
            CallerPlace::UnderDaemon(host) => self.callers_linked_tab(&host).ok_or(refusal),
            _ => Err(refusal),
        })
    }

    pub fn tab_named(&self, name: &str) -> Result<Tab> {
        let tty = Tty::try_from(name.to_owned()).map_err(crate::Error::refused)?;
        let owned = self.owners().tabs().into_iter().find(|tab| tab.tty == tty);
        owned.ok_or_else(|| refusal!("no single live agent owns {tty}"; "`status scan` lists the tabs"))
    }

    /// Goes to the tab, after which its finished turn counts as seen.
    pub fn focus(&self, tab: &Tab) -> Result<Jump> {
        let terminal = Identity::of(&tab.owner.environment).terminal();
        let jump = terminal.focus(&tab.tty);
        // A failed jump is no visit, which is what a time before everything says.
        let at = if jump.is_ok() { clock::now() } else { Stamp::default() };
        if jump.is_ok() || terminal.jump_takes_title() {
            self.visit(tab, at, if terminal.jump_takes_title() { Write::Repaint } else { Write::Observation });
        }
        jump
    }

    /// The user was there, whatever becomes of the record, so a failure is only logged.
    pub(crate) fn visit(&self, tab: &Tab, at: Stamp, write: Write) {
        let visit = || {
            let mut open = self.open(tab, Timeouts::other_tab())?;
            open.session.facts.visit(at);
            open.is_call = false;
            let is_ours_to_paint =
                open.session.has_called() || (open.session.record.is_some() && !crate::install::was_uninstalled(self));
            if is_ours_to_paint { open.commit(write, clock::now()).map(drop) } else { Ok(()) }
        };
        if let Err(error) = visit() {
            self.store.log(&format!("visit {}: {error}", tab.tty));
        }
    }
}
