//! What the app does differently on Linux.

pub mod notifications;
mod x11_keys;

use std::f64::consts::FRAC_PI_2;
use std::os::unix::process::CommandExt;
use std::time::Duration;

use anyhow::{Result, bail};
use gtk::cairo::{self, FillRule, Operator};
use gtk::gdk::ScrollDirection;
use gtk::glib::Propagation;
use gtk::prelude::{BoxExt, Cast, ContainerExt, GtkWindowExt, ObjectExt, OverlayExt, WidgetExt};
use tauri::{App, AppHandle, Builder, Manager, RunEvent, Webview, WebviewWindow, WebviewWindowBuilder, Wry, plugin};
use tauri_plugin_autostart::ManagerExt;
use webkit2gtk::{HardwareAccelerationPolicy, SettingsExt, WebView, WebViewExt};

pub use self::x11_keys::{hold_keys_for, idle_time, release_keys, take_key};
use crate::events::PageEvent;
use crate::state::report;

/// Many trays show no text beside an icon.
pub const TRAY_HAS_TITLE: bool = false;
/// This must match the radius in `bar.css`.
const CORNER_RADIUS: f64 = 17.0;

pub fn builder() -> Result<Builder<Wry>> {
    let is_set = dotbar_engine::process::has_variable;
    match (is_set("DISPLAY"), is_set("WAYLAND_DISPLAY")) {
        (false, false) => bail!("there is no display; `status watch` does the same work without a window"),
        // Wayland lets no window place itself or stay on top, and XWayland does.
        (true, true) if !is_set("GDK_BACKEND") => Err(std::process::Command::new(std::env::current_exe()?)
            .args(std::env::args_os().skip(1))
            .env("GDK_BACKEND", "x11")
            .exec()
            .into()),
        _ => Ok(Builder::default()
            .plugin(tauri_plugin_notification::init())
            .plugin(plugin::Builder::<Wry>::new("revive").on_webview_ready(revive_after_crash).build())),
    }
}

fn revive_after_crash(page: Webview) {
    report(page.with_webview(|page| {
        page.inner().connect_web_process_terminated(|page, _| {
            // The reload waits, because a page that crashes as it loads would otherwise take a whole core.
            let page = page.clone();
            gtk::glib::timeout_add_local_once(Duration::from_millis(500), move || page.reload());
        });
    }));
}

pub fn before_running(_app: &mut App) {}

/// Starting the app again makes a second process here, which tells the first.
pub fn is_opened_again(_event: &RunEvent) -> bool {
    false
}

pub fn checks(_app: &AppHandle) -> Vec<(&'static str, bool)> {
    Vec::new()
}

pub fn float(window: &WebviewWindow) -> Result<()> {
    window.gtk_window()?.connect_local("draw", true, |values| {
        if let (Ok(window), Ok(canvas)) = (values[0].get::<gtk::Widget>(), values[1].get()) {
            report(clear_corners(&canvas, window.allocated_width().into(), window.allocated_height().into()));
        }
        Some(false.into())
    });
    let bar = window.clone();
    Ok(window.with_webview(move |page| {
        report(let_shrink(&bar, &page.inner()));
        draw_without_opengl(bar, &page.inner());
    })?)
}

/// WebKit goes on asking for the size that the page first had, and GTK keeps the window at least that large. What lies
/// on an overlay has no say in its size.
fn let_shrink(bar: &WebviewWindow, page: &WebView) -> Result<()> {
    let (column, overlay) = (bar.default_vbox()?, gtk::Overlay::new());
    column.remove(page);
    overlay.add_overlay(page);
    column.pack_start(&overlay, true, true, 0);
    Ok(())
}

/// Dots and text gain nothing from OpenGL, which costs some 50 MB and delays a window's first frame.
fn draw_without_opengl(window: WebviewWindow, page: &WebView) {
    if let Some(settings) = WebViewExt::settings(page) {
        settings.set_hardware_acceleration_policy(HardwareAccelerationPolicy::Never);
    }
    // WebKit drops the wheel's events once OpenGL is turned off for a page that was made with it.
    page.connect_scroll_event(move |_, event| {
        let notches = match event.direction() {
            ScrollDirection::Up => -1.0,
            ScrollDirection::Down => 1.0,
            _ => event.delta().1,
        };
        report(PageEvent::Wheel(notches).send(window.app_handle()));
        Propagation::Stop
    });
}

/// Without OpenGL, WebKit leaves old pixels where the page has turned transparent, which is only in its corners.
fn clear_corners(canvas: &cairo::Context, width: f64, height: f64) -> Result<(), cairo::Error> {
    let radius = CORNER_RADIUS.min(height / 2.0);
    let (right, bottom) = (width - radius, height - radius);
    canvas.rectangle(0.0, 0.0, width, height);
    canvas.new_sub_path();
    for (quarter, x, y) in [(0.0, right, bottom), (1.0, radius, bottom), (2.0, radius, radius), (3.0, right, radius)] {
        canvas.arc(x, y, radius, quarter * FRAC_PI_2, (quarter + 1.0) * FRAC_PI_2);
    }
    canvas.set_fill_rule(FillRule::EvenOdd);
    canvas.set_operator(Operator::Clear);
    canvas.fill()
}

/// GTK sizes a window that is not resizable by what it requests, and otherwise makes it at least 200 px tall.
pub fn resize(window: &WebviewWindow, width: f64, height: f64) -> Result<()> {
    let (window, width, height) = (window.gtk_window()?, width as i32, height as i32);
    window.set_default_size(width, height);
    window.set_size_request(width, height);
    window.resize(width, height);
    Ok(())
}

pub fn show(window: &WebviewWindow) -> Result<()> {
    window.show()?;
    // A window manager forgets these when a window is hidden.
    window.set_always_on_top(true)?;
    Ok(window.set_visible_on_all_workspaces(true)?)
}

pub fn take_keyboard(window: &WebviewWindow) -> Result<()> {
    window.set_focusable(true)?;
    Ok(window.set_focus()?)
}

/// The bar refuses the keyboard again when it next shows.
pub fn hide(window: &WebviewWindow) -> Result<()> {
    window.set_focusable(false)?;
    Ok(window.hide()?)
}

/// The Inbox's page lives in the bar's process, since one of its own would cost some 60 MB while it only waits.
pub fn make_inbox(
    bar: &WebviewWindow,
    begin: fn(&AppHandle) -> WebviewWindowBuilder<Wry, AppHandle>,
    build: fn(WebviewWindowBuilder<Wry, AppHandle>) -> Result<WebviewWindow>,
) -> Result<()> {
    let app = bar.app_handle().clone();
    let make = move |beside: WebView| -> Result<()> {
        let inbox = build(begin(&app).with_related_view(beside))?;
        Ok(inbox.clone().with_webview(move |page| draw_without_opengl(inbox, &page.inner()))?)
    };
    Ok(bar.with_webview(move |page| report(make(page.inner())))?)
}

/// A window manager keeps the focus from a window that asks for it with an older time than the user's last key.
pub fn show_inbox(window: &WebviewWindow) -> Result<()> {
    let frame = window.gtk_window()?;
    frame.show_all();
    let on_x11 = frame.window().and_then(|shown| shown.downcast().ok());
    frame.present_with_time(on_x11.map_or(0, |shown| gdkx11::x11_get_server_time(&shown)));
    show(window)
}

/// The window manager gives the keyboard back by itself.
pub fn step_back() {}

pub fn stay_awake(_app: &AppHandle, _is_needed: bool) {}

pub fn add_login_item(app: &AppHandle) -> Result<()> {
    Ok(app.autolaunch().enable()?)
}
