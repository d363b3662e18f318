//! A repository's working trees, and the sessions that work in each.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use dotbar_engine::process::{self, Kernel, Table, Tty};
use dotbar_engine::sessions::{self, Session};
use dotbar_engine::{Engine, Result, refusal, tabs};
use serde::Serialize;

use super::program::Git;

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct Worktree {
    pub path: String,
    pub branch: Option<String>,
    /// The names of the live sessions that work in it.
    pub sessions: Vec<String>,
    pub is_current: bool,
    /// Its folder was deleted.
    pub is_missing: bool,
}

/// Where a session works now, which need not be where it started.
fn working_folder(session: &Session) -> PathBuf {
    Some(session.facts.cwd()).filter(|cwd| !cwd.is_empty()).map_or_else(|| session.folder(), PathBuf::from)
}

/// The folder of a tab: its session's, else that of the job in front, else its shell's.
pub fn folder_of_tab(engine: &Engine, tty: &Tty) -> Result<PathBuf> {
    let tab = tabs::named(engine, tty.as_str()).ok();
    if tab.as_ref().is_some_and(|tab| tab.owner.agent.is_remote()) {
        return Err(refusal!("the session in {tty} runs elsewhere, and its repository is not read from here"));
    }
    let of_job = || {
        let mut processes = Kernel.on_terminals(None);
        processes.retain(|process| process.tty.as_ref() == Some(tty));
        processes.sort_by_key(|process| (!process.foreground, process.id));
        processes.iter().find_map(|process| process::cwd(process.id.pid))
    };
    let session = tab.map(|tab| sessions::of_tab(engine, &tab)).filter(|session| !session.facts.is_closed());
    let folder = session.as_ref().map(working_folder).or_else(of_job);
    folder.ok_or_else(|| refusal!("nothing runs on {tty}"; "`status scan` lists the tabs"))
}

/// Returns the nearest working tree above the session, since one may lie inside another.
pub fn tree_of(session: &Session) -> Option<PathBuf> {
    let folder = working_folder(session).canonicalize().ok()?;
    folder.ancestors().find(|parent| parent.join(".git").exists()).map(Path::to_owned)
}

pub fn listed(git: &Git) -> Result<Vec<(PathBuf, Option<String>)>> {
    // `-z` came with git 2.36.
    let (listing, separator) = match git.bytes(&["worktree", "list", "--porcelain", "-z"]) {
        Ok(listing) => (listing, 0),
        Err(_) => (git.bytes(&["worktree", "list", "--porcelain"])?, b'\n'),
    };
    let mut trees = Vec::new();
    for line in listing.split(|&byte| byte == separator) {
        if let Some(path) = line.strip_prefix(b"worktree ").map(|path| Path::new(OsStr::from_bytes(path))) {
            trees.push((path.canonicalize().unwrap_or_else(|_| path.to_owned()), None));
        } else if let Some((branch, tree)) = line.strip_prefix(b"branch refs/heads/").zip(trees.last_mut()) {
            tree.1 = Some(String::from_utf8_lossy(branch).into_owned());
        } else if line == b"bare" {
            trees.pop();
        }
    }
    Ok(trees)
}

pub fn all(engine: &Engine, git: &Git, git_folder: &Path) -> Result<Vec<Worktree>> {
    let sessions: Vec<_> =
        sessions::local(engine).iter().map(|session| (tree_of(session), session.facts.name())).collect();
    let describe = |(path, branch): (PathBuf, Option<String>)| {
        // For a submodule git lists the folder of its data.
        let path = if path == git_folder { git.root.clone() } else { path };
        let here = sessions.iter().filter(|(tree, _)| tree.as_ref() == Some(&path));
        Worktree {
            sessions: here.map(|(_, name)| name.clone()).collect(),
            branch,
            is_current: path == git.root,
            is_missing: !path.exists(),
            path: path.to_string_lossy().into_owned(),
        }
    };
    Ok(listed(git)?.into_iter().map(describe).collect())
}
