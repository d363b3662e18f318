//! The Inbox's window. It is made hidden at the start and kept, so that it opens at once. Any thread may open or hide it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use tauri::utils::config::BackgroundThrottlingPolicy;
use tauri::{AppHandle, LogicalPosition, Manager, Webview, WebviewWindow, WindowEvent};

use super::bar;
use super::placement::{Point, centered};
use super::windows::{Builder, Window, work_areas};
use crate::events::{InboxState, PageEvent};
use crate::platform;
use crate::state::{report, shared};

const TITLE: &str = "Dotbar Inbox";
const WIDTH: f64 = 960.0;
const HEIGHT: f64 = 540.0;
/// On X11 a key that anyone has grabbed looks like a loss of focus for as long as it is down.
const BLUR_GRACE: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Inbox {
    state: Mutex<InboxState>,
    /// The page has dealt with the latest opening.
    is_ready: AtomicBool,
    /// This count tells an Inbox that was left from one that has been asked for again since.
    openings: AtomicUsize,
}

fn window(app: &AppHandle) -> Result<WebviewWindow> {
    Window::Inbox.find(app).context("the Inbox's window has gone")
}

fn build(builder: Builder) -> Result<WebviewWindow> {
    let window = builder
        .title(TITLE)
        .inner_size(WIDTH, HEIGHT)
        .decorations(false)
        .resizable(false)
        .always_on_top(true)
        .visible_on_all_workspaces(true)
        .skip_taskbar(true)
        // macOS would suspend a page that has been hidden for five minutes.
        .background_throttling(BackgroundThrottlingPolicy::Throttle)
        .visible(false)
        .build()?;
    let inbox = window.clone();
    window.on_window_event(move |event| match event {
        WindowEvent::CloseRequested { api, .. } => {
            api.prevent_close();
            close_inbox(inbox.app_handle());
        }
        WindowEvent::Focused(false) => drop(tauri::async_runtime::spawn(hide_if_left(inbox.clone()))),
        _ => {}
    });
    Ok(window)
}

pub fn create(app: &AppHandle) -> Result<()> {
    platform::make_inbox(&bar::window(app)?, |app| Window::Inbox.builder(app), build)
}

pub fn inbox_state(app: &AppHandle) -> InboxState {
    app.state::<Inbox>().state.lock().clone()
}

pub fn inbox_ready(app: &AppHandle) {
    app.state::<Inbox>().is_ready.store(true, Ordering::Relaxed);
}

fn tell(app: &AppHandle, state: InboxState) -> Result<()> {
    app.state::<Inbox>().state.lock().clone_from(&state);
    PageEvent::Inbox(state).send(app)
}

/// `key` is the session whose card to show. From this call on, what the user types is the Inbox's.
pub fn open_inbox(app: &AppHandle, key: Option<String>) {
    let (inbox, asking, showing) = (app.state::<Inbox>(), app.clone(), app.clone());
    inbox.openings.fetch_add(1, Ordering::Relaxed);
    inbox.is_ready.store(false, Ordering::Relaxed);
    platform::hold_keys_for(TITLE, move || asking.state::<Inbox>().is_ready.load(Ordering::Relaxed));
    report(app.run_on_main_thread(move || {
        if let Err(error) = show(&showing, key) {
            bar::tell(&showing, &format!("Cannot open the Inbox: {error:#}"));
        }
    }));
}

fn show(app: &AppHandle, key: Option<String>) -> Result<()> {
    let window = window(app)?;
    tell(app, InboxState { is_open: true, key })?;
    // The pointer's place comes in the main display's scale.
    let scale = app.primary_monitor()?.map_or(1.0, |main| main.scale_factor());
    let LogicalPosition { x, y } = app.cursor_position()?.to_logical(scale);
    let place = centered(WIDTH, HEIGHT, Point { x, y }, &work_areas(app)?).context("there is no display")?;
    platform::resize(&window, place.width, place.height)?;
    window.set_position(LogicalPosition::new(place.corner.x, place.corner.y))?;
    platform::show_inbox(&window)?;
    Ok(Webview::set_focus(window.as_ref())?)
}

async fn hide_if_left(window: WebviewWindow) {
    let openings = || window.state::<Inbox>().openings.load(Ordering::Relaxed);
    let before = openings();
    tokio::time::sleep(BLUR_GRACE).await;
    if window.is_visible().unwrap_or(false) && !window.is_focused().unwrap_or(true) && openings() == before {
        report(hide(window.app_handle()));
    }
}

pub fn hide(app: &AppHandle) -> Result<()> {
    window(app)?.hide()?;
    shared(app).viewers.forget(&Window::Inbox.to_string());
    tell(app, InboxState::default())
}

/// Hides the Inbox, and gives the keyboard back to where the user was. It runs on the main thread.
pub fn close_inbox(app: &AppHandle) {
    report(hide(app));
    platform::step_back();
}
