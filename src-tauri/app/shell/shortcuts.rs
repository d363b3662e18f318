//! The global shortcuts, and what to say when one cannot be taken.

use std::sync::atomic::{AtomicBool, Ordering};

use dotbar_engine::config::Shortcuts;
use dotbar_engine::process::has_variable;
use parking_lot::Mutex;
use tauri::{AppHandle, Manager};
use tauri_plugin_global_shortcut::Shortcut;

use super::{actions, inbox};
use crate::events::{BoundShortcuts, PageEvent};
use crate::platform;
use crate::state::report;

#[derive(Default)]
pub struct Keys {
    configured: Mutex<Option<Shortcuts>>,
    is_recording: AtomicBool,
    pub bound: Mutex<BoundShortcuts>,
}

fn bind(app: &AppHandle, keys: &str, press: fn(&AppHandle)) -> Result<(), String> {
    let shortcut: Shortcut = keys.parse().map_err(|_| format!("“{keys}” is not a shortcut such as Ctrl+Alt+N"))?;
    if shortcut.mods.is_empty() && !shortcut.key.to_string().starts_with('F') {
        return Err(format!("{keys} alone would take that key from every app"));
    }
    // XWayland would grant it, and deliver it only over X11 windows.
    if has_variable("WAYLAND_DISPLAY") {
        return Err(format!("Wayland lets no app take {keys}"));
    }
    platform::take_key(app, shortcut, press).map_err(|_| format!("{keys} is taken"))
}

/// While a new shortcut is being recorded, the present ones must reach the page like any other keys.
pub fn set_recording(app: &AppHandle, is_recording: bool, wanted: &Shortcuts) {
    let state = app.state::<Keys>();
    state.is_recording.store(is_recording, Ordering::Relaxed);
    if is_recording {
        state.configured.lock().take();
        report(platform::release_keys(app));
    }
    apply(app, wanted);
}

/// Binds the shortcuts anew if the config has changed them. It waits for the main thread, so call it from another.
pub fn apply(app: &AppHandle, wanted: &Shortcuts) {
    let state = app.state::<Keys>();
    if state.is_recording.load(Ordering::Relaxed)
        || state.configured.lock().replace(wanted.clone()).as_ref() == Some(wanted)
    {
        return;
    }
    report(platform::release_keys(app));
    let mut problems = Vec::new();
    let mut take =
        |keys: &str, command: &str, press: fn(&AppHandle)| match (!keys.is_empty()).then(|| bind(app, keys, press)) {
            Some(Err(why)) => {
                problems.push(format!("{why}. Bind “{command}” in your desktop, or see Settings."));
                String::new()
            }
            _ => keys.to_owned(),
        };
    let next = take(&wanted.next, "status next", actions::next);
    let find = take(&wanted.find, "dotbar find", |app| inbox::open_inbox(app, None));
    let back = take(&wanted.back, "status back", actions::back);
    let bound = BoundShortcuts { next, find, back, problems };
    *state.bound.lock() = bound.clone();
    report(PageEvent::Shortcuts(bound).send(app));
}
