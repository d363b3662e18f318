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
use std::sync::Mutex;

pub(crate) use approval::{APPROVAL_CHECK_MS, awaits_silent_approval};
pub use auto_bind::Binding;
pub use backfill::Heartbeat;
pub use board::{Board, Mark, Offer, OfferKind, Tile};
pub use commit::{Patience, Write};
pub use declare::{Order, Set};
pub use explain::{Exhibit, Explanation};
pub use guard::{Guard, Refusal};
pub use guests::Tabless;
pub(crate) use memory::Memory;
pub use remote::UNSEEN_FROM_OUTSIDE;
pub use row::Row;
pub use session::{Session, Source, View, tell_apart};

use crate::config::{self, Config, Mistake};
use crate::install::Manifest;
use crate::paths::{self, Paths};
use crate::process::{self, Kernel, Seat, Survey, Tab, Tty};
use crate::status::Stamp;
use crate::store::Store;
use crate::terminals::{Identity, Jump};
use crate::{Result, clock, refusal};

/// The settings and folders of one user, as they were when it was loaded.
pub struct Engine {
    pub paths: Paths,
    pub manifest: Manifest,
    pub config: Config,
    pub mistakes: Vec<Mistake>,
    pub store: Store,
    reads_projects: bool,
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
        let (config, mistakes) = config::load(&paths.config_file(), chosen.as_deref(), manifest.profile.as_deref());
        let store = Store::at(paths.expand(&config.store.folder, &paths.state_home));
        Self {
            paths,
            manifest,
            config,
            mistakes,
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

    pub fn survey(&self) -> Survey<'_, Kernel> {
        Survey { table: &Kernel, home: &self.paths.home }
    }

    /// The tab of the agent above this process.
    pub fn own_tab(&self) -> Result<Tab> {
        self.survey().own_tab(process::own_pid()).or_else(|refusal| match self.survey().seat(process::own_pid()) {
            Seat::Hosted(host) => self.callers_linked_tab(&host).ok_or(refusal),
            _ => Err(refusal),
        })
    }

    pub fn tab_named(&self, name: &str) -> Result<Tab> {
        let tty = Tty::try_from(name.to_owned()).map_err(crate::Error::Refused)?;
        let owned = self.survey().tabs().into_iter().find(|tab| tab.tty == tty);
        owned.ok_or_else(|| refusal!("no single live agent owns {tty}; `status scan` lists the tabs"))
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
            let mut open = self.open(tab, Patience::other_tab())?;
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
