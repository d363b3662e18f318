//! The panel's search of history, which tells the page how far it is and ends when the panel closes.

use anyhow::Result;
use dotbar_engine::Engine;
use dotbar_pages::commands::history::{self, Listing};
use tauri::AppHandle;

use crate::events::PageEvent;
use crate::shell::windows::Window;
use crate::state::shared;

const FILES_PER_PROGRESS_EVENT: usize = 100;

pub fn history(app: &AppHandle, engine: &Engine, query: String, viewer: String) -> Result<Listing> {
    history::search(shared(app), engine, query, viewer, |done, total| {
        let is_heard = || Window::Panel.find(app).is_some() && PageEvent::Searched(done, total).send(app).is_ok();
        !done.is_multiple_of(FILES_PER_PROGRESS_EVENT) || is_heard()
    })
}
