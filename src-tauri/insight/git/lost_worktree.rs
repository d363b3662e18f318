//! Finds the repository of a past session whose worktree is gone, and makes that worktree again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use dotbar_engine::git::{Repository, find_program};
use dotbar_engine::{Engine, Result, child, files, refusal, text};
use serde::Deserialize;

use super::program::{Git, failure};
use super::worktrees::listed;
use crate::history::{self, Past};

/// A checkout may run the user's filters and hooks, which may download.
const CHECKOUT: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Replacement {
    Recreate,
    Repository,
}

pub struct LostWorktree {
    pub root: PathBuf,
    pub repository: PathBuf,
    /// It is `None` if the branch is gone too, or is checked out elsewhere.
    pub branch: Option<String>,
    /// Where in the worktree the session ran.
    below: PathBuf,
}

fn has_branch(git: &Git, branch: &str) -> bool {
    let names = [format!("refs/heads/{branch}"), format!("refs/remotes/*/{branch}")];
    let listed = git.text(&["for-each-ref", "--format=%(refname)", &names[0], &names[1]]).unwrap_or_default();
    !branch.starts_with('-') && listed.lines().any(|name| name.ends_with(&format!("/{branch}")))
}

/// Which of the missing folders was the worktree's own. Inside a working tree, a missing folder is more often one that
/// another branch has, so there it must lie in a folder for worktrees.
fn likely_root<'a>(folder: &'a Path, repository: &str, branch: Option<&str>) -> Option<&'a Path> {
    let has = |path: &Path, words: &str| path.file_name().is_some_and(|name| name.to_string_lossy().contains(words));
    let missing: Vec<_> = folder.ancestors().take_while(|path| !path.exists()).collect();
    let mut outermost_first = missing.iter().rev().copied();
    if Repository::around(folder).is_some() {
        return outermost_first.find(|path| has(files::folder_of(path), "worktrees"));
    }
    let topic = branch.and_then(|branch| branch.rsplit('/').next());
    let by_topic = outermost_first.clone().find(|path| topic.is_some_and(|topic| has(path, topic)));
    by_topic.or_else(|| outermost_first.find(|path| has(path, repository))).or(missing.last().copied())
}

/// For a worktree that Dotbar never saw: a repository that git still lists it in, or that it lay in, or else one in
/// which some session ran, and whose name is in its path.
fn guess(engine: &Engine, folder: &Path, branch: Option<&str>) -> Option<(PathBuf, PathBuf, Option<String>)> {
    let own_folder = |inside: &Path| Some(Repository::around(inside)?.own_folder().to_owned());
    let others = history::all(engine).into_iter().map(|past| PathBuf::from(past.cwd));
    let beside = files::paths_in(files::folder_of(folder));
    let places: BTreeSet<_> = others.chain(beside).filter(|place| place.is_dir()).collect();
    let repositories: BTreeSet<_> =
        places.iter().filter_map(|place| own_folder(place)).chain(own_folder(folder)).collect();
    let lists_it = |repository: &PathBuf| {
        let entries = Repository::around(repository)?.shared_folder().join("worktrees").read_dir().ok()?;
        let mut roots =
            entries.flatten().filter_map(|entry| files::read_text(&entry.path().join("gitdir"), 4096).ok()?);
        roots.find(|dot_git| folder.starts_with(files::folder_of(Path::new(dot_git.trim()))))?;
        let (root, branch) = listed(&Git::at(repository).ok()?)
            .ok()?
            .into_iter()
            .rfind(|(root, _)| !root.exists() && folder.starts_with(root))?;
        Some((root, repository.clone(), branch))
    };
    repositories.iter().find_map(lists_it).or_else(|| {
        let name = |repository: &Path| repository.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let is_named = |repository: &&PathBuf| {
            let is_part = |part: &str| {
                part.strip_prefix(&name(repository)).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
            };
            folder.iter().filter_map(|part| part.to_str()).any(is_part)
        };
        let fits = |repository: &&PathBuf| {
            let has_it = branch.is_some_and(|branch| Git::at(repository).is_ok_and(|git| has_branch(&git, branch)));
            (has_it, folder.starts_with(repository), name(repository).len())
        };
        let repository = repositories.iter().filter(is_named).max_by_key(fits)?;
        let root = likely_root(folder, &name(repository), branch)?;
        Some((root.to_owned(), repository.clone(), branch.map(str::to_owned)))
    })
}

/// Gives `None` if the session's folder is there, or if no repository is known to have had it.
pub fn lost_worktree(engine: &Engine, past: &Past) -> Option<LostWorktree> {
    let folder = Some(Path::new(&past.cwd)).filter(|folder| folder.is_absolute() && !folder.exists() && !past.live)?;
    let (root, repository, branch) = match history::noted_worktree(engine, folder) {
        Some((tree, branch)) => (tree.root.into(), tree.repository.into(), Some(branch)),
        None => guess(engine, folder, past.first_branch().as_deref())?,
    };
    let git = Git::at(&repository).ok()?;
    let trees = listed(&git).ok().filter(|_| !root.exists())?;
    let is_free = |branch: &String| trees.iter().all(|(other, its)| *other == root || its.as_ref() != Some(branch));
    let branch = branch.filter(|branch| has_branch(&git, branch) && is_free(branch));
    Some(LostWorktree { below: folder.strip_prefix(&root).ok()?.to_owned(), root, repository, branch })
}

impl LostWorktree {
    /// Returns the folder in which the session goes on.
    pub fn replace(&self, how: Replacement) -> Result<PathBuf> {
        let top = match how {
            Replacement::Recreate => self.recreate().map(|()| &self.root)?,
            Replacement::Repository => &self.repository,
        };
        Ok(Some(top.join(&self.below).components().collect::<PathBuf>())
            .filter(|folder| folder.is_dir())
            .unwrap_or(top.clone()))
    }

    fn recreate(&self) -> Result<()> {
        let name = text::printable(&self.root.to_string_lossy());
        let branch =
            self.branch.as_ref().ok_or_else(|| refusal!("the branch of {name} is gone, or checked out elsewhere"))?;
        // The user asked for this checkout, so it is theirs in full. Without the force, git refuses a path that it still lists.
        let mut git = Git::users_command(&self.repository, &find_program()?);
        let added = child::capture(
            git.args(["worktree", "add", "--force", "--"]).arg(&self.root).arg(branch),
            CHECKOUT,
            files::MIB,
        )?;
        if added.status.success() { Ok(()) } else { Err(failure(&added)) }
    }
}
