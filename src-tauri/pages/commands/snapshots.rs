//! What the panel's Snapshots page and the bar's offer to restore ask for.

use anyhow::Result;
use dotbar_engine::Engine;
use dotbar_engine::terminals::Scope;
use dotbar_insight::snapshots::{self, Plan, Summary};

use crate::state::Shared;

pub fn dismiss_desk(shared: &Shared, engine: &Engine) -> Result<()> {
    Ok(snapshots::dismiss(engine).map(|()| shared.autosaver.refresh())?)
}

pub fn snapshots(_: &Shared, engine: &Engine) -> Result<Vec<Summary>> {
    Ok(snapshots::list(engine))
}

pub fn save_snapshot(_: &Shared, engine: &Engine, name: String, all: bool) -> Result<Summary> {
    Ok(snapshots::save(engine, &name, if all { Scope::All } else { Scope::Current })?.summary)
}

pub fn delete_snapshot(shared: &Shared, engine: &Engine, name: String) -> Result<()> {
    Ok(snapshots::delete(engine, &name).map(|()| shared.autosaver.refresh())?)
}

/// Without `apply` it only says what it would open.
pub fn restore_snapshot(
    shared: &Shared,
    engine: &Engine,
    name: String,
    apply: bool,
    left_out: Vec<String>,
) -> Result<Plan> {
    match apply {
        true => Ok(snapshots::restore(engine, &name, &left_out).inspect(|_| shared.autosaver.refresh())?),
        false => Ok(snapshots::plan(engine, &name, &left_out)?),
    }
}
