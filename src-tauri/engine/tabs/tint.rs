//! Colours that need a terminal's server, and so are set after the caller has moved on.

use std::time::Duration;

use super::Engine;
use crate::files::Lock;
use crate::process::Tty;
use crate::terminals::{Identity, Tinting};
use crate::{Result, refusal, text};

/// Longer than the one ahead of us can take with a server that has hung.
const QUEUE_WAIT: Duration = Duration::from_secs(20);

impl Engine {
    pub(super) fn ask_for_tint(&self, identity: &Identity) {
        if let Some(server) = identity.terminal().server() {
            self.untinted.lock().insert(server, identity.clone());
        }
    }

    /// The servers that need [`Engine::tint`], each once.
    pub fn take_untinted(&self) -> Vec<Identity> {
        std::mem::take(&mut *self.untinted.lock()).into_values().collect()
    }

    /// Reads the records when its turn comes, so the last state wins. One runs and one waits; any
    /// more have nothing to add, which keeps a hung server from piling up processes.
    pub fn tint(&self, identity: &Identity, heal: bool) -> Result<()> {
        let terminal = identity.terminal();
        let Some(server) = terminal.server() else { return Ok(()) };
        let path = |ending| self.store.lock_path(&format!("server-{:08x}.{ending}", text::hash(server.bytes())));
        let Some(place_in_queue) = Lock::take(&path("queue"), Duration::ZERO)? else { return Ok(()) };
        let _turn = Lock::take(&path("lock"), QUEUE_WAIT)?.ok_or_else(|| refusal!("{server} is not answering"))?;
        drop(place_in_queue);
        let wanted = |tty: &Tty| {
            let record = self.store.read(tty).record()?;
            record.living_owner().filter(|owner| owner.tty.as_ref() == Some(tty))?;
            record.own?.tint
        };
        terminal.tint(&Tinting { wanted: &wanted, memory: &path("tabs"), heal })
    }

    /// Colours the servers whose tabs this engine has changed. It may take seconds.
    pub fn tint_changed(&self) {
        self.tint_all(&self.take_untinted(), false);
    }

    /// For a caller that may wait, and has nobody to tell of a failure.
    pub fn tint_all(&self, identities: &[Identity], heal: bool) {
        for error in identities.iter().filter_map(|identity| self.tint(identity, heal).err()) {
            self.store.log(&format!("tint: {error}"));
        }
    }
}
