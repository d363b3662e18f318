//! Giving a tab back as it was.

use super::{Engine, Timeouts};
use crate::process::{self, Kernel, Table, Tty};
use crate::store::{DotbarFields, Record, legacy};
use crate::{Result, files, terminals};

impl Engine {
    /// Resets the tab if its record's owner has ended, is suspended or has lost its tty. The record
    /// goes when its owner does.
    pub fn release_if_vacant(&self, tty: &Tty, timeouts: Timeouts) -> Result<()> {
        let is_occupied = |record: &Record| {
            record.living_owner().is_some_and(|owner| !owner.suspended && owner.tty.as_ref() == Some(tty))
        };
        if self.store.read(tty).record().is_none_or(|record| is_occupied(&record)) {
            return Ok(());
        }
        self.release(tty, timeouts, |record| !is_occupied(record))
    }

    /// Resets the tab, and forgets that it ever called us.
    pub fn release_for_good(&self, tty: &Tty) -> Result<()> {
        self.release(tty, Timeouts::other_tab(), |record| {
            record.own.iter_mut().for_each(|own| own.called = false);
            true
        })
    }

    fn release(&self, tty: &Tty, timeouts: Timeouts, decide: impl FnOnce(&mut Record) -> bool) -> Result<()> {
        let lock = self.store.lock(tty, timeouts.lock)?;
        let Some(before) = self.store.read(tty).record() else { return Ok(()) };
        let mut record = before.clone();
        if !decide(&mut record) {
            return Ok(());
        }
        if let Some(own) = record.own.as_mut().filter(|own| own.painted.is_some()) {
            let was_tinted = own.tint.take().is_some();
            if is_same_tab(tty, own) {
                let codes = own.terminal.terminal().codes(&self.blank_look(was_tinted));
                // A device that cannot be opened is a closed tab; one that is only stopped is tried again.
                if let Err(stopped @ crate::Error { kind: crate::ErrorKind::Refused, .. }) =
                    terminals::write(tty, &codes, timeouts.terminal)
                {
                    return Err(stopped);
                }
            }
            own.painted = None;
            if was_tinted && own.boot == process::boot_id() {
                self.ask_for_tint(&own.terminal);
            }
        }
        if record.living_owner().is_some() {
            return if record == before { Ok(()) } else { self.store.save(&record, &lock).map(drop) };
        }
        if self.keeps_mirrors() {
            legacy::remove_mirrors(&self.paths.home, tty);
        }
        files::remove(&self.store.record_path(tty))
    }
}

/// A closed tab's tty goes to the next tab that opens, perhaps in another terminal.
fn is_same_tab(tty: &Tty, own: &DotbarFields) -> bool {
    let is_stranger = |process: &process::Process| process.tty.as_ref() == Some(tty) && process.session != own.session;
    own.boot == process::boot_id() && !Kernel.on_terminals(None).iter().any(is_stranger)
}
