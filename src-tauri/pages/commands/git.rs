//! What sessions have left in git, and the Git & PR view of one. A page asks only while it shows the answer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use dotbar_engine::{Engine, sessions};
use dotbar_insight::git::{self, Leftovers, Pulls, RepoCheckResult, Repository};

use crate::state::Shared;

const CHANGES_SHOWN: usize = 300;
/// However often a list opens, `gh` is asked no more often than this.
const PULLS_LAST: Duration = Duration::from_secs(120);

/// With `with_pulls` it may ask `gh`, which takes seconds. Otherwise it goes by what that said last.
pub fn leftovers(shared: &Shared, engine: &Engine, with_pulls: bool) -> Result<Option<BTreeMap<String, Leftovers>>> {
    if with_pulls {
        let mut asked_at = shared.pulls_asked_at.lock();
        if asked_at.is_some_and(|at| at.elapsed() < PULLS_LAST) {
            return Ok(None);
        }
        *asked_at = Some(Instant::now());
    }
    let mut known = shared.pulls.lock().clone();
    let left = git::leftovers(engine, &sessions::local(engine), &mut known, with_pulls);
    if with_pulls {
        *shared.pulls.lock() = known;
    }
    Ok(Some(left))
}

/// Returns the sessions' keys.
pub fn finished_and_merged(_: &Shared, engine: &Engine) -> Result<Vec<String>> {
    Ok(git::finished_and_merged(engine).iter().map(sessions::Session::key).collect())
}

fn folder_of(shared: &Shared, engine: &Engine, key: &str) -> Result<PathBuf> {
    if let Some(tabless) = engine.store.daemon_record(key) {
        return Ok(tabless.facts.cwd().into());
    }
    let session = sessions::of_tab(engine, &shared.board.tab(engine, key)?);
    match session.remote_place() {
        Some(place) => bail!("This session runs in {place}, and its files are not read from here."),
        None => Ok(session.facts.cwd().into()),
    }
}

fn repository_of(shared: &Shared, engine: &Engine, key: &str) -> Result<Repository> {
    let folder = folder_of(shared, engine, key)?;
    git::state(engine, &folder)?
        .with_context(|| format!("{} is not in a git repository.", engine.paths.abbreviate(&folder)))
}

pub fn repository(shared: &Shared, engine: &Engine, key: String) -> Result<Repository> {
    let mut repository = repository_of(shared, engine, &key)?;
    repository.changes.truncate(CHANGES_SHOWN);
    repository.branch_change.iter_mut().for_each(|whole| whole.files.truncate(CHANGES_SHOWN));
    repository.worktrees.iter_mut().for_each(|tree| tree.path = engine.paths.abbreviate(Path::new(&tree.path)));
    Ok(repository)
}

/// Returns whether it fetched.
pub fn fetch(shared: &Shared, engine: &Engine, key: String) -> Result<bool> {
    Ok(engine.config.git.fetch && git::fetch_if_due(engine, &repository_of(shared, engine, &key)?)?)
}

pub fn pulls(shared: &Shared, engine: &Engine, key: String) -> Result<Pulls> {
    Ok(git::pulls(engine, &repository_of(shared, engine, &key)?))
}

pub fn repo_checks(shared: &Shared, engine: &Engine, key: String) -> Result<Vec<RepoCheckResult>> {
    if engine.sound_config().is_ok_and(|config| config.repo_checks.is_empty()) {
        return Ok(Vec::new());
    }
    Ok(git::checks(engine, &repository_of(shared, engine, &key)?))
}

pub fn diff(shared: &Shared, engine: &Engine, key: String, path: String, is_whole: bool) -> Result<String> {
    Ok(git::diff(&folder_of(shared, engine, &key)?, &path, is_whole)?)
}
