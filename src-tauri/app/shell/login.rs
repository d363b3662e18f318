//! The login item.

use anyhow::Result;
use dotbar_engine::install::login;
use dotbar_engine::{files, paths};
use tauri::AppHandle;

use super::tray;
use crate::platform;

pub fn is_on() -> bool {
    paths::home().is_ok_and(|home| login::path(&home).exists())
}

pub fn set(app: &AppHandle, is_wanted: bool) -> Result<()> {
    let outcome =
        if is_wanted { platform::add_login_item(app) } else { Ok(files::remove(&login::path(&paths::home()?))?) };
    tray::refresh(app);
    outcome
}
