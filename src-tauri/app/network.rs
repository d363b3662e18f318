//! The Network page, and its settings. No answer holds a password.

use dotbar_engine::clipboard;
use dotbar_engine::config::{Draft, NetworkEdit};
use dotbar_insight::net::{self, AgentRoute, Route, RouterHealth, ServerHealth};

use crate::commands::{blocking, engine};

/// Who goes through what, whether there is a proxy to probe, and why the config is not in use. It makes no request.
#[tauri::command]
pub async fn routes_in_use() -> Result<(Vec<AgentRoute>, bool, Option<String>), String> {
    blocking(|| {
        let engine = engine()?;
        Ok((net::in_use(&engine), !engine.config.network.proxies.is_empty(), engine.config_warning()))
    })
    .await
}

#[tauri::command]
pub async fn routes() -> Result<Vec<Route>, String> {
    blocking(|| Ok(net::routes(&engine()?)?)).await
}

#[tauri::command]
pub async fn servers() -> Result<Vec<ServerHealth>, String> {
    blocking(|| Ok(net::servers(&engine()?))).await
}

#[tauri::command]
pub async fn router() -> Result<Option<RouterHealth>, String> {
    blocking(|| Ok(net::router(&engine()?))).await
}

/// The line has the password, so it goes to the clipboard from here and not through the page.
#[tauri::command]
pub async fn copy_export(name: String) -> Result<(), String> {
    blocking(move || Ok(clipboard::copy(&net::export_line(&engine()?, &name)?)?)).await
}

#[tauri::command]
pub async fn edit_network(edit: NetworkEdit) -> Result<(), String> {
    blocking(move || Ok(Draft::edit(&engine()?.paths.config_file(), |draft| edit.apply(draft))?)).await
}
