//! The windows that are made on demand. Call these off the main thread.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tauri::{AppHandle, Emitter, Manager, WebviewUrl, WebviewWindow, WebviewWindowBuilder, WindowEvent, Wry};

use crate::around::Following;
use crate::feed::Feed;
use crate::{platform, report};

const FINDER: &str = "finder";
/// On X11 a key that anyone has grabbed looks like a loss of focus for as long as it is down.
const BLUR_GRACE: Duration = Duration::from_millis(400);

/// Tells a finder that was left from one that has been asked for again since.
static OPENINGS: AtomicUsize = AtomicUsize::new(0);

/// A page of the panel, and what to select on it.
pub type View = (Option<String>, Option<String>);

/// What the panel should show, until it has asked.
#[derive(Default)]
pub struct Wanted(pub Mutex<View>);

type Builder<'a> = WebviewWindowBuilder<'a, Wry, AppHandle>;

fn raise(
    app: &AppHandle,
    label: &str,
    make: impl FnOnce(Builder) -> tauri::Result<WebviewWindow>,
) -> Result<WebviewWindow> {
    // Two quick requests must not both make it.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let page = WebviewUrl::App(format!("{label}.html").into());
    let window =
        app.get_webview_window(label).map_or_else(|| make(WebviewWindowBuilder::new(app, label, page).center()), Ok)?;
    window.unminimize()?;
    window.show()?;
    window.set_focus()?;
    Ok(window)
}

pub fn open_connect(app: &AppHandle) -> Result<()> {
    raise(app, "connect", |window| {
        window.title("Connect Dotbar").inner_size(680.0, 620.0).min_inner_size(460.0, 420.0).build()
    })
    .map(drop)
}

pub fn open_panel(app: &AppHandle, view: View) -> Result<()> {
    *app.state::<Wanted>().0.lock() = view;
    let interest = app.state::<Feed>().interest.clone();
    let window = raise(app, "panel", |window| {
        let window = window.title("Dotbar Panel").inner_size(940.0, 700.0).min_inner_size(680.0, 420.0).build()?;
        interest.follows_front.store(true, Ordering::Relaxed);
        let app = app.clone();
        window.on_window_event(move |event| {
            if matches!(event, WindowEvent::Destroyed) {
                app.state::<Following>().0.try_lock().map(|mut reader| reader.take());
                interest.follows_front.store(false, Ordering::Relaxed);
            }
        });
        Ok(window)
    })?;
    Ok(window.emit("wanted", ())?)
}

/// It is kept once made, since keys that are typed while a page loads are lost.
pub fn open_finder(app: &AppHandle) -> Result<()> {
    OPENINGS.fetch_add(1, Ordering::Relaxed);
    // A window manager would place it anew each time that it shows.
    app.get_webview_window(FINDER).map(|finder| finder.center()).transpose()?;
    platform::remember_front_app();
    let window = raise(app, FINDER, |window| {
        let window = window
            .title("Dotbar Finder")
            .inner_size(560.0, 440.0)
            .decorations(false)
            .resizable(false)
            .always_on_top(true)
            .visible_on_all_workspaces(true)
            .skip_taskbar(true)
            .build()?;
        let finder = window.clone();
        window.on_window_event(move |event| match event {
            WindowEvent::CloseRequested { api, .. } => {
                api.prevent_close();
                report(hide_finder(finder.app_handle()));
            }
            WindowEvent::Focused(false) => drop(tauri::async_runtime::spawn(hide_if_left(finder.clone()))),
            _ => {}
        });
        Ok(window)
    })?;
    Ok(window.emit("finding", true)?)
}

async fn hide_if_left(finder: WebviewWindow) {
    let openings = OPENINGS.load(Ordering::Relaxed);
    tokio::time::sleep(BLUR_GRACE).await;
    if finder.is_visible().unwrap_or(false)
        && !finder.is_focused().unwrap_or(true)
        && OPENINGS.load(Ordering::Relaxed) == openings
    {
        report(hide_finder(finder.app_handle()));
    }
}

pub fn hide_finder(app: &AppHandle) -> Result<()> {
    let Some(finder) = app.get_webview_window(FINDER) else { return Ok(()) };
    finder.hide()?;
    Ok(finder.emit("finding", false)?)
}
