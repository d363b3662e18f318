//! The state of a repository and its pull requests. Each part is asked for by itself, since their costs differ.

mod branch;
mod changes;
mod checks;
mod diff;
mod fetch;
mod helpers;
mod leftovers;
mod lost_worktree;
mod program;
mod pulls;
mod shown;
mod state;
mod worktrees;

pub use changes::{FileChange, path_text, printable_path};
pub use checks::{RepoCheckResult, checks};
pub use diff::diff;
pub use fetch::fetch_if_due;
pub use leftovers::{KnownPulls, Leftovers, finished_and_merged, leftovers};
pub use lost_worktree::{LostWorktree, Replacement, lost_worktree};
pub use pulls::{Pull, Pulls, pulls};
pub use state::{Commit, Distance, LineCounts, Repository, state};
pub use worktrees::{Worktree, folder_of_tab};
