//! The windows, and those of them that are made on demand. Open these off the main thread.

use std::sync::atomic::Ordering;

use anyhow::Result;
use parking_lot::Mutex;
use tauri::{AppHandle, Manager, WebviewUrl, WebviewWindow, WebviewWindowBuilder, WindowEvent, Wry};

use super::placement::{Area, Point};
use super::shortcuts;
use crate::events::PageEvent;
use crate::platform;
use crate::state::{engine, report, shared};

/// The panel opens at this page, and selects this key on it.
pub type PanelTarget = (Option<String>, Option<String>);

/// The target waits here until the panel has loaded and asks for it.
#[derive(Default)]
pub struct Wanted(pub Mutex<PanelTarget>);

pub type Builder<'a> = WebviewWindowBuilder<'a, Wry, AppHandle>;

/// A window's name is its label in Tauri, and the name of its page in `ui/`.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Window {
    Bar,
    Connect,
    Inbox,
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

/// The main display comes first.
pub fn work_areas(app: &AppHandle) -> Result<Vec<Area>> {
    let monitors = app.primary_monitor()?.into_iter().chain(app.available_monitors()?);
    let area = |monitor: tauri::Monitor| {
        let (work, scale) = (monitor.work_area(), monitor.scale_factor());
        let (corner, size) = (work.position.to_logical(scale), work.size.to_logical(scale));
        Area { corner: Point { x: corner.x, y: corner.y }, width: size.width, height: size.height }
    };
    Ok(monitors.map(area).collect())
}

/// Brings a window to the front, after making it if it does not exist.
fn raise(app: &AppHandle, window: Window, make: impl FnOnce(Builder) -> tauri::Result<WebviewWindow>) -> Result<()> {
    // Two quick requests must not both make the window.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let make = || {
        let (made, app) = (make(window.builder(app).center())?, app.clone());
        made.on_window_event(move |event| {
            if matches!(event, WindowEvent::Destroyed) {
                report(app.run_on_main_thread(platform::step_back));
            }
        });
        tauri::Result::Ok(made)
    };
    let window = window.find(app).map_or_else(make, Ok)?;
    window.unminimize()?;
    window.show()?;
    Ok(window.set_focus()?)
}

pub fn open_connect(app: &AppHandle) -> Result<()> {
    raise(app, Window::Connect, |window| {
        window.title("Connect Dotbar").inner_size(600.0, 500.0).min_inner_size(460.0, 340.0).build()
    })
}

pub fn open_panel(app: &AppHandle, target: PanelTarget) -> Result<()> {
    *app.state::<Wanted>().0.lock() = target;
    let interest = shared(app).board.interest.clone();
    raise(app, Window::Panel, |window| {
        let window = window.title("Dotbar Panel").inner_size(940.0, 700.0).min_inner_size(680.0, 420.0).build()?;
        interest.follows_front.store(true, Ordering::Relaxed);
        let app = app.clone();
        window.on_window_event(move |event| {
            if matches!(event, WindowEvent::Destroyed) {
                shared(&app).viewers.forget(&Window::Panel.to_string());
                interest.follows_front.store(false, Ordering::Relaxed);
                let app = app.clone();
                let stop_recording =
                    move || engine().map(|engine| shortcuts::set_recording(&app, false, &engine.config.shortcuts));
                tauri::async_runtime::spawn_blocking(move || report(stop_recording()));
            }
        });
        Ok(window)
    })?;
    PageEvent::PanelWanted(()).send(app)
}
