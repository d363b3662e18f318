//! The `dotbar` program: a floating bar and a menu-bar icon over the engine.

mod board_changes;
mod commands;
mod events;
mod platform;
mod self_check;
mod shell;
mod state;
mod supervisor;

use std::process::ExitCode;
use std::time::Duration;

use dotbar_engine::Engine;
use dotbar_engine::doctor::app as app_report;
use dotbar_engine::install::{self, program};
use dotbar_engine::process::login_shell;
use dotbar_pages::state::Shared;
use tauri::{AppHandle, Manager, RunEvent};

use crate::events::PageEvent;
use crate::shell::{actions, bar, inbox, login, notifications, shortcuts, tray, windows};
use crate::state::report;

fn main() -> ExitCode {
    // `status` is a builtin in fish, so `dotbar VERB` does the same.
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if !(arguments.is_empty() || ["find", "panel", app_report::VERB].iter().any(|verb| arguments == [*verb])) {
        return dotbar_cli::run();
    }
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("dotbar: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Started from the desktop, the app takes the shell's variables, so that it finds what the shell finds. A key that is
/// bound to `dotbar find` does not wait for a shell.
#[allow(unsafe_code)]
fn take_shells_variables() -> dotbar_engine::Result<()> {
    if std::env::args_os().len() == 1 && !login_shell::is_from_terminal() {
        for (name, value) in login_shell::variables()?.into_iter().filter(|(name, _)| !name.is_empty()) {
            // SAFETY: No thread that reads a variable has started yet. Starting anew with `exec` would be safe, but is
            // reported to cost an app its menu-bar icon on macOS 26.
            unsafe { std::env::set_var(name, value) };
        }
    }
    Ok(())
}

fn run() -> anyhow::Result<()> {
    report(take_shells_variables());
    let engine = Engine::load()?;
    let mut context = tauri::generate_context!();
    // The single-instance check ignores HOME, so the demo needs a name of its own to run beside the real bar.
    if let Ok(name) = std::env::var("DOTBAR_INSTANCE") {
        context.config_mut().identifier += &format!(".{name}");
    }
    let mut app = platform::builder()?
        .plugin(tauri_plugin_single_instance::init(|app, words, _| open(app, words.get(1))))
        .plugin(tauri_plugin_autostart::Builder::new().app_name(install::login::NAME).build())
        .manage(bar::Bar::load(&engine))
        .manage(board_changes::SentBoard::default())
        .manage(commands::Drafts::default())
        .manage(commands::LastAction::default())
        .manage(commands::UsageMeter::default())
        .manage(inbox::Inbox::default())
        .manage(shortcuts::Keys::default())
        .manage(windows::Wanted::default())
        .invoke_handler(commands::answer_page)
        .setup(move |app| Ok(start(app.handle(), engine)?))
        .build(context)?;
    platform::before_running(&mut app);
    app.run(|app, event| match event {
        // Only Quit ends the app, not the closing of its last window.
        RunEvent::ExitRequested { code: None, api, .. } => api.prevent_exit(),
        event if platform::is_opened_again(&event) => show_again(app.clone()),
        _ => {}
    });
    Ok(())
}

fn start(app: &AppHandle, engine: Engine) -> anyhow::Result<()> {
    let verb = std::env::args().nth(1);
    if verb.as_deref() == Some(app_report::VERB) {
        // No running app was reached, and a check must not start one.
        std::process::exit(1);
    }
    let handle = app.clone();
    app.manage(Shared::start(move |status| report(PageEvent::Autosave(status).send(&handle))));
    bar::create(app)?;
    inbox::create(app)?;
    tray::create(app)?;
    notifications::start(app);
    supervisor::start(app.clone());
    dotbar_bridge::broker::host(dotbar_cli::remote_request);
    if verb.is_some() {
        open(app, verb.as_ref());
    }
    report(app_report::announce(&engine));
    if install::login::is_stale(&engine.paths.home) {
        report(login::set(app, true));
    }
    if !engine.manifest.connections.is_empty() {
        tauri::async_runtime::spawn_blocking(move || report(program::refresh(&engine.paths)));
    }
    Ok(())
}

/// A click on a notification may count as opening the app too, and must not bring back a bar that the user hid.
fn show_again(app: AppHandle) {
    tauri::async_runtime::spawn(async move {
        tokio::time::sleep(Duration::from_millis(300)).await;
        if !inbox::inbox_state(&app).is_open {
            open(&app, None);
        }
    });
}

/// Does what the app was started with, or started again. `find` and `panel` serve desktops where the user binds the keys.
fn open(app: &AppHandle, verb: Option<&String>) {
    match verb.map(String::as_str) {
        None => report(bar::set_visible(app, true)),
        Some("find") => inbox::open_inbox(app, None),
        Some(app_report::VERB) => self_check::start(app.clone()),
        Some(_) => actions::open_panel(app, None, None),
    }
}
