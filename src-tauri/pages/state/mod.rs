//! What a host of pages keeps between their requests.

mod board;
mod viewers;

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
pub use board::LiveBoard;
use dotbar_engine::Engine;
use dotbar_engine::supervisor::Update;
use dotbar_insight::git::KnownPulls;
use dotbar_insight::snapshots::{AutosaveStatus, Autosaver};
use parking_lot::Mutex;
pub use viewers::Viewers;

/// Each request loads its own engine, so that it sees the config as it is now.
pub fn engine() -> Result<Engine> {
    Ok(Engine::load()?.in_app())
}

/// The app has one of these, and so has `status watch`.
pub struct Shared {
    pub board: LiveBoard,
    pub viewers: Viewers,
    pub(crate) autosaver: Autosaver,
    /// What the saver said last is kept for a page that loads later.
    pub autosave_status: Arc<Mutex<AutosaveStatus>>,
    pub(crate) pulls: Mutex<KnownPulls>,
    pub(crate) pulls_asked_at: Mutex<Option<Instant>>,
}

impl Shared {
    pub fn start(on_autosave: impl Fn(AutosaveStatus) + Send + 'static) -> Arc<Self> {
        let autosave_status = Arc::<Mutex<AutosaveStatus>>::default();
        let latest = autosave_status.clone();
        let autosaver = Autosaver::start(move |status| {
            latest.lock().clone_from(&status);
            on_autosave(status);
        });
        let (board, viewers, pulls, pulls_asked_at) = Default::default();
        Arc::new(Self { board, viewers, autosaver, autosave_status, pulls, pulls_asked_at })
    }

    pub fn see(&self, update: &Update) {
        self.autosaver.see(update);
        self.viewers.forget_silent();
        *self.board.latest.lock() = Some(update.board.clone());
    }
}
