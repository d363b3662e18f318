//! What a page, the tray, a shortcut or a notification can start. Each returns at once, and shows a failure on the bar.

use anyhow::{Result, bail};
use dotbar_engine::terminals::Jump;
use dotbar_engine::{attention, tabs};
use dotbar_pages::commands::card;
use tauri::AppHandle;

use super::{bar, inbox, windows};
use crate::state::{engine, shared};

fn attempt(app: &AppHandle, doing: &'static str, work: impl FnOnce(&AppHandle) -> Result<()> + Send + 'static) {
    let app = app.clone();
    tauri::async_runtime::spawn_blocking(move || {
        if let Err(error) = work(&app) {
            bar::tell(&app, &format!("Cannot {doing}: {error:#}"));
        }
    });
}

fn tell_if_partial(app: &AppHandle, jump: Jump) {
    if let Jump::Partial(why) = jump {
        bar::tell(app, &why);
    }
}

/// An incident has no tab, so its card opens.
pub fn jump(app: &AppHandle, key: String) {
    if shared(app).board.incident(&key).is_ok() {
        return inbox::open_inbox(app, Some(key));
    }
    attempt(app, "jump", move |app| {
        inbox::hide(app)?;
        let engine = &engine()?;
        if shared(app).board.tile(&key)?.tty.is_none() {
            tabs::acknowledge_tabless(engine, &key)?;
            bail!("this session runs in the background, or its tab cannot be told from another in its folder");
        }
        tell_if_partial(app, attention::jump(engine, &tabs::with_key(engine, &key)?)?);
        Ok(())
    });
}

pub fn next(app: &AppHandle) {
    attempt(app, "jump", |app| {
        inbox::hide(app)?;
        let engine = &engine()?;
        match attention::next(engine, false)? {
            Some((_, jump)) => tell_if_partial(app, jump?),
            None => bar::tell(app, "Nobody needs you."),
        }
        Ok(())
    });
}

pub fn back(app: &AppHandle) {
    attempt(app, "go back", |app| {
        inbox::hide(app)?;
        tell_if_partial(app, attention::back(&engine()?)?);
        Ok(())
    });
}

/// `key` is what to select on that `page`.
pub fn open_panel(app: &AppHandle, page: Option<String>, key: Option<String>) {
    attempt(app, "open the panel", |app| {
        inbox::hide(app)?;
        windows::open_panel(app, (page, key))
    });
}

pub fn open_ticket(app: &AppHandle, key: String) {
    attempt(app, "open the ticket", move |app| card::open_ticket(shared(app), &engine()?, key));
}

pub fn open_connect(app: &AppHandle) {
    attempt(app, "open the window", windows::open_connect);
}
