//! The agents that the user has quit, so that a restore does not bring them back.

use std::path::PathBuf;
use std::time::Duration;

use super::Store;
use crate::files::{self, Lock};
use crate::process::{self, ProcessId};
use crate::{Result, refusal};

/// Autosave takes each in within seconds, so only one large closing has to fit.
const KEPT: usize = 200;
const LOCK_WAIT: Duration = Duration::from_millis(100);

/// The id of a boot, and the processes of that boot.
type Quits = (String, Vec<ProcessId>);

impl Store {
    fn quits_path(&self) -> PathBuf {
        self.folder.join("snapshots/quits")
    }

    pub fn quits(&self, boot: &str) -> Vec<ProcessId> {
        let (its_boot, quit): Quits = files::read_json(&self.quits_path()).unwrap_or_default();
        if its_boot == boot { quit } else { Vec::new() }
    }

    /// A failure is only logged, since no dot depends on this.
    pub fn note_quit(&self, agent: ProcessId) {
        if let Err(error) = self.add_quit(agent) {
            self.log(&format!("quit: {error}"));
        }
    }

    fn add_quit(&self, agent: ProcessId) -> Result<()> {
        let lock = Lock::take(&self.lock_path("quits.lock"), LOCK_WAIT)?;
        let _held = lock.ok_or_else(|| refusal!("another writer held the lock"))?;
        let mut quit = self.quits(process::boot_id());
        quit.insert(0, agent);
        quit.truncate(KEPT);
        files::replace_json(&self.quits_path(), &(process::boot_id(), quit))
    }
}
