//! The worktrees that sessions have run in. Once one is removed, nothing else says whose it was.

use std::path::{Path, PathBuf};

use dotbar_engine::sessions::Session;
use dotbar_engine::status::LinkedTree;
use dotbar_engine::{Engine, files};

const KEPT: usize = 2000;

/// Each worktree has its last branch. The newest comes first.
type Noted = Vec<(LinkedTree, String)>;

fn file(engine: &Engine) -> PathBuf {
    engine.store.folder.join("history/worktrees.json")
}

pub fn note(engine: &Engine, running: &[Session]) {
    let with_branch = running.iter().map(|session| &session.facts).filter(|facts| !facts.branch.is_empty());
    let in_use: Noted = with_branch.filter_map(|facts| Some((facts.worktree.clone()?, facts.branch.clone()))).collect();
    if in_use.is_empty() {
        return;
    }
    let mut noted: Noted = files::read_json(&file(engine)).unwrap_or_default();
    if in_use.iter().all(|tree| noted.contains(tree)) {
        return;
    }
    for (tree, branch) in in_use {
        noted.retain(|(other, _)| other.root != tree.root);
        noted.insert(0, (tree, branch));
    }
    noted.truncate(KEPT);
    // Should this fail, the next look tries again.
    files::replace_json(&file(engine), &noted).ok();
}

/// The worktree that held this folder, with its last branch.
pub fn noted_worktree(engine: &Engine, folder: &Path) -> Option<(LinkedTree, String)> {
    let noted: Noted = files::read_json(&file(engine))?;
    noted.into_iter().filter(|(tree, _)| folder.starts_with(&tree.root)).max_by_key(|(tree, _)| tree.root.len())
}
