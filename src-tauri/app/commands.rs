//! What the pages and the tray can ask for.

use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use dotbar_engine::Engine;
use dotbar_engine::install::{Connection, Options, Preview};
use dotbar_engine::tabs::Board;
use dotbar_engine::terminals::Jump;
use tauri::{AppHandle, Manager, State};

use crate::feed::Feed;
use crate::placement::{Content, Point};
use crate::{bar, platform, report};

/// With whether the bar is showing. The page asks once, and is told of each change after that.
#[tauri::command]
pub fn board(feed: State<Feed>, bar: State<bar::Bar>) -> (Option<Board>, bool) {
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

fn engine() -> Result<Engine> {
    Ok(Engine::load()?.in_app())
}

#[tauri::command]
pub fn jump(app: AppHandle, key: String) {
    attempt(app, "jump", move |app| {
        let (engine, tile) = (engine()?, app.state::<Feed>().tile(&key)?);
        let Some(tty) = tile.tty else {
            engine.acknowledge_tabless(&key)?;
            anyhow::bail!("this session runs in the background, or its tab cannot be told from another in its folder");
        };
        let tab = engine.tab_named(&tty)?;
        let jump = engine.focus(&tab)?;
        engine.tint_all(&engine.take_untinted(), false);
        if let Jump::Partial(why) = jump {
            bar::tell(app, &why);
        }
        Ok(())
    });
}

/// The page names a session, never a URL.
#[tauri::command]
pub fn open_ticket(app: AppHandle, key: String) {
    attempt(app, "open the ticket", move |app| {
        let url = app.state::<Feed>().tile(&key)?.ticket_url.context("tickets.url is not set")?;
        // No timeout: the opener may become the user's browser.
        let status = Command::new(platform::OPENER).arg(url).stdin(Stdio::null()).status().context(platform::OPENER)?;
        anyhow::ensure!(status.success(), "{} failed ({status})", platform::OPENER);
        Ok(())
    });
}

#[tauri::command]
pub fn open_connect(app: AppHandle) {
    attempt(app, "open the window", crate::connect::open);
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T, String> {
    let outcome = tauri::async_runtime::spawn_blocking(work).await.map_err(|error| error.to_string())?;
    outcome.map_err(|error| format!("{error:#}"))
}

#[tauri::command]
pub async fn preview(options: Options) -> Result<Preview, String> {
    blocking(move || Ok(Connection::plan(&engine()?, &[], &options)?.preview())).await
}

#[tauri::command]
pub async fn connect(app: AppHandle, options: Options, login: bool) -> Result<(), String> {
    blocking(move || {
        Connection::plan(&engine()?, &[], &options)?.apply()?;
        crate::connect::set_login(&app, login).context("the agents are connected, but Start at login failed")
    })
    .await
}
