//! What sessions have left in git, and the Git & PR view of one. A page asks only while it shows the answer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use dotbar_engine::{Engine, sessions};
use dotbar_insight::git::{self, KnownPulls, Leftovers, Pulls, RepoCheckResult, Repository};
use parking_lot::Mutex;
use tauri::{AppHandle, Manager};

use crate::state::LiveBoard;

const CHANGES_SHOWN: usize = 300;
/// However often a list opens, `gh` is asked no more often than this.
const PULLS_LAST: Duration = Duration::from_secs(120);

#[derive(Default)]
pub struct RowPulls {
    known: Mutex<KnownPulls>,
    asked_at: Mutex<Option<Instant>>,
}

/// With `with_pulls` it may ask `gh`, which takes seconds. Otherwise it goes by what that said last.
pub fn leftovers(app: &AppHandle, engine: &Engine, with_pulls: bool) -> Result<Option<BTreeMap<String, Leftovers>>> {
    let pulls = app.state::<RowPulls>();
    if with_pulls {
        let mut asked_at = pulls.asked_at.lock();
        if asked_at.is_some_and(|at| at.elapsed() < PULLS_LAST) {
            return Ok(None);
        }
        *asked_at = Some(Instant::now());
    }
    let mut known = pulls.known.lock().clone();
    let left = git::leftovers(engine, &sessions::local(engine), &mut known, with_pulls);
    if with_pulls {
        *pulls.known.lock() = known;
    }
    Ok(Some(left))
}

/// Returns the sessions' keys.
pub fn finished_and_merged(_: &AppHandle, engine: &Engine) -> Result<Vec<String>> {
    Ok(git::finished_and_merged(engine).iter().map(sessions::Session::key).collect())
}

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
    repository.branch_change.iter_mut().for_each(|whole| whole.files.truncate(CHANGES_SHOWN));
    repository.worktrees.iter_mut().for_each(|tree| tree.path = engine.paths.abbreviate(Path::new(&tree.path)));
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

pub fn diff(app: &AppHandle, engine: &Engine, key: String, path: String, is_whole: bool) -> Result<String> {
    Ok(git::diff(&folder_of(app, engine, &key)?, &path, is_whole)?)
}
