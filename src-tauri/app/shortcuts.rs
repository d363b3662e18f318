//! The global shortcuts, and what to say when one cannot be had.

use dotbar_engine::config::Shortcuts;
use parking_lot::Mutex;
use serde::Serialize;
use tauri::{AppHandle, Emitter, Manager};
use tauri_plugin_global_shortcut::Shortcut;

use crate::{commands, platform, report};

#[derive(Clone, Default, Serialize)]
pub struct Bound {
    /// Empty where it is off or could not be had.
    next: String,
    find: String,
    problems: Vec<String>,
}

#[derive(Default)]
pub struct Keys(Mutex<(Option<Shortcuts>, Bound)>);

#[tauri::command]
pub fn shortcuts(keys: tauri::State<Keys>) -> Bound {
    keys.0.lock().1.clone()
}

fn bind(app: &AppHandle, keys: &str, press: fn(AppHandle)) -> Result<(), String> {
    let shortcut: Shortcut = keys.parse().map_err(|_| format!("“{keys}” is not a shortcut such as Ctrl+Alt+N"))?;
    if shortcut.mods.is_empty() && !shortcut.key.to_string().starts_with('F') {
        return Err(format!("{keys} alone would take that key from every app"));
    }
    // XWayland would grant it, and deliver it only over X11 windows.
    if std::env::var_os("WAYLAND_DISPLAY").is_some_and(|name| !name.is_empty()) {
        return Err(format!("Wayland lets no app take {keys}"));
    }
    platform::take_key(app, shortcut, press).map_err(|_| format!("{keys} is taken"))
}

/// Not on the main thread, which registering waits for.
pub fn apply(app: &AppHandle, wanted: &Shortcuts) {
    let state = app.state::<Keys>();
    if state.0.lock().0.replace(wanted.clone()).as_ref() == Some(wanted) {
        return;
    }
    report(platform::release_keys(app));
    let mut problems = Vec::new();
    let mut take = |keys: &str, command: &str, press| match (!keys.is_empty()).then(|| bind(app, keys, press)) {
        Some(Err(why)) => {
            problems.push(format!("{why}. Bind “{command}” in your desktop, or see Settings."));
            String::new()
        }
        _ => keys.to_owned(),
    };
    let (next, find) =
        (take(&wanted.next, "status next", commands::next), take(&wanted.find, "dotbar find", commands::open_finder));
    let bound = Bound { next, find, problems };
    state.0.lock().1 = bound.clone();
    report(app.emit("shortcuts", bound));
}
