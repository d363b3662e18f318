//! The `dotbar` program: a floating bar and a menu-bar icon over the engine.

mod commands;
mod events;
mod markdown;
mod platform;
mod shell;
mod state;
mod supervisor;

use std::process::ExitCode;

use dotbar_engine::Engine;
use dotbar_engine::install::{self, program};
use tauri::{AppHandle, Manager, RunEvent};

use crate::shell::{actions, bar, inbox, login, notifications, shortcuts, tray, windows};
use crate::state::report;

fn main() -> ExitCode {
    // `status` is a builtin in fish, so `dotbar VERB` does the same.
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if !(arguments.is_empty() || arguments == ["find"] || arguments == ["panel"]) {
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

fn run() -> anyhow::Result<()> {
    let engine = Engine::load()?;
    let mut context = tauri::generate_context!();
    // The single-instance check ignores HOME, so the demo needs a name of its own to run beside the real bar.
    if let Ok(name) = std::env::var("DOTBAR_INSTANCE") {
        context.config_mut().identifier += &format!(".{name}");
    }
    let mut app = platform::builder()?
        .plugin(tauri_plugin_single_instance::init(|app, words, _| match words.get(1) {
            Some(window) => open(app, window),
            None => report(bar::set_visible(app, true)),
        }))
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_autostart::Builder::new().app_name(install::login::NAME).build())
        .manage(bar::Bar::load(&engine))
        .manage(state::FollowedTranscripts::default())
        .manage(state::LiveBoard::default())
        .manage(commands::Drafts::default())
        .manage(commands::LastAction::default())
        .manage(commands::RowPulls::default())
        .manage(commands::UsageMeter::default())
        .manage(inbox::Inbox::default())
        .manage(shortcuts::Keys::default())
        .manage(windows::Wanted::default())
        .invoke_handler(commands::answer_page)
        .setup(move |app| Ok(start(app.handle(), engine)?))
        .build(context)?;
    platform::before_running(&mut app);
    app.run(|_, event| {
        // Only Quit ends the app, not the closing of its last window.
        if let RunEvent::ExitRequested { code: None, api, .. } = event {
            api.prevent_exit();
        }
    });
    Ok(())
}

fn start(app: &AppHandle, engine: Engine) -> anyhow::Result<()> {
    app.manage(state::Autosave::start(app.clone()));
    bar::create(app)?;
    inbox::create(app)?;
    tray::create(app)?;
    notifications::start(app)?;
    supervisor::start(app.clone());
    dotbar_bridge::broker::host(dotbar_cli::remote_request);
    if let Some(window) = std::env::args().nth(1) {
        open(app, &window);
    }
    if install::login::is_stale(&engine.paths.home) {
        report(login::set(app, true));
    }
    if !engine.manifest.connections.is_empty() {
        tauri::async_runtime::spawn_blocking(move || report(program::refresh(&engine.paths)));
    }
    Ok(())
}

/// Runs `dotbar find` or `dotbar panel`, which serve desktops where the user binds the keys.
fn open(app: &AppHandle, window: &str) {
    if window == "find" { inbox::open_inbox(app, None) } else { actions::open_panel(app, None, None) }
}
