//! Notifications through the desktop's server.

use anyhow::Result;
use dotbar_engine::attention::Notice;
use dotbar_engine::text;
use tauri::AppHandle;
use tauri_plugin_notification::NotificationExt;

pub fn start(app: &AppHandle, on_click: fn(&AppHandle, i32)) -> Result<()> {
    let handle = app.clone();
    app.notification().on_action(move |action| {
        if let Some(clicked) = action.notification().filter(|_| action.action_id() == "tap") {
            on_click(&handle, clicked.id());
        }
    })?;
    Ok(())
}

pub fn show(app: &AppHandle, id: i32, notice: &Notice, has_sound: bool) -> Result<()> {
    // The server reads markup in the body.
    let builder = app.notification().builder().id(id).title(&notice.title).body(text::escape_markup(&notice.body));
    Ok(if has_sound { builder.sound("message-new-instant") } else { builder }.show()?)
}

pub fn withdraw(app: &AppHandle, ids: Vec<i32>) -> Result<()> {
    Ok(app.notification().remove_active(ids)?)
}
