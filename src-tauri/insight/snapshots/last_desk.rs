//! Keeps the last good desk on disk, and offers it after a restart.
//!
//! The snapshot `last-desk` follows the good desk, except while it is offered: then it holds what was lost.

use std::path::PathBuf;
use std::time::Duration;

use dotbar_engine::files::{self, Lock};
use dotbar_engine::{Engine, Result, clock, process, refusal};
use serde::{Deserialize, Serialize};

use super::desk::{Desk, Pane};
use super::format::{self, SavedTab};
use super::good_desk::{self, GoodDesk};
use super::offer;
use super::shelf::{LAST_DESK, SIZE_LIMIT, Shelf};

const LOCK_WAIT: Duration = Duration::from_secs(10);

/// A desk that a restart has cost.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct LastDesk {
    /// The snapshot to restore.
    pub name: String,
    /// Those that do not run again yet.
    pub sessions: usize,
}

#[derive(Serialize, Deserialize)]
struct Remembered {
    boot: String,
    tabs: Vec<SavedTab>,
}

pub fn state_file(engine: &Engine, name: &str) -> PathBuf {
    engine.store.folder.join("snapshots").join(name)
}

pub fn lock(engine: &Engine) -> Result<Lock> {
    let lock = Lock::take(&engine.store.lock_path("last-desk.lock"), LOCK_WAIT)?;
    lock.ok_or_else(|| refusal!("another process is writing the last desk"; "try again"))
}

fn recall(engine: &Engine) -> Option<GoodDesk> {
    let bytes = files::read(&state_file(engine, "desk"), 2 * SIZE_LIMIT).ok()??;
    let Remembered { boot, tabs } = serde_json::from_slice(&bytes).ok()?;
    Some(GoodDesk { boot, desk: format::from_tabs(tabs) })
}

/// Notices a restart, and takes in the `open` desk if there is one. True while closed panes await their verdict.
pub fn keep(engine: &Engine, open: Option<&Desk>) -> Result<bool> {
    let is_unknown = !state_file(engine, "desk").exists();
    if is_unknown && !open.is_some_and(Desk::has_sessions) {
        return Ok(false);
    }
    let (_lock, shelf, now_ms) = (lock(engine)?, Shelf::of(engine), clock::now().ns / 1_000_000);
    let before = recall(engine);
    if before.is_none() && !offer::is_made(engine) {
        // Whether that desk was lost is forgotten, so it is not simply written over.
        shelf.back_up(LAST_DESK)?;
    }
    let mut good = before.clone().unwrap_or_default();
    if let Some(lost) = good.take_lost(process::boot_id(), now_ms, |process| process.alive().is_some()) {
        let offered = offer::is_made(engine).then(|| shelf.read(LAST_DESK).ok()).flatten();
        shelf.write(LAST_DESK, &offered.map_or(lost.clone(), |offered| good_desk::joined(&offered, &lost)))?;
        offer::make(engine, &lost)?;
    }
    if let Some(open) = open {
        // A terminal may have ended since it was read, and its panes must not be lost a second time.
        let is_open = |pane: &Pane| pane.trail.terminal.is_none_or(|terminal| terminal.alive().is_some());
        good.see(&open.filter_map(|pane| is_open(pane).then(|| pane.clone())), now_ms);
    }
    if before.as_ref() != Some(&good) {
        let remembered = Remembered { boot: good.boot.clone(), tabs: format::to_tabs(&good.desk) };
        files::replace_durably(
            &state_file(engine, "desk"),
            &serde_json::to_vec(&remembered).unwrap_or_default(),
            0o600,
        )?;
    }
    if open.is_some() && good.desk.has_sessions() && !offer::is_made(engine) && !shelf.holds(LAST_DESK, &good.desk) {
        shelf.write(LAST_DESK, &good.desk)?;
    }
    Ok(good.is_waiting(now_ms))
}
