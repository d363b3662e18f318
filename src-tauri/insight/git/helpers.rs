//! Keeps git from the filters and hooks that a repository or one of its submodules names.

use std::collections::BTreeSet;
use std::path::PathBuf;

use dotbar_engine::{Result, child, files, text};

use super::changes::Status;
use super::program::{Git, Setting, TIMEOUT};

/// The middle part of a key such as `filter.NAME.clean`, and its last.
fn name_and_variable<'a>(setting: &'a Setting, section: &str) -> Option<(&'a [u8], &'a [u8])> {
    let rest = setting.key.strip_prefix(section.as_bytes())?.strip_prefix(b".")?;
    let dot = rest.iter().rposition(|&byte| byte == b'.')?;
    Some((&rest[..dot], &rest[dot + 1..]))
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
        while let Some(folder) = waiting.pop() {
            if seen.insert(folder.clone()) {
                let inner = Self::open_submodule(&folder)?;
                self.turn_off_helpers(&inner.settings);
                waiting.extend(inner.submodules()?);
            }
        }
        Ok(())
    }

    /// Those that are checked out. The index is asked, since git also enters one that `.gitmodules` does not list.
    fn submodules(&self) -> Result<Vec<PathBuf>> {
        let index = self.bytes(&["ls-files", "--stage", "-z"])?;
        let links = index.split(|&byte| byte == 0).filter(|entry| entry.starts_with(b"160000 "));
        let folders =
            links.filter_map(|entry| self.path(entry.splitn(2, |&byte| byte == b'\t').nth(1)?).canonicalize().ok());
        Ok(folders.filter(|folder| folder.join(".git").exists()).collect())
    }

    /// A warning, if a file may be listed as modified only because its filter was not run.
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
