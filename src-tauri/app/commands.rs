//! What the pages and the tray can ask for.

use anyhow::{Context, Result, bail};
use dotbar_engine::attention::Action;
use dotbar_engine::tabs::Board;
use dotbar_engine::terminals::Jump;
use dotbar_engine::{Engine, child};
use tauri::{AppHandle, Manager, State};

use crate::feed::Feed;
use crate::placement::{Content, Point};
use crate::{bar, platform, report, windows};

/// With whether the bar is showing. The page asks once, and is told of each change after that.
#[tauri::command]
pub fn board(app: AppHandle, feed: State<Feed>, bar: State<bar::Bar>) -> (Option<Board>, bool) {
    report(bar::tell_room(&app));
    (feed.board(), bar.is_visible())
}

#[tauri::command]
pub fn fit(app: AppHandle, content: Content) {
    report(bar::fit(&app, content));
}

#[tauri::command]
pub fn drag(app: AppHandle, moved: Point, done: bool) {
    report(bar::drag(&app, moved, done));
}

/// Does slow work off the main thread, and shows its failure on the bar.
fn attempt(app: AppHandle, doing: &'static str, work: impl FnOnce(&AppHandle) -> Result<()> + Send + 'static) {
    tauri::async_runtime::spawn_blocking(move || {
        if let Err(error) = work(&app) {
            bar::tell(&app, &format!("Cannot {doing}: {error:#}"));
        }
    });
}

pub fn engine() -> Result<Engine> {
    Ok(Engine::load()?.in_app())
}

/// A change may be saved though its paint failed, so tmux and kitty get their colours whatever the outcome.
fn change_tabs(change: impl FnOnce(&Engine) -> Result<()>) -> Result<()> {
    let engine = engine()?;
    let outcome = change(&engine);
    engine.tint_changed();
    outcome
}

#[tauri::command]
pub fn jump(app: AppHandle, key: String) {
    attempt(app, "jump", move |app| {
        windows::hide_finder(app)?;
        change_tabs(|engine| {
            if app.state::<Feed>().tile(&key)?.tty.is_none() {
                engine.acknowledge_tabless(&key)?;
                bail!("this session runs in the background, or its tab cannot be told from another in its folder");
            }
            arrive(app, engine.focus(&engine.tab_with_key(&key)?)?);
            Ok(())
        })
    });
}

fn arrive(app: &AppHandle, jump: Jump) {
    if let Jump::Partial(why) = jump {
        bar::tell(app, &why);
    }
}

#[tauri::command]
pub fn next(app: AppHandle) {
    attempt(app, "jump", |app| {
        windows::hide_finder(app)?;
        change_tabs(|engine| {
            match engine.next(false)? {
                Some((_, jump)) => arrive(app, jump?),
                None => bar::tell(app, "Nobody needs you."),
            }
            Ok(())
        })
    });
}

#[tauri::command]
pub async fn act(app: AppHandle, key: String, action: Action) -> Result<(), String> {
    blocking(move || change_tabs(|engine| Ok(engine.act(&app.state::<Feed>().tab(engine, &key)?, &action)?))).await
}

#[tauri::command]
pub fn open_finder(app: AppHandle) {
    attempt(app, "open the finder", windows::open_finder);
}

#[tauri::command]
pub fn close_finder(app: AppHandle) {
    attempt(app, "close the finder", |app| {
        windows::hide_finder(app)?;
        platform::return_to_front_app()
    });
}

/// `key` is what to select on that `page`.
#[tauri::command]
pub fn open_panel(app: AppHandle, page: Option<String>, key: Option<String>) {
    attempt(app, "open the panel", |app| {
        windows::hide_finder(app)?;
        windows::open_panel(app, (page, key))
    });
}

/// The page names a session, never a URL.
#[tauri::command]
pub fn open_ticket(app: AppHandle, key: String) {
    attempt(app, "open the ticket", move |app| {
        let url = app.state::<Feed>().tile(&key)?.ticket_url.context("tickets.url is not set")?;
        Ok(child::open_url(&url)?)
    });
}

#[tauri::command]
pub fn open_connect(app: AppHandle) {
    attempt(app, "open the window", windows::open_connect);
}

pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T, String> {
    let outcome = tauri::async_runtime::spawn_blocking(work).await.map_err(|error| error.to_string())?;
    outcome.map_err(|error| format!("{error:#}"))
}
