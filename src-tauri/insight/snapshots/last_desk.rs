//! Keeps the recent layout on disk, and offers it after a restart.
//!
//! The snapshot `last-desk` follows the recent layout, except while it is offered: then it holds what was lost.

use std::path::PathBuf;
use std::time::Duration;

use dotbar_engine::files::{self, Lock};
use dotbar_engine::process::{self, ProcessId};
use dotbar_engine::{Engine, Result, clock, refusal};
use serde::{Deserialize, Serialize};

use super::dir::{LAST_DESK, SIZE_LIMIT, SnapshotDir};
use super::layout::{Layout, SavedPane};
use super::offer;
use super::recent::{self, Closings, RecentLayout};
use super::termdeck::{self, WireTab};

const LOCK_WAIT: Duration = Duration::from_secs(10);

/// The offer to restore what a restart has cost.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ts_rs::TS)]
pub struct LastDesk {
    /// The snapshot to restore.
    pub name: String,
    /// How many of its sessions do not run again yet.
    pub sessions: usize,
}

#[derive(Serialize, Deserialize)]
struct Remembered {
    boot: String,
    tabs: Vec<WireTab>,
}

pub fn state_file(engine: &Engine, name: &str) -> PathBuf {
    engine.store.folder.join("snapshots").join(name)
}

pub fn write_state(engine: &Engine, name: &str, state: &impl Serialize) -> Result<()> {
    files::replace_durably(&state_file(engine, name), &serde_json::to_vec(state).unwrap_or_default(), 0o600)
}

pub fn lock(engine: &Engine) -> Result<Lock> {
    let lock = Lock::take(&engine.store.lock_path("last-desk.lock"), LOCK_WAIT)?;
    lock.ok_or_else(|| refusal!("another process is writing the last desk"; "try again"))
}

fn recall(engine: &Engine) -> Option<RecentLayout> {
    let bytes = files::read(&state_file(engine, "desk"), 2 * SIZE_LIMIT).ok()??;
    let Remembered { boot, tabs } = serde_json::from_slice(&bytes).ok()?;
    Some(RecentLayout { boot, layout: termdeck::from_tabs(tabs) })
}

/// Notices a restart, and takes in the `open` layout if there is one.
pub fn keep(engine: &Engine, open: Option<&Layout>) -> Result<Closings> {
    let is_unknown = !state_file(engine, "desk").exists();
    if is_unknown && !open.is_some_and(Layout::has_sessions) {
        return Ok(Closings::Settled);
    }
    let (_lock, dir, now_ms) = (lock(engine)?, SnapshotDir::of(engine), clock::now().ns / 1_000_000);
    let before = recall(engine);
    if before.is_none() && !offer::is_made(engine) {
        // Nothing says whether the layout in that snapshot was lost, so it is not simply written over.
        dir.back_up(LAST_DESK)?;
    }
    let mut recent = before.clone().unwrap_or_default();
    let is_same_boot = recent.boot == process::boot_id();
    let is_alive = |process: ProcessId| is_same_boot && process.alive().is_some();
    let has_forgotten = recent.forget_quit(&engine.store.quits(&recent.boot), now_ms, is_alive);
    if let Some(lost) = recent.take_lost(process::boot_id(), now_ms, is_alive) {
        let offered = offer::is_made(engine).then(|| dir.read(LAST_DESK).ok()).flatten();
        dir.write(LAST_DESK, &offered.map_or(lost.clone(), |offered| recent::joined(&offered, &lost)))?;
        offer::make(engine, &lost)?;
    }
    if let Some(open) = open {
        // A terminal may have ended since it was read, and its panes must not be lost a second time.
        let is_open = |pane: &SavedPane| pane.identity.terminal.is_none_or(|terminal| terminal.alive().is_some());
        recent.see(&open.filter(is_open), now_ms);
    }
    if before.as_ref() != Some(&recent) {
        let tabs = termdeck::to_tabs(&recent.layout);
        write_state(engine, "desk", &Remembered { boot: recent.boot.clone(), tabs })?;
    }
    let is_worth_saving = (open.is_some() || has_forgotten) && recent.layout.has_sessions();
    if is_worth_saving && !offer::is_made(engine) && !dir.holds(LAST_DESK, &recent.layout) {
        dir.write(LAST_DESK, &recent.layout)?;
    }
    Ok(recent.closings(now_ms))
}
