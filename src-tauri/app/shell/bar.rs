//! The floating bar's window. Everything here runs on the main thread.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use dotbar_engine::{Engine, files};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tauri::{AppHandle, LogicalPosition, Manager, Webview, WebviewWindow, WindowEvent};

use super::placement::{Content, Placement, Point, place};
use super::windows::{Window, work_areas};
use crate::events::PageEvent;
use crate::platform;
use crate::state::{report, shared};

/// Tauri has no event for a display that comes or goes.
const DISPLAY_CHECK: Duration = Duration::from_secs(6);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Remembered {
    anchor: Option<Point>,
    hidden: bool,
}

#[derive(Default)]
struct State {
    remembered: Remembered,
    /// This is `None` until the page has measured itself.
    content: Option<Content>,
    applied: Option<(Placement, Content)>,
    drag_origin: Option<Point>,
}

pub struct Bar {
    file: PathBuf,
    state: Mutex<State>,
}

impl Bar {
    pub fn load(engine: &Engine) -> Self {
        let file = engine.store.folder.join("app/bar.json");
        let state = State { remembered: files::read_json(&file).unwrap_or_default(), ..State::default() };
        Self { file, state: Mutex::new(state) }
    }

    pub fn is_visible(&self) -> bool {
        !self.state.lock().remembered.hidden
    }

    /// The page measures itself once it has loaded and had its board.
    pub fn has_drawn(&self) -> bool {
        self.state.lock().content.is_some()
    }

    fn remember(&self) -> Result<()> {
        Ok(files::replace_quickly(&self.file, &serde_json::to_vec(&self.state.lock().remembered)?)?)
    }
}

pub fn window(app: &AppHandle) -> Result<WebviewWindow> {
    Window::Bar.find(app).context("the bar's window has gone")
}

pub fn create(app: &AppHandle) -> Result<()> {
    let window = Window::Bar
        .builder(app)
        .title("Dotbar")
        .inner_size(420.0, 40.0)
        .decorations(false)
        // With no frame, a resizable window takes a press for an edge whenever GDK is out of date on its place.
        .resizable(false)
        .transparent(true)
        .shadow(false)
        .always_on_top(true)
        .visible_on_all_workspaces(true)
        .skip_taskbar(true)
        .focused(false)
        .focusable(false)
        .accept_first_mouse(true)
        .visible(false)
        .build()?;
    platform::float(&window)?;
    let handle = app.clone();
    window.on_window_event(move |event| {
        if let WindowEvent::CloseRequested { api, .. } = event {
            api.prevent_close();
            report(set_visible(&handle, false));
        }
    });
    let handle = app.clone();
    tauri::async_runtime::spawn(async move {
        loop {
            tokio::time::sleep(DISPLAY_CHECK).await;
            let app = handle.clone();
            report(handle.run_on_main_thread(move || report(settle(&app))));
        }
    });
    Ok(())
}

/// Gives the window the place and the size that its content needs, and the keyboard while the list is open.
fn settle(app: &AppHandle) -> Result<()> {
    let (bar, areas) = (app.state::<Bar>(), work_areas(app)?);
    let mut state = bar.state.lock();
    let Some(content) = state.content.filter(|_| !state.remembered.hidden) else { return Ok(()) };
    let Some(placement) = place(state.remembered.anchor, content, &areas) else { return Ok(()) };
    let before = state.applied.replace((placement, content));
    drop(state);
    if before == Some((placement, content)) {
        return Ok(());
    }
    let window = window(app)?;
    let was_open = before.is_some_and(|(_, content)| content.is_open);
    let is_closing = was_open && !content.is_open;
    if is_closing {
        // The system knows who had the keyboard, and gives it back when the window that has it goes.
        platform::hide(&window)?;
    }
    platform::resize(&window, content.width, content.height)?;
    let corner = LogicalPosition::new(placement.corner.x, placement.corner.y);
    window.set_position(corner)?;
    if before.is_none() || is_closing {
        platform::show(&window)?;
        // A window manager that was still letting go of the window has undone the move.
        window.set_position(corner)?;
    }
    if content.is_open && !was_open {
        platform::take_keyboard(&window)?;
        Webview::set_focus(window.as_ref())?;
    }
    tell_room(app)
}

/// Tells the page which way it opens and how tall it may be.
pub fn tell_room(app: &AppHandle) -> Result<()> {
    let applied = app.state::<Bar>().state.lock().applied;
    applied.map_or(Ok(()), |(placement, _)| PageEvent::Room(placement.upward, placement.room).send(app))
}

pub fn fit(app: &AppHandle, content: Content) {
    app.state::<Bar>().state.lock().content = Some(content);
    report(settle(app));
}

/// `moved` is how far the pointer is from where the drag began.
pub fn drag(app: &AppHandle, moved: Point, is_done: bool) {
    let bar = app.state::<Bar>();
    let mut state = bar.state.lock();
    let origin = state.drag_origin.or(state.applied.map(|(placement, _)| placement.anchor)).unwrap_or_default();
    state.drag_origin = (!is_done).then_some(origin);
    state.remembered.anchor = Some(Point { x: origin.x + moved.x, y: origin.y + moved.y });
    drop(state);
    report(settle(app).and_then(|()| if is_done { bar.remember() } else { Ok(()) }));
}

/// Any thread may call this.
pub fn set_visible(app: &AppHandle, is_visible: bool) -> Result<()> {
    let handle = app.clone();
    let change = move || -> Result<()> {
        let (bar, window) = (handle.state::<Bar>(), window(&handle)?);
        bar.state.lock().remembered.hidden = !is_visible;
        bar.state.lock().applied = None;
        PageEvent::BarVisible(is_visible).send(&handle)?;
        if is_visible {
            settle(&handle)?
        } else {
            platform::hide(&window)?
        }
        super::tray::refresh(&handle);
        bar.remember()
    };
    Ok(app.run_on_main_thread(move || report(change()))?)
}

/// Says something that the user is waiting to hear, even if the bar was hidden.
pub fn tell(app: &AppHandle, message: &str) {
    if !app.state::<Bar>().is_visible() {
        report(set_visible(app, true));
    }
    report(PageEvent::Notice(shared(app).board.with_names(message)).send(app));
}
