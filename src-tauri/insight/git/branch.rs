//! All that a branch has changed since it left its base, whether committed or not.

use dotbar_engine::Result;
use serde::Serialize;

use super::changes::{Entry, FileChange, Status};
use super::program::Git;
use super::state::{LineCounts, line_counts};

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct BranchChange {
    pub files: Vec<FileChange>,
    pub file_count: usize,
    pub lines: Option<LineCounts>,
}

pub struct Fork {
    /// The last commit that the branch and its base share.
    pub point: String,
    pub committed: Vec<Entry>,
}

fn between(git: &Git, old: &str, new: &str) -> Result<Vec<Entry>> {
    let listing = git.bytes(&["diff-tree", "-r", "-z", "--name-status", "--find-renames", old, new, "--"])?;
    let (mut fields, mut entries) = (listing.split(|&byte| byte == 0), Vec::new());
    while let Some((letters, first)) = fields.next().zip(fields.next()) {
        let second = letters.starts_with(b"R").then(|| fields.next()).flatten();
        entries.push(Entry::committed(letters, second.unwrap_or(first), second.map(|_| first)));
    }
    Ok(entries)
}

impl Fork {
    pub fn of(git: &Git, commit: &str, base: &str) -> Option<Self> {
        let point = git.text(&["merge-base", commit, base]).ok()?;
        Some(Self { committed: between(git, &point, commit).ok()?, point })
    }

    /// Whether the base has each committed file just as the branch does, as after a squash.
    pub fn is_contained(&self, git: &Git, commit: &str, base: &str) -> bool {
        let Ok(differing) = between(git, commit, base) else { return false };
        let paths = |entry: &Entry| Vec::from_iter(entry.from.iter().chain([&entry.path]).cloned());
        let differing: Vec<_> = differing.iter().flat_map(paths).collect();
        !self.committed.is_empty() && !self.committed.iter().flat_map(paths).any(|path| differing.contains(&path))
    }

    /// The committed files come first.
    pub fn with_uncommitted<'a>(&'a self, status: &'a Status) -> impl Iterator<Item = &'a Entry> {
        let is_new = |entry: &&Entry| self.committed.iter().all(|other| other.path != entry.path);
        self.committed.iter().chain(status.entries.iter().filter(is_new))
    }

    pub fn change(&self, git: &Git, status: &Status) -> BranchChange {
        let files: Vec<_> = self.with_uncommitted(status).map(Entry::change).collect();
        BranchChange {
            lines: line_counts(git, &self.point, self.with_uncommitted(status)),
            file_count: files.len(),
            files,
        }
    }
}
