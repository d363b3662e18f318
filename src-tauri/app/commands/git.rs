//! The Git & PR view of a session. The page asks only while the view shows.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use dotbar_engine::{Engine, sessions};
use dotbar_insight::git::{self, Pulls, RepoCheckResult, Repository};
use tauri::{AppHandle, Manager};

use crate::state::LiveBoard;

const CHANGES_SHOWN: usize = 300;

fn folder_of(app: &AppHandle, engine: &Engine, key: &str) -> Result<PathBuf> {
    if let Some(tabless) = engine.store.daemon_record(key) {
        return Ok(tabless.facts.cwd().into());
    }
    let session = sessions::of_tab(engine, &app.state::<LiveBoard>().tab(engine, key)?);
    match session.remote_place() {
        Some(place) => bail!("This session runs in {place}, and its files are not read from here."),
        None => Ok(session.facts.cwd().into()),
    }
}

fn repository_of(app: &AppHandle, engine: &Engine, key: &str) -> Result<Repository> {
    let folder = folder_of(app, engine, key)?;
    git::state(engine, &folder)?
        .with_context(|| format!("{} is not in a git repository.", engine.paths.abbreviate(&folder)))
}

pub fn repository(app: &AppHandle, engine: &Engine, key: String) -> Result<Repository> {
    let mut repository = repository_of(app, engine, &key)?;
    repository.changes.truncate(CHANGES_SHOWN);
    Ok(repository)
}

/// Returns whether it fetched.
pub fn fetch(app: &AppHandle, engine: &Engine, key: String) -> Result<bool> {
    Ok(engine.config.git.fetch && git::fetch_if_due(engine, &repository_of(app, engine, &key)?)?)
}

pub fn pulls(app: &AppHandle, engine: &Engine, key: String) -> Result<Pulls> {
    Ok(git::pulls(engine, &repository_of(app, engine, &key)?))
}

pub fn repo_checks(app: &AppHandle, engine: &Engine, key: String) -> Result<Vec<RepoCheckResult>> {
    if engine.sound_config().is_ok_and(|config| config.repo_checks.is_empty()) {
        return Ok(Vec::new());
    }
    Ok(git::checks(engine, &repository_of(app, engine, &key)?))
}

pub fn diff(app: &AppHandle, engine: &Engine, key: String, path: String) -> Result<String> {
    Ok(git::diff(&folder_of(app, engine, &key)?, &path)?)
}
