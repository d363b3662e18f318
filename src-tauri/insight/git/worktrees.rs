//! A repository's working trees, and the sessions that work in each.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use dotbar_engine::process::{self, Kernel, Table, Tty};
use dotbar_engine::{Engine, Result, refusal, tabs};
use serde::Serialize;

use super::program::Git;
use dotbar_engine::sessions::{self, Session};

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
fn working_folder(live: &Session) -> PathBuf {
    Some(live.facts.cwd()).filter(|cwd| !cwd.is_empty()).map_or_else(|| live.folder(), PathBuf::from)
}

/// The folder of a tab: its session's, else that of the job in front, else its shell's.
pub fn folder_of_tab(engine: &Engine, tty: &Tty) -> Result<PathBuf> {
    if tabs::named(engine, tty.as_str()).is_ok_and(|tab| tab.owner.agent.is_remote()) {
        return Err(refusal!("the session in {tty} runs elsewhere, and its repository is not read from here"));
    }
    let of_session = sessions::local(engine).into_iter().find(|live| live.tab().is_some_and(|tab| tab.tty == *tty));
    let of_job = || {
        let mut processes = Kernel.on_terminals(None);
        processes.retain(|process| process.tty.as_ref() == Some(tty));
        processes.sort_by_key(|process| (!process.foreground, process.id));
        processes.iter().find_map(|process| process::cwd(process.id.pid))
    };
    let folder = of_session.map(|live| working_folder(&live)).or_else(of_job);
    folder.ok_or_else(|| refusal!("nothing runs on {tty}"; "`status scan` lists the tabs"))
}

/// The nearest one, since a worktree or another repository may lie inside a working tree.
fn tree_of(live: &Session) -> Option<PathBuf> {
    let folder = working_folder(live).canonicalize().ok()?;
    folder.ancestors().find(|parent| parent.join(".git").exists()).map(Path::to_owned)
}

fn listed(git: &Git) -> Result<Vec<(PathBuf, Option<String>)>> {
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
    let sessions: Vec<_> = sessions::local(engine).into_iter().map(|live| (tree_of(&live), live)).collect();
    let name = |live: &Session| match (live.facts.name(), live.tab()) {
        (name, Some(tab)) => format!("{name} ({})", tab.tty),
        (name, None) => name,
    };
    let describe = |(path, branch): (PathBuf, Option<String>)| {
        // For a submodule git lists the folder of its data.
        let path = if path == git_folder { git.root.clone() } else { path };
        let here = sessions.iter().filter(|(tree, _)| tree.as_ref() == Some(&path));
        Worktree {
            sessions: here.map(|(_, live)| name(live)).collect(),
            branch,
            is_current: path == git.root,
            is_missing: !path.exists(),
            path: path.to_string_lossy().into_owned(),
        }
    };
    Ok(listed(git)?.into_iter().map(describe).collect())
}
