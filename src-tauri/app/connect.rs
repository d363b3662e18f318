//! The Connect window, which exists only while it is open, and the login item.

use anyhow::Result;
use dotbar_engine::install::login;
use dotbar_engine::{files, paths};
use tauri::{AppHandle, Manager, WebviewUrl, WebviewWindowBuilder};

use crate::{platform, tray};

const LABEL: &str = "connect";

pub fn open(app: &AppHandle) -> Result<()> {
    let builder = || WebviewWindowBuilder::new(app, LABEL, WebviewUrl::App("connect.html".into()));
    let create =
        || builder().title("Connect Dotbar").inner_size(680.0, 620.0).min_inner_size(460.0, 420.0).center().build();
    Ok(app.get_webview_window(LABEL).map_or_else(create, Ok)?.set_focus()?)
}

pub fn starts_at_login() -> bool {
    paths::home().is_ok_and(|home| login::path(&home).exists())
}

pub fn set_login(app: &AppHandle, is_wanted: bool) -> Result<()> {
    let outcome =
        if is_wanted { platform::add_login_item(app) } else { Ok(files::remove(&login::path(&paths::home()?))?) };
    tray::refresh(app);
    outcome
}
