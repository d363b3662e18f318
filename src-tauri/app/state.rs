//! What the shell and the commands share.

use std::sync::Arc;

use dotbar_engine::Engine;
use dotbar_pages::state::Shared;
pub use dotbar_pages::state::engine;
use tauri::{AppHandle, Manager};

pub fn shared(app: &AppHandle) -> &Arc<Shared> {
    app.state::<Arc<Shared>>().inner()
}

/// Logs a failure that the user did not cause and is not waiting on.
pub fn report<E: Into<anyhow::Error>>(outcome: Result<(), E>) {
    if let Err(error) = outcome
        && let Ok(engine) = Engine::load()
    {
        engine.store.log(&format!("app: {:#}", error.into()));
    }
}
