//! What the shell and the commands share: the engine, and what the app keeps between requests.

mod board;

use std::sync::Arc;

use anyhow::Result;
pub use board::LiveBoard;
use dotbar_engine::Engine;
use dotbar_insight::feed::Reader;
use dotbar_insight::snapshots::{AutosaveStatus, Autosaver};
use parking_lot::Mutex;
use tauri::AppHandle;

use crate::events::PageEvent;

/// Each request loads its own engine, so that it sees the config as it is now.
pub fn engine() -> Result<Engine> {
    Ok(Engine::load()?.in_app())
}

/// Logs a failure that the user did not cause and is not waiting on.
pub fn report<E: Into<anyhow::Error>>(outcome: Result<(), E>) {
    if let Err(error) = outcome
        && let Ok(engine) = Engine::load()
    {
        engine.store.log(&format!("app: {:#}", error.into()));
    }
}

/// The transcript that each window follows, with how far it has been read.
#[derive(Default)]
pub struct FollowedTranscripts {
    pub inbox: Mutex<Option<Reader>>,
    pub panel: Mutex<Option<Reader>>,
}

pub struct Autosave {
    pub saver: Autosaver,
    /// What the saver said last is kept for a page that loads later.
    pub status: Arc<Mutex<AutosaveStatus>>,
}

impl Autosave {
    pub fn start(app: AppHandle) -> Self {
        let status = Arc::<Mutex<AutosaveStatus>>::default();
        let latest = status.clone();
        let saver = Autosaver::start(move |status| {
            latest.lock().clone_from(&status);
            report(PageEvent::Autosave(status).send(&app));
        });
        Self { saver, status }
    }
}
