//! What the panel's History page asks for. It names a past session, never a folder or a command.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use dotbar_engine::Engine;
use dotbar_engine::terminals::Jump;
use dotbar_insight::history::{self, Exchange, Past, Search};
use dotbar_insight::launch::{self, Launched, Place, Request};
use serde::Serialize;
use tauri::{AppHandle, Emitter, Manager};

use crate::commands::{blocking, engine};

/// Progress is sent after this many files.
const STRIDE: usize = 100;

#[derive(Serialize)]
pub struct Listing {
    found: Vec<Past>,
    /// Those that can be started.
    agents: Vec<&'static str>,
    proxies: Vec<String>,
    home: PathBuf,
}

/// A search ends early once there is a newer one, or no panel.
#[tauri::command]
pub async fn history(app: AppHandle, grep: String) -> Result<Listing, String> {
    static SEARCHES: AtomicUsize = AtomicUsize::new(0);
    let ours = SEARCHES.fetch_add(1, Ordering::Relaxed) + 1;
    blocking(move || {
        let progress = |done: usize, total: usize| {
            let is_heard = || app.get_webview_window("panel").is_some() && app.emit("searched", (done, total)).is_ok();
            SEARCHES.load(Ordering::Relaxed) == ours && (!done.is_multiple_of(STRIDE) || is_heard())
        };
        let engine = engine()?;
        Ok(Listing {
            found: history::list(&engine, &Search { grep, ..Search::default() }, &progress),
            agents: launch::usual_agents(&engine),
            proxies: engine.config.network.proxies.iter().map(|proxy| proxy.name.to_string()).collect(),
            home: engine.paths.home,
        })
    })
    .await
}

#[tauri::command]
pub async fn exchange(id: String) -> Result<Exchange, String> {
    blocking(move || Ok(history::last_exchange(&history::find(&engine()?, &id)?)?)).await
}

/// With an `agent`, a new session in the same folder.
fn request(engine: &Engine, id: &str, agent: Option<String>) -> Result<Request> {
    let resume = Request::resume(&history::find(engine, id)?);
    Ok(match agent {
        Some(agent) => Request { agent, folder: resume.folder, ..Request::default() },
        None => resume,
    })
}

/// Returns what the user should be told, if anything.
#[tauri::command]
pub async fn resume(id: String, agent: Option<String>, proxy: Option<String>) -> Result<String, String> {
    blocking(move || {
        let engine = engine()?;
        let launched = launch::launch(
            &engine,
            &Request { proxy, ..request(&engine, &id, agent)? },
            Place::New(engine.config.launch.clone()),
        );
        engine.tint_changed();
        Ok(match launched? {
            Launched::Opened(Jump::Partial(why)) | Launched::Found(Jump::Partial(why)) => why,
            _ => String::new(),
        })
    })
    .await
}

#[tauri::command]
pub async fn resume_command(id: String) -> Result<String, String> {
    blocking(move || {
        let engine = engine()?;
        Ok(launch::shell_line(&engine, &request(&engine, &id, None)?)?)
    })
    .await
}
