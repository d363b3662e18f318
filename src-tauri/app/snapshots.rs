//! Hosts autosave, and answers the panel's Snapshots page and the bar's offer to restore.

use std::sync::Arc;

use dotbar_engine::terminals::desktop::Scope;
use dotbar_insight::snapshots::{self, Autosaver, Plan, Standing, Summary};
use parking_lot::Mutex;
use tauri::{AppHandle, Emitter, Manager, State};

use crate::commands::{blocking, engine};
use crate::report;

pub struct Autosave {
    pub saver: Autosaver,
    standing: Arc<Mutex<Standing>>,
}

impl Autosave {
    pub fn start(app: AppHandle) -> Self {
        let standing = Arc::<Mutex<Standing>>::default();
        let latest = standing.clone();
        let saver = Autosaver::start(move |standing| {
            latest.lock().clone_from(&standing);
            report(app.emit("standing", standing));
        });
        Self { saver, standing }
    }
}

#[tauri::command]
pub fn standing(autosave: State<Autosave>) -> Standing {
    autosave.standing.lock().clone()
}

#[tauri::command]
pub async fn dismiss_desk(app: AppHandle) -> Result<(), String> {
    blocking(move || Ok(snapshots::dismiss(&engine()?).map(|()| app.state::<Autosave>().saver.refresh())?)).await
}

#[tauri::command]
pub async fn snapshots() -> Result<Vec<Summary>, String> {
    blocking(|| Ok(snapshots::list(&engine()?))).await
}

#[tauri::command]
pub async fn save_snapshot(name: String, all: bool) -> Result<Summary, String> {
    blocking(move || Ok(snapshots::save(&engine()?, &name, if all { Scope::All } else { Scope::Current })?.summary))
        .await
}

#[tauri::command]
pub async fn delete_snapshot(app: AppHandle, name: String) -> Result<(), String> {
    blocking(move || Ok(snapshots::delete(&engine()?, &name).map(|()| app.state::<Autosave>().saver.refresh())?)).await
}

/// Without `apply` it only says what it would open.
#[tauri::command]
pub async fn restore_snapshot(app: AppHandle, name: String, apply: bool) -> Result<Plan, String> {
    blocking(move || match apply {
        true => Ok(snapshots::restore(&engine()?, &name).inspect(|_| app.state::<Autosave>().saver.refresh())?),
        false => Ok(snapshots::plan(&engine()?, &name)?),
    })
    .await
}
