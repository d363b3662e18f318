//! Finds git, and tells a folder's repository and branch from the files in `.git`, because a hook cannot afford to run git.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::status::LinkedTree;
use crate::store::Store;
use crate::{Result, child, files, refusal, text};

/// A hook has one second in all.
const BRANCH_TIMEOUT: Duration = Duration::from_millis(300);
const TOOLS_TIMEOUT: Duration = Duration::from_secs(5);
/// A reftable repository keeps this name in `HEAD`.
const IN_REFTABLE: &str = ".invalid";

/// Without the command-line tools, macOS's own git only opens a dialog that offers them.
fn is_stub(program: &Path) -> bool {
    let tools = || child::run(Command::new("/usr/bin/xcode-select").arg("-p"), TOOLS_TIMEOUT);
    cfg!(target_os = "macos")
        && program == Path::new("/usr/bin/git")
        && !tools().is_ok_and(|folder| Path::new(folder.trim()).join("usr/bin/git").exists())
}

pub fn find_program() -> Result<PathBuf> {
    let mut candidates = child::search_folders().into_iter().map(|folder| folder.join("git"));
    candidates.find(|file| file.is_file() && !is_stub(file)).ok_or_else(|| refusal!("cannot find git"; "install it"))
}

fn read(path: &Path) -> Option<String> {
    files::read_text(path, 65_536).ok().flatten()
}

pub struct Repository {
    /// Where git keeps this checkout's `HEAD`.
    git_folder: PathBuf,
    /// For a worktree that was added: its root, and the folder that it shares with the repository's others.
    added: Option<(PathBuf, PathBuf)>,
}

impl Repository {
    pub fn around(folder: &Path) -> Option<Self> {
        let mut places = folder.ancestors().map(|parent| parent.join(".git"));
        let Some((is_linked, dot_git)) = places.find_map(|path| Some((path.metadata().ok()?.is_file(), path))) else {
            let is_bare = folder.join("HEAD").is_file() && folder.join("objects").is_dir();
            return is_bare.then(|| Self { git_folder: folder.to_owned(), added: None });
        };
        if !is_linked {
            return Some(Self { git_folder: dot_git, added: None });
        }
        // In a worktree or a submodule, `.git` is a file that names the folder.
        let root = files::folder_of(&dot_git);
        let git_folder = root.join(read(&dot_git)?.strip_prefix("gitdir:")?.trim());
        let shared =
            read(&git_folder.join("commondir")).map(|shared| files::real_path(&git_folder.join(shared.trim())));
        Some(Self { git_folder, added: shared.map(|shared| (root.to_owned(), shared)) })
    }

    /// The folder is the same for all the repository's worktrees.
    pub fn shared_folder(&self) -> &Path {
        self.added.as_ref().map_or(&self.git_folder, |(_, shared)| shared)
    }

    /// Where the repository itself is checked out, or for a bare one where it lies.
    pub fn own_folder(&self) -> &Path {
        let shared = self.shared_folder();
        if shared.ends_with(".git") { files::folder_of(shared) } else { shared }
    }

    pub(crate) fn linked_tree(&self) -> Option<LinkedTree> {
        let (root, _) = self.added.as_ref()?;
        Some(LinkedTree { root: root.to_str()?.to_owned(), repository: self.own_folder().to_str()?.to_owned() })
    }

    pub fn branch(&self, store: &Store) -> Option<String> {
        let name = match read(&self.git_folder.join("HEAD"))?.trim().strip_prefix("ref: refs/heads/")? {
            IN_REFTABLE => branch_in_reftable(&self.git_folder, store)?,
            name => name.to_owned(),
        };
        Some(text::shorten(&text::printable(&name), 100))
    }

    /// The name is the same for all its worktrees. A submodule is a repository of its own.
    pub fn name(&self) -> String {
        let mut parts = self.shared_folder().iter().rev().map(|part| part.to_string_lossy());
        // Those who keep only worktrees often put the repository beside them as `.bare`.
        let name = parts.find(|part| !matches!(&**part, ".git" | ".bare")).unwrap_or_default();
        name.strip_suffix(".git").unwrap_or(&name).to_owned()
    }
}

/// Every change of a ref changes the list of tables, so git's answer is kept for as long as that list stays.
/// The name is empty for a detached HEAD.
fn branch_in_reftable(git_folder: &Path, store: &Store) -> Option<String> {
    let tables = read(&git_folder.join("reftable/tables.list"))?;
    let memory = store.lock_path(&format!("branch-{:08x}", text::hash(git_folder.as_os_str().as_bytes().to_vec())));
    if let Some((_, name)) = files::read_json::<(String, String)>(&memory).filter(|(known, _)| *known == tables) {
        return Some(name);
    }
    let mut git = Command::new(find_program().ok()?);
    git.env_clear().env("GIT_DIR", git_folder).args(["branch", "--show-current"]);
    let name = child::run(&mut git, BRANCH_TIMEOUT).ok()?.trim().to_owned();
    files::replace_json(&memory, &(tables, &name)).ok();
    Some(name)
}
