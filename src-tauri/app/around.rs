//! The Actions and Git views of a session. Each runs only when the page asks, and the page asks only while they show.

use std::path::PathBuf;

use anyhow::{Context, Result};
use dotbar_engine::{Engine, child};
use dotbar_insight::feed::{self, Call, CallDetail, Reader};
use dotbar_insight::git::{self, Pulls, RepoCheckResult, Repository};
use parking_lot::Mutex;
use tauri::{AppHandle, Manager};

use crate::commands::{blocking, engine};
use crate::feed::Feed;

const CHANGES_SHOWN: usize = 300;

/// The transcript that the panel follows, with how far it has been read.
#[derive(Default)]
pub struct Following(pub Mutex<Option<Reader>>);

/// `None` if the rows are as they were last sent, unless the page has none.
#[tauri::command]
pub async fn calls(app: AppHandle, key: String, afresh: bool) -> Result<Option<Vec<Call>>, String> {
    blocking(move || {
        let engine = engine()?;
        let source = match engine.store.guest(&key) {
            Some(guest) => feed::source_by_id(&engine, guest.facts.session_id())?,
            None => feed::source_of(&engine, &app.state::<Feed>().tab(&engine, &key)?)?,
        };
        let following = app.state::<Following>();
        let mut following = following.0.lock();
        following.take_if(|reader| *reader.source() != source);
        let is_new = following.is_none();
        let reader = following.get_or_insert_with(|| Reader::open(source));
        Ok((reader.advance()? || is_new || afresh).then(|| reader.calls()))
    })
    .await
}

#[tauri::command]
pub async fn call(app: AppHandle, id: String) -> Result<CallDetail, String> {
    blocking(move || {
        let following = app.state::<Following>();
        let following = following.0.lock();
        Ok(following.as_ref().context("that session has ended")?.detail(&id)?)
    })
    .await
}

fn folder(app: &AppHandle, engine: &Engine, key: &str) -> Result<PathBuf> {
    // A session with no tab.
    if let Some(guest) = engine.store.guest(key) {
        return Ok(guest.facts.cwd().into());
    }
    let session = engine.session(&app.state::<Feed>().tab(engine, key)?, "");
    match session.view().place() {
        Some(place) => anyhow::bail!("This session runs in {place}, and its files are not read from here."),
        None => Ok(session.facts.cwd().into()),
    }
}

async fn in_repository<T: Send + 'static>(
    app: AppHandle,
    key: String,
    work: impl FnOnce(&Engine, Repository) -> Result<T> + Send + 'static,
) -> Result<T, String> {
    blocking(move || {
        let engine = engine()?;
        let folder = folder(&app, &engine, &key)?;
        let missing = || format!("{} is not in a git repository.", engine.paths.abbreviate(&folder));
        work(&engine, git::state(&engine, &folder)?.with_context(missing)?)
    })
    .await
}

#[tauri::command]
pub async fn repository(app: AppHandle, key: String) -> Result<Repository, String> {
    in_repository(app, key, |_, mut repository| {
        repository.changes.truncate(CHANGES_SHOWN);
        Ok(repository)
    })
    .await
}

#[tauri::command]
pub async fn fetch(app: AppHandle, key: String) -> Result<bool, String> {
    if !engine().is_ok_and(|engine| engine.config.git.fetch) {
        return Ok(false);
    }
    in_repository(app, key, |engine, repository| Ok(git::fetch_if_due(engine, &repository)?)).await
}

#[tauri::command]
pub async fn pulls(app: AppHandle, key: String) -> Result<Pulls, String> {
    in_repository(app, key, |engine, repository| Ok(git::pulls(engine, &repository))).await
}

#[tauri::command]
pub async fn repo_checks(app: AppHandle, key: String) -> Result<Vec<RepoCheckResult>, String> {
    if engine().is_ok_and(|engine| engine.sound_config().is_ok_and(|config| config.repo_checks.is_empty())) {
        return Ok(Vec::new());
    }
    in_repository(app, key, |engine, repository| Ok(git::checks(engine, &repository))).await
}

#[tauri::command]
pub async fn diff(app: AppHandle, key: String, path: String) -> Result<String, String> {
    blocking(move || Ok(git::diff(&folder(&app, &engine()?, &key)?, &path)?)).await
}

#[tauri::command]
pub async fn open_link(url: String) -> Result<(), String> {
    if !["http://", "https://"].iter().any(|scheme| url.starts_with(scheme)) {
        return Err("Only http and https links are opened.".to_owned());
    }
    blocking(move || Ok(child::open_url(&url)?)).await
}
