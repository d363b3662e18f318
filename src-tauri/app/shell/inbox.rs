//! The Inbox's window. Open it off the main thread.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use serde::Serialize;
use tauri::{AppHandle, Manager, WebviewWindow, WindowEvent};

use super::windows::{Window, raise};
use crate::events::PageEvent;
use crate::platform;
use crate::state::report;

/// On X11 a key that anyone has grabbed looks like a loss of focus for as long as it is down.
const BLUR_GRACE: Duration = Duration::from_millis(400);

/// This count tells an Inbox that was left from one that has been asked for again since.
static OPENINGS: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Default, Serialize, ts_rs::TS)]
pub struct InboxState {
    is_open: bool,
    /// It was opened on this session's card.
    key: Option<String>,
}

#[derive(Default)]
pub struct Inbox(Mutex<InboxState>);

pub fn inbox_state(app: &AppHandle) -> InboxState {
    app.state::<Inbox>().0.lock().clone()
}

/// The page says that it can take keys.
pub fn inbox_ready(app: &AppHandle) {
    report(Window::Inbox.find(app).map_or(Ok(()), |window| tauri::Webview::set_focus(window.as_ref())));
}

fn tell(app: &AppHandle, state: InboxState) -> Result<()> {
    app.state::<Inbox>().0.lock().clone_from(&state);
    PageEvent::Inbox(state).send(app)
}

pub fn open(app: &AppHandle, key: Option<String>) -> Result<()> {
    OPENINGS.fetch_add(1, Ordering::Relaxed);
    // A window manager would place the window anew each time that it shows.
    Window::Inbox.find(app).map(|window| window.center()).transpose()?;
    platform::remember_front_app();
    tell(app, InboxState { is_open: true, key })?;
    raise(app, Window::Inbox, |window| {
        let window = window
            .title("Dotbar Inbox")
            .inner_size(960.0, 540.0)
            .decorations(false)
            .resizable(false)
            .always_on_top(true)
            .visible_on_all_workspaces(true)
            .skip_taskbar(true)
            .build()?;
        let inbox = window.clone();
        window.on_window_event(move |event| match event {
            WindowEvent::CloseRequested { api, .. } => {
                api.prevent_close();
                report(hide(inbox.app_handle()));
            }
            WindowEvent::Focused(false) => drop(tauri::async_runtime::spawn(hide_if_left(inbox.clone()))),
            _ => {}
        });
        Ok(window)
    })
}

async fn hide_if_left(window: WebviewWindow) {
    let openings = OPENINGS.load(Ordering::Relaxed);
    tokio::time::sleep(BLUR_GRACE).await;
    if window.is_visible().unwrap_or(false)
        && !window.is_focused().unwrap_or(true)
        && OPENINGS.load(Ordering::Relaxed) == openings
    {
        report(hide(window.app_handle()));
    }
}

pub fn hide(app: &AppHandle) -> Result<()> {
    let Some(window) = Window::Inbox.find(app) else { return Ok(()) };
    window.hide()?;
    tell(app, InboxState::default())
}
