//! The windows, of which all but the bar are made on demand. Open them off the main thread.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tauri::{AppHandle, Manager, WebviewUrl, WebviewWindow, WebviewWindowBuilder, WindowEvent, Wry};

use crate::events::PageEvent;
use crate::platform;
use crate::state::{FollowedTranscript, LiveBoard, report};

/// On X11 a key that anyone has grabbed looks like a loss of focus for as long as it is down.
const BLUR_GRACE: Duration = Duration::from_millis(400);

/// This count tells a finder that was left from one that has been asked for again since.
static OPENINGS: AtomicUsize = AtomicUsize::new(0);

/// The panel opens at this page, and selects this key on it.
pub type PanelTarget = (Option<String>, Option<String>);

/// The target waits here until the panel has loaded and asks for it.
#[derive(Default)]
pub struct Wanted(pub Mutex<PanelTarget>);

type Builder<'a> = WebviewWindowBuilder<'a, Wry, AppHandle>;

/// A window's name is its label in Tauri, and the name of its page in `ui/`.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Window {
    Bar,
    Connect,
    Finder,
    Panel,
}

impl Window {
    pub fn find(self, app: &AppHandle) -> Option<WebviewWindow> {
        app.get_webview_window(&self.to_string())
    }

    pub fn builder(self, app: &AppHandle) -> Builder<'_> {
        WebviewWindowBuilder::new(app, self.to_string(), WebviewUrl::App(format!("{self}.html").into()))
    }
}

/// Brings a window to the front, after making it if it does not exist.
fn raise(app: &AppHandle, window: Window, make: impl FnOnce(Builder) -> tauri::Result<WebviewWindow>) -> Result<()> {
    // Two quick requests must not both make the window.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let window = window.find(app).map_or_else(|| make(window.builder(app).center()), Ok)?;
    window.unminimize()?;
    window.show()?;
    Ok(window.set_focus()?)
}

pub fn open_connect(app: &AppHandle) -> Result<()> {
    raise(app, Window::Connect, |window| {
        window.title("Connect Dotbar").inner_size(680.0, 620.0).min_inner_size(460.0, 420.0).build()
    })
}

pub fn open_panel(app: &AppHandle, target: PanelTarget) -> Result<()> {
    *app.state::<Wanted>().0.lock() = target;
    let interest = app.state::<LiveBoard>().interest.clone();
    raise(app, Window::Panel, |window| {
        let window = window.title("Dotbar Panel").inner_size(940.0, 700.0).min_inner_size(680.0, 420.0).build()?;
        interest.follows_front.store(true, Ordering::Relaxed);
        let app = app.clone();
        window.on_window_event(move |event| {
            if matches!(event, WindowEvent::Destroyed) {
                app.state::<FollowedTranscript>().0.try_lock().map(|mut reader| reader.take());
                interest.follows_front.store(false, Ordering::Relaxed);
            }
        });
        Ok(window)
    })?;
    PageEvent::PanelWanted(()).send(app)
}

/// The finder is kept once made, since keys that are typed while a page loads are lost.
pub fn open_finder(app: &AppHandle) -> Result<()> {
    OPENINGS.fetch_add(1, Ordering::Relaxed);
    // A window manager would place the finder anew each time that it shows.
    Window::Finder.find(app).map(|finder| finder.center()).transpose()?;
    platform::remember_front_app();
    raise(app, Window::Finder, |window| {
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
    PageEvent::FinderOpen(true).send(app)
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
    let Some(finder) = Window::Finder.find(app) else { return Ok(()) };
    finder.hide()?;
    PageEvent::FinderOpen(false).send(app)
}
