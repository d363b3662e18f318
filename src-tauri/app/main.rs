//! The `dotbar` program: a floating bar and a menu-bar icon over the engine.

mod around;
mod bar;
mod commands;
mod connect;
mod feed;
mod history;
mod live;
mod login;
mod network;
mod notifications;
mod placement;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod platform;
mod settings;
mod shortcuts;
mod snapshots;
mod tray;
mod tray_icon;
mod windows;
#[cfg(target_os = "linux")]
mod x11_keys;

use std::process::ExitCode;

use dotbar_engine::Engine;
use dotbar_engine::install::{self, program};
use tauri::{AppHandle, Manager, RunEvent};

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
        .manage(around::Following::default())
        .manage(feed::Feed::default())
        .manage(live::Meter::default())
        .manage(shortcuts::Keys::default())
        .manage(windows::Wanted::default())
        .invoke_handler(tauri::generate_handler![
            commands::board,
            commands::fit,
            commands::drag,
            commands::jump,
            commands::open_ticket,
            commands::open_connect,
            commands::next,
            commands::act,
            commands::open_finder,
            commands::close_finder,
            commands::open_panel,
            connect::preview,
            connect::connect,
            connect::rewire,
            live::detail,
            live::wanted,
            history::history,
            history::exchange,
            history::resume,
            history::resume_command,
            snapshots::standing,
            snapshots::dismiss_desk,
            snapshots::snapshots,
            snapshots::save_snapshot,
            snapshots::delete_snapshot,
            snapshots::restore_snapshot,
            around::calls,
            around::call,
            around::repository,
            around::fetch,
            around::pulls,
            around::repo_checks,
            around::diff,
            around::open_link,
            network::routes_in_use,
            network::routes,
            network::servers,
            network::router,
            network::copy_export,
            network::edit_network,
            settings::settings,
            settings::save_setting,
            shortcuts::shortcuts,
        ])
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
    app.manage(snapshots::Autosave::start(app.clone()));
    bar::create(app)?;
    tray::create(app)?;
    notifications::start(app)?;
    feed::start(app.clone());
    dotbar_bridge::broker::host(dotbar_cli::remote_order);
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

/// `dotbar find` and `dotbar panel`, for desktops where the user binds the keys.
fn open(app: &AppHandle, window: &str) {
    if window == "find" { commands::open_finder(app.clone()) } else { commands::open_panel(app.clone(), None, None) }
}

/// For a failure that the user did not cause and is not waiting on.
fn report<E: Into<anyhow::Error>>(outcome: Result<(), E>) {
    if let Err(error) = outcome
        && let Ok(engine) = Engine::load()
    {
        engine.store.log(&format!("app: {:#}", error.into()));
    }
}
