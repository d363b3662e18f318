//! What the app does differently on macOS.

mod asking;
pub mod notifications;

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, anyhow};
use dotbar_engine::install::login;
use dotbar_engine::terminals::macos;
use objc2_core_graphics::{CGEventSource, CGEventSourceStateID, CGEventType};
use objc2_foundation::{NSActivityOptions, NSProcessInfo, NSString};
use tauri::{ActivationPolicy, App, AppHandle, Builder, Manager, RunEvent, WebviewWindow, WebviewWindowBuilder, Wry};
use tauri_nspanel::objc2_app_kit::NSApplication;
use tauri_nspanel::{
    CollectionBehavior, ManagerExt, PanelHandle, PanelLevel, StyleMask, TrackingAreaOptions, WebviewWindowExt,
    tauri_panel,
};
use tauri_plugin_global_shortcut::{GlobalShortcutExt, Shortcut, ShortcutState};

use crate::events::PageEvent;
use crate::state::report;

pub const TRAY_HAS_TITLE: bool = true;

/// The bar may become key while this is set. Tauri's `set_focusable` writes to tao's class, which the panel's has replaced.
static TAKES_KEYS: AtomicBool = AtomicBool::new(false);

tauri_panel! {
    panel!(BarPanel {
        config: {
            can_become_key_window: TAKES_KEYS.load(Ordering::Relaxed),
            can_become_main_window: false,
            is_floating_panel: true
        }
        with: {
            tracking_area: {
                options: TrackingAreaOptions::new().active_always().mouse_entered_and_exited().mouse_moved(),
                auto_resize: true
            }
        }
    })

    panel!(InboxPanel {
        config: {
            can_become_key_window: true,
            can_become_main_window: false,
            is_floating_panel: true
        }
    })

    panel_event!(BarEvents {})
}

pub fn builder() -> Result<Builder<Wry>> {
    macos::ask_through(asking::InProcess);
    let builder = Builder::default().activate_ignoring_other_apps(false).plugin(tauri_nspanel::init());
    let builder = builder.plugin(tauri_plugin_global_shortcut::Builder::new().build());
    Ok(builder.on_web_content_process_terminate(|page| report(page.reload())))
}

/// `LSUIElement` is not enough to stay out of the Dock: tao applies a policy of its own at launch.
pub fn before_running(app: &mut App) {
    app.set_activation_policy(ActivationPolicy::Accessory);
}

/// Finder, Spotlight and `open` start no second process.
pub fn is_opened_again(event: &RunEvent) -> bool {
    matches!(event, RunEvent::Reopen { .. })
}

/// This waits for the main thread, so it must run on another.
pub fn checks(app: &AppHandle) -> Vec<(&'static str, bool)> {
    let ((sender, answer), handle) = (std::sync::mpsc::channel(), app.clone());
    report(app.run_on_main_thread(move || {
        let stays = |label| handle.get_webview_panel(label).is_ok_and(|panel| !panel.as_panel().canHide());
        sender.send(["bar", "inbox"].into_iter().all(stays)).ok();
    }));
    vec![
        ("the bar and the Inbox are panels that ⌘H leaves alone", answer.recv() == Ok(true)),
        ("the app is told which app is in front", macos::front_app().is_some()),
        ("the app runs AppleScript in-process", macos::runs_scripts(&asking::InProcess)),
        ("the app has a bundle, which notifications need", notifications::center().is_ok()),
    ]
}

/// Only an NSPanel shows over another app's full-screen Space and takes a click or a key while that app stays in front.
fn stay_above(panel: &PanelHandle<Wry>) -> Result<()> {
    panel.add_style_mask(StyleMask::empty().nonactivating_panel().into())?;
    panel.set_level(PanelLevel::Status.value());
    panel.set_collection_behavior(
        CollectionBehavior::new().can_join_all_spaces().full_screen_auxiliary().stationary().ignores_cycle().into(),
    );
    panel.set_hides_on_deactivate(false);
    // ⌘H would hide it, and there is no Dock icon to bring it back.
    panel.as_panel().setCanHide(false);
    Ok(())
}

pub fn float(window: &WebviewWindow) -> Result<()> {
    let panel = window.to_panel::<BarPanel>()?;
    stay_above(&panel)?;

    // A web view in a window that is not key gets no hover, so the page is told where the pointer is.
    // This delegate replaces tao's; the bar needs none of the window events that are lost with it.
    let (events, moved, left) = (BarEvents::new(), window.clone(), window.clone());
    events.on_mouse_moved(move |event| {
        let from_bottom_left = event.locationInWindow();
        report(PageEvent::Pointer(Some((from_bottom_left.x, from_bottom_left.y))).send(moved.app_handle()));
    });
    events.on_mouse_exited(move |_| report(PageEvent::Pointer(None).send(left.app_handle())));
    panel.set_event_handler(Some(events.as_ref()));
    Ok(())
}

