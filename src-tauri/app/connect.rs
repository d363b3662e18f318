//! What the Connect window and the Settings page do to agents' settings.

use anyhow::{Context, Result};
use dotbar_engine::agents;
use dotbar_engine::install::{Connection, Disconnection, Options, Preview};
use tauri::AppHandle;

use crate::commands::{blocking, engine};
use crate::login;

#[tauri::command]
pub async fn preview(options: Options) -> Result<Preview, String> {
    blocking(move || Ok(Connection::plan(&engine()?, &[], &options)?.preview())).await
}

#[tauri::command]
pub async fn connect(app: AppHandle, options: Options, login: bool) -> Result<(), String> {
    blocking(move || {
        Connection::plan(&engine()?, &[], &options)?.apply()?;
        login::set(&app, login).context("the agents are connected, but Start at login failed")
    })
    .await
}

/// Connects or disconnects one agent, or with none uninstalls and quits. Without `apply` it only previews.
#[tauri::command]
pub async fn rewire(app: AppHandle, agent: Option<String>, connect: bool, apply: bool) -> Result<Preview, String> {
    blocking(move || {
        let engine = engine()?;
        let named = agent
            .iter()
            .map(|name| agents::named(name).context("there is no such agent"))
            .collect::<Result<Vec<_>>>()?;
        if connect {
            let plan = Connection::plan(&engine, &named, &Options::default())?;
            let preview = plan.preview();
            apply.then(|| plan.apply()).transpose()?;
            return Ok(preview);
        }
        let plan = Disconnection::plan(&engine, &named)?;
        let preview = plan.preview();
        if apply.then(|| plan.apply()).transpose()?.is_some() && named.is_empty() {
            app.exit(0);
        }
        Ok(preview)
    })
    .await
}
