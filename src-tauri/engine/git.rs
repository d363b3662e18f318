//! The branch of a folder, read from `.git` because a hook cannot afford to run git.

use std::path::Path;

use crate::{files, text};

pub fn branch(folder: &Path) -> Option<String> {
    let read = |path: &Path| files::read_text(path, 4096).ok().flatten();
    let dot_git = folder.ancestors().map(|parent| parent.join(".git")).find(|path| path.exists())?;
    // In a worktree or a submodule, `.git` is a file that names the real folder.
    let git_folder = match read(&dot_git) {
        Some(pointer) => files::folder_of(&dot_git).join(pointer.strip_prefix("gitdir:")?.trim()),
        None => dot_git,
    };
    let head = read(&git_folder.join("HEAD"))?;
    let name = head.trim().strip_prefix("ref: refs/heads/")?;
    // A reftable repository keeps this placeholder in HEAD.
    (name != ".invalid").then(|| text::shorten(&text::printable(name), 100))
}
