//! What the panel's Snapshots page and the bar's offer to restore ask for.

use anyhow::Result;
use dotbar_engine::Engine;
use dotbar_engine::terminals::Scope;
use dotbar_insight::snapshots::{self, AutosaveStatus, Plan, Summary};
use tauri::{AppHandle, Manager};

use crate::state::Autosave;

pub fn autosave_status(app: &AppHandle) -> AutosaveStatus {
    app.state::<Autosave>().status.lock().clone()
}

pub fn dismiss_desk(app: &AppHandle, engine: &Engine) -> Result<()> {
    Ok(snapshots::dismiss(engine).map(|()| app.state::<Autosave>().saver.refresh())?)
}

pub fn snapshots(_: &AppHandle, engine: &Engine) -> Result<Vec<Summary>> {
    Ok(snapshots::list(engine))
}

pub fn save_snapshot(_: &AppHandle, engine: &Engine, name: String, all: bool) -> Result<Summary> {
    Ok(snapshots::save(engine, &name, if all { Scope::All } else { Scope::Current })?.summary)
}

pub fn delete_snapshot(app: &AppHandle, engine: &Engine, name: String) -> Result<()> {
    Ok(snapshots::delete(engine, &name).map(|()| app.state::<Autosave>().saver.refresh())?)
}

/// Without `apply` it only says what it would open.
pub fn restore_snapshot(
    app: &AppHandle,
    engine: &Engine,
    name: String,
    apply: bool,
    left_out: Vec<String>,
) -> Result<Plan> {
    match apply {
        true => Ok(snapshots::restore(engine, &name, &left_out).inspect(|_| app.state::<Autosave>().saver.refresh())?),
        false => Ok(snapshots::plan(engine, &name, &left_out)?),
    }
}
