//! Keeps git from the filters and hooks that a repository or one of its submodules names.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use dotbar_engine::{Result, child, files, text};

use super::changes::Status;
use super::program::{Git, Setting, TIMEOUT};
use crate::parallel::in_parallel;

const SUBMODULES_AT_ONCE: usize = 8;
/// git's exit code when it cannot work in a repository.
const FATAL: i32 = 128;

/// The middle part of a key such as `filter.NAME.clean`, and its last.
fn name_and_variable<'a>(setting: &'a Setting, section: &str) -> Option<(&'a [u8], &'a [u8])> {
    let rest = setting.key.strip_prefix(section.as_bytes())?.strip_prefix(b".")?;
    let dot = rest.iter().rposition(|&byte| byte == b'.')?;
    Some((&rest[..dot], &rest[dot + 1..]))
}

/// Returns a submodule's settings, and its own submodules.
fn look_inside(folder: &Path) -> Result<(Vec<Setting>, Vec<PathBuf>)> {
    let mut git = Git::at_submodule(folder)?;
    let inner = git.read_settings().and_then(|()| git.submodules());
    // Where git cannot work it runs no helper, and `git status` decides whether that matters.
    let is_broken = || {
        let answer = child::capture(git.command().args(["rev-parse", "--show-toplevel"]), TIMEOUT, files::MIB);
        answer.is_ok_and(|answer| answer.status.code() == Some(FATAL))
    };
    let inner = if inner.is_err() && is_broken() { Vec::new() } else { inner? };
    Ok((git.settings, inner))
}

impl Git {
    /// `settings` are those of this repository or of a submodule. The user's own filters stay on.
    pub fn turn_off_helpers(&mut self, settings: &[Setting]) {
        // git-lfs is the user's own filter, but it runs the extensions that a repository names.
        let extends_lfs =
            settings.iter().any(|one| !one.is_users && one.key.to_ascii_lowercase().starts_with(b"lfs.extension."));
        // `git lfs install --local` repeats the user's own commands.
        let is_users = |one: &Setting| {
            settings.iter().any(|other| other.is_users && (&other.key, &other.value) == (&one.key, &one.value))
        };
        for setting in settings {
            if let Some((name, _)) = name_and_variable(setting, "hook") {
                self.set([b"hook.", name, b".enabled"].concat(), "0");
            } else if let Some((name, b"clean" | b"smudge" | b"process")) = name_and_variable(setting, "filter")
                && (extends_lfs || !is_users(setting))
                && self.filters_off.insert(name.to_vec())
            {
                for (variable, off) in [(".clean", ""), (".smudge", ""), (".process", ""), (".required", "0")] {
                    self.set([b"filter.", name, variable.as_bytes()].concat(), off);
                }
            }
        }
    }

    /// Call this before git looks inside submodules, each of which has settings of its own.
    pub fn turn_off_submodules_helpers(&mut self) -> Result<()> {
        let (mut waiting, mut seen) = (self.submodules()?, BTreeSet::new());
        while !waiting.is_empty() {
            let mut batch = waiting.split_off(waiting.len().saturating_sub(SUBMODULES_AT_ONCE));
            batch.retain(|folder| seen.insert(folder.clone()));
            for found in in_parallel(&batch, |folder| look_inside(folder)) {
                let (settings, inner) = found?;
                self.turn_off_helpers(&settings);
                waiting.extend(inner);
            }
        }
        Ok(())
    }

    /// Returns the submodules that are checked out. The index is asked, since git also enters one that `.gitmodules` does not list.
    fn submodules(&self) -> Result<Vec<PathBuf>> {
        // A submodule's settings may move its working tree, which would hide a part of the index.
        let index = self.bytes(&["--work-tree=.", "ls-files", "--stage", "-z"])?;
        let links = index.split(|&byte| byte == 0).filter(|entry| entry.starts_with(b"160000 "));
        let names: Vec<_> = links.filter_map(|entry| entry.splitn(2, |&byte| byte == b'\t').nth(1)).collect();
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let root = self.folder("--show-toplevel")?;
        let folders = names.into_iter().filter_map(|name| root.join(OsStr::from_bytes(name)).canonicalize().ok());
        Ok(folders.filter(|folder| folder.join(".git").exists()).collect())
    }

    /// Returns a warning if a file may be listed as modified only because its filter was not run.
    pub fn doubt_about_filters(&self, status: &Status) -> Option<String> {
        let modified: Vec<_> = status.entries.iter().filter(|entry| entry.status == "modified").collect();
        if self.filters_off.is_empty() || modified.is_empty() {
            return None;
        }
        let paths: String = modified.iter().map(|entry| String::from_utf8_lossy(&entry.path) + "\0").collect();
        let mut command = self.command();
        command.args(["check-attr", "-z", "--stdin", "filter"]);
        let answer = child::capture_with_input(&mut command, &paths, TIMEOUT, 64 * files::MIB).ok()?;
        // Each path is followed by the attribute's name and its value.
        let filters = answer.stdout.split(|&byte| byte == 0).skip(2).step_by(3);
        let doubted = modified.iter().zip(filters);
        let count = doubted
            .filter(|(entry, filter)| self.filters_off.contains(*filter) || self.path(&entry.path).is_dir())
            .count();
        let listed = text::count(count, "path");
        (count > 0)
            .then(|| format!("{listed} listed as modified may be unchanged: a repository's own filter is not run."))
    }
}
