//! Giving a tab back as it was.

use std::collections::BTreeMap;

use super::commit::Timeouts;
use super::look::blank_look;
use crate::Engine;
use crate::process::{self, Kernel, Table, Tty};
use crate::store::{DotbarFields, Record};
use crate::terminals::Identity;
use crate::{Error, ErrorKind, Result, files, terminals, tint};

/// Resets the tab if its record's owner has ended, is suspended or has lost its tty. The record goes when its owner does.
pub fn release_if_vacant(engine: &Engine, tty: &Tty, timeouts: Timeouts) -> Result<()> {
    let is_occupied = |record: &Record| {
        record.living_owner().is_some_and(|owner| !owner.suspended && owner.tty.as_ref() == Some(tty))
    };
    if engine.store.read(tty).record().is_none_or(|record| is_occupied(&record)) {
        return Ok(());
    }
    if let Some(tinted) = release(engine, tty, timeouts, |record| !is_occupied(record))? {
        engine.tinter.request(&engine.store, &tinted, true, false);
    }
    Ok(())
}

/// Resets every tab, and forgets that it ever called us. Returns the failures.
pub fn release_all(engine: &Engine) -> Vec<Error> {
    let forget_call = |record: &mut Record| {
        record.dotbar.iter_mut().for_each(|ours| ours.called = false);
        true
    };
    let (mut failures, mut servers) = (Vec::new(), BTreeMap::new());
    for tty in engine.store.ttys() {
        match release(engine, &tty, Timeouts::other_tab(), forget_call) {
            Ok(tinted) => servers.extend(tinted.map(|identity| (identity.terminal().server(), identity))),
            Err(failure) => failures.push(failure),
        }
    }
    // Uninstalling has deleted the program that would do this in the background.
    servers.values().for_each(|terminal| tint::work(&engine.store, terminal, None, false));
    failures
}

/// `decide` sees the record under the lock. Returns the terminal if its server still shows our colour.
fn release(
    engine: &Engine,
    tty: &Tty,
    timeouts: Timeouts,
    decide: impl FnOnce(&mut Record) -> bool,
) -> Result<Option<Identity>> {
    let lock = engine.store.lock(tty, timeouts.lock)?;
    let Some(before) = engine.store.read(tty).record() else { return Ok(None) };
    let (mut record, mut tinted) = (before.clone(), None);
    if !decide(&mut record) {
        return Ok(None);
    }
    if let Some(ours) = record.dotbar.as_mut().filter(|ours| ours.painted.is_some()) {
        let was_tinted = ours.tint.take().is_some();
        if is_same_tab(tty, ours) {
            let codes = ours.terminal.terminal().codes(&blank_look(&engine.config, was_tinted));
            // A device that cannot be opened is a closed tab; one that is only stopped is tried again.
            match terminals::write(tty, &codes, timeouts.terminal) {
                Err(stopped) if stopped.kind != ErrorKind::File => return Err(stopped),
                _ => {}
            }
        }
        ours.painted = None;
        tinted = (was_tinted && ours.boot == process::boot_id()).then(|| ours.terminal.clone());
    }
    if record.living_owner().is_none() {
        engine.mirror.inspect(|mirror| mirror.remove(&engine.paths.home, tty));
        files::remove(&engine.store.record_path(tty))?;
    } else if record != before {
        engine.store.save(&record, &lock)?;
    }
    Ok(tinted)
}

/// A closed tab's tty goes to the next tab that opens, perhaps in another terminal.
fn is_same_tab(tty: &Tty, ours: &DotbarFields) -> bool {
    let is_stranger = |process: &process::Process| process.tty.as_ref() == Some(tty) && process.session != ours.session;
    ours.boot == process::boot_id() && !Kernel.on_terminals(None).iter().any(is_stranger)
}