pub fn resize(window: &WebviewWindow, width: f64, height: f64) -> Result<()> {
    Ok(window.set_size(tauri::LogicalSize::new(width, height))?)
}

fn panel(window: &WebviewWindow) -> Result<PanelHandle<Wry>> {
    window.app_handle().get_webview_panel(window.label()).map_err(|error| anyhow!("{error:?}"))
}

/// Tauri's own `show` would make the window key.
pub fn show(window: &WebviewWindow) -> Result<()> {
    panel(window)?.order_front_regardless();
    Ok(())
}

/// A non-activating panel becomes key while the user's app stays in front. Tauri's `set_focus` would activate ours.
pub fn take_keyboard(window: &WebviewWindow) -> Result<()> {
    TAKES_KEYS.store(true, Ordering::Relaxed);
    panel(window)?.make_key_window();
    Ok(())
}

/// The bar refuses the keyboard again when it next shows.
pub fn hide(window: &WebviewWindow) -> Result<()> {
    TAKES_KEYS.store(false, Ordering::Relaxed);
    panel(window)?.hide();
    Ok(())
}

/// The Inbox keeps tao's delegate, which tells when it loses the keyboard.
pub fn make_inbox(
    bar: &WebviewWindow,
    begin: fn(&AppHandle) -> WebviewWindowBuilder<Wry, AppHandle>,
    build: fn(WebviewWindowBuilder<Wry, AppHandle>) -> Result<WebviewWindow>,
) -> Result<()> {
    stay_above(&build(begin(bar.app_handle()).focused(false))?.to_panel::<InboxPanel>()?)
}

/// There is nothing to hold: the panel becomes key in the turn of the event loop that brings the shortcut.
pub fn hold_keys_for(_title: &'static str, _is_ready: impl Fn() -> bool + Send + 'static) {}

pub fn show_inbox(window: &WebviewWindow) -> Result<()> {
    panel(window)?.show_and_make_key();
    Ok(())
}

/// The user's app has stayed in front, unless ours was activated by a click on a notification or for a window that has
/// closed. Hiding ours then brings back the one before it. While the panel or Connect shows, the user is still here.
pub fn step_back() {
    let Some(app) = MainThreadMarker::new().map(NSApplication::sharedApplication) else { return };
    if app.isActive() && !app.windows().iter().any(|window| window.isVisible() && window.canBecomeMainWindow()) {
        app.hide(None);
        app.unhideWithoutActivation();
    }
}

/// How long ago the user last pressed a key or moved the pointer. This needs no consent.
pub fn idle_time(_app: &AppHandle) -> Option<Duration> {
    let (session, any_input) = (CGEventSourceStateID::CombinedSessionState, CGEventType(u32::MAX));
    Duration::try_from_secs_f64(CGEventSource::seconds_since_last_event_type(session, any_input)).ok()
}

/// App Nap would slow the supervisor's timers. This kind of activity still lets the Mac sleep.
pub fn stay_awake(app: &AppHandle, is_needed: bool) {
    thread_local! {
        static ACTIVITY: RefCell<Option<Retained<ProtocolObject<dyn NSObjectProtocol>>>> = const { RefCell::new(None) };
    }
    let begin = || {
        let reason = NSString::from_str("Following coding agents");
        NSProcessInfo::processInfo()
            .beginActivityWithOptions_reason(NSActivityOptions::UserInitiatedAllowingIdleSystemSleep, &reason)
    };
    // An activity ends when its token is released.
    report(app.run_on_main_thread(move || {
        ACTIVITY.with_borrow_mut(|held| *held = is_needed.then(|| held.take().unwrap_or_else(begin)))
    }));
}

pub fn add_login_item(_app: &AppHandle) -> Result<()> {
    Ok(login::write_launch_agent(&dotbar_engine::paths::home()?, &std::env::current_exe()?)?)
}

pub fn take_key(app: &AppHandle, shortcut: Shortcut, press: fn(&AppHandle)) -> Result<()> {
    Ok(app.global_shortcut().on_shortcut(shortcut, move |app, _, event| {
        if event.state == ShortcutState::Pressed {
            press(app);
        }
    })?)
}

pub fn release_keys(app: &AppHandle) -> Result<()> {
    Ok(app.global_shortcut().unregister_all()?)
}
