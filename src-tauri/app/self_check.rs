//! The running app's part of `status selftest`.

use std::time::Duration;

use dotbar_engine::clock;
use dotbar_engine::doctor::app as app_report;
use tauri::{AppHandle, Manager};

use crate::platform;
use crate::shell::bar::Bar;
use crate::shell::{shortcuts, tray};
use crate::state::{engine, report, shared};

/// An app that has only just started gets this long to load its bar.
const STARTING: Duration = Duration::from_secs(20);

fn checks(app: &AppHandle) -> Vec<(&'static str, bool)> {
    let has_board = || shared(app).board.latest.lock().as_ref().is_some_and(|board| board.problem.is_none());
    let has_drawn = || app.state::<Bar>().has_drawn();
    clock::wait_for(STARTING, || (has_board() && has_drawn()).then_some(()));
    let mut checks = vec![
        ("the app follows the sessions", has_board()),
        ("the bar's page has loaded and reached the app", has_drawn()),
        ("the app has an icon in the menu bar or the tray", app.tray_by_id(tray::ID).is_some()),
    ];
    checks.extend(platform::checks(app));
    // Wayland lets no app take one.
    if std::env::var_os("WAYLAND_DISPLAY").is_none() {
        checks
            .push(("the app has taken its shortcuts", app.state::<shortcuts::Keys>().bound.lock().problems.is_empty()));
    }
    checks
}

pub fn start(app: AppHandle) {
    std::thread::spawn(move || report(engine().and_then(|engine| Ok(app_report::hand_in(&engine, &checks(&app))?))));
}
