//! Where a working tree stands.

use std::path::{Path, PathBuf};

use dotbar_engine::{Engine, Result, files, text};
use serde::Serialize;

use super::branch::{BranchChange, Fork};
use super::changes::{Entry, FileChange, Status};
use super::diff::DIFF;
use super::program::Git;
use super::worktrees::{self, Worktree};

/// Counting lines reads every changed file.
const COUNTED_FILES: usize = 1000;
/// These are tried for a remote that has not told its default branch, as after `git remote add`.
const USUAL_DEFAULTS: [&str; 4] = ["main", "master", "trunk", "develop"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, ts_rs::TS)]
pub struct Repository {
    /// `root` as the system has it, which need not be UTF-8.
    #[serde(skip)]
    pub folder: PathBuf,
    pub root: String,
    /// The name is the same in all its worktrees.
    pub name: String,
    /// `None` when HEAD is detached, as it is during a rebase.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub head: Option<Commit>,
    /// `rebase`, `am`, `merge`, `cherry-pick`, `revert` or `bisect`.
    pub operation: Option<String>,
    /// The branch that is being rebased.
    pub rebasing: Option<String>,
    pub upstream: Option<String>,
    pub ahead: Option<u32>,
    pub behind: Option<u32>,
    /// The distance from the default branch.
    pub base: Option<Distance>,
    /// It is `None` unless the branch has commits that the default branch lacks.
    pub branch_change: Option<BranchChange>,
    /// Each is a whole sentence.
    pub warnings: Vec<String>,
    /// Conflicts come first, and untracked files last.
    pub changes: Vec<FileChange>,
    pub change_count: usize,
    /// This counts in tracked files, and is `None` if none has changed, or over a thousand.
    pub lines: Option<LineCounts>,
    pub worktrees: Vec<Worktree>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct Commit {
    /// The hash is abbreviated.
    pub hash: String,
    pub subject: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct Distance {
    /// An example is `origin/trunk`.
    pub name: String,
    pub ahead: u32,
    pub behind: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct LineCounts {
    pub added: u32,
    pub removed: u32,
}

/// Returns `None` outside a working tree.
pub fn state(engine: &Engine, folder: &Path) -> Result<Option<Repository>> {
    let Some(mut git) = Git::open(folder)? else { return Ok(None) };
    let status = Status::read(&mut git)?;
    let git_folder = git.folder("--git-dir")?;
    let worktrees = worktrees::all(engine, &git, &git_folder)?;
    let (commit, remotes) = (status.commit.as_deref(), git.remotes(status.branch.as_deref()));
    let operation = operation(&git, &git_folder);
    let unpushed = commit.filter(|_| !remotes.is_empty() && operation != Some("rebase"));
    let unpushed = unpushed.map(|commit| unpushed_work(&git, &status, commit, &remotes)).transpose()?.flatten();
    let shared = worktrees.iter().find(|tree| tree.is_current).and_then(shared_tree);
    let from_base = commit.and_then(|commit| Some((commit, default_branch(&git, &remotes)?)));
    let base = from_base.as_ref().and_then(|(commit, base)| distance(&git, commit, base));
    let has_own_commits = base.as_ref().is_some_and(|base| base.ahead > 0);
    let fork = from_base.filter(|_| has_own_commits).and_then(|(commit, base)| Fork::of(&git, commit, &base));
    Ok(Some(Repository {
        root: git.root.to_string_lossy().into_owned(),
        name: name(&git.folder("--git-common-dir")?),
        head: commit.map(|commit| head(&git, commit)).transpose()?,
        operation: operation.map(str::to_owned),
        rebasing: rebasing(&git_folder),
        ahead: status.ahead_behind.map(|counts| counts.0),
        behind: status.ahead_behind.map(|counts| counts.1),
        base,
        branch_change: fork.map(|fork| fork.change(&git, &status)),
        warnings: shared.into_iter().chain(unpushed).chain(git.doubt_about_filters(&status)).collect(),
        changes: status.entries.iter().map(Entry::change).collect(),
        change_count: status.entries.len(),
        lines: status.baseline(&git).ok().and_then(|head| line_counts(&git, &head, status.entries.iter())),
        worktrees,
        branch: status.branch,
        upstream: status.upstream,
        folder: git.root,
    }))
}

fn name(common_folder: &Path) -> String {
    let mut names = common_folder.iter().rev().map(|name| name.to_string_lossy());
    let name = names.find(|name| !matches!(&**name, ".git" | ".bare")).unwrap_or_default();
    text::printable(name.strip_suffix(".git").unwrap_or(&name))
}

fn head(git: &Git, commit: &str) -> Result<Commit> {
    let line = git.text(&["log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%h %s", commit, "--"])?;
    let (hash, subject) = line.split_once(' ').unwrap_or((&line, ""));
    Ok(Commit { hash: hash.to_owned(), subject: text::detail(subject) })
}

fn operation(git: &Git, git_folder: &Path) -> Option<&'static str> {
    let has_file = |name| git_folder.join(name).exists();
    // These two are refs, which a reftable repository does not keep as files. A tag of that name has a longer one.
    let full_name = ["-c", "core.warnAmbiguousRefs=false", "rev-parse", "--quiet", "--verify", "--symbolic-full-name"];
    let has_ref = |name| git.text(&[&full_name[..], &[name]].concat()).is_ok_and(|full| full == name);
    // A series of picks or reverts goes on after the user has committed one by hand.
    let series = files::read_text(&git_folder.join("sequencer/todo"), files::MIB).ok().flatten().unwrap_or_default();
    Some(match () {
        () if has_file("rebase-apply/applying") => "am",
        () if has_file("rebase-apply") || has_file("rebase-merge") => "rebase",
        () if has_file("MERGE_HEAD") => "merge",
        () if series.starts_with("pick ") || has_ref("CHERRY_PICK_HEAD") => "cherry-pick",
        () if series.starts_with("revert ") || has_ref("REVERT_HEAD") => "revert",
        () if has_file("BISECT_LOG") => "bisect",
        () => return None,
    })
}

fn rebasing(git_folder: &Path) -> Option<String> {
    let read = |file| files::read_text(&git_folder.join(file), 4096).ok().flatten();
    let name = read("rebase-merge/head-name").or_else(|| read("rebase-apply/head-name"))?;
    name.trim().strip_prefix("refs/heads/").map(text::printable)
}

/// Returns the default branch's full name. What a remote has told beats a guess.
pub(super) fn default_branch(git: &Git, remotes: &[String]) -> Option<String> {
    let places: Vec<_> = remotes.iter().map(|remote| format!("refs/remotes/{remote}/")).collect();
    let names: Vec<_> = git.value("init.defaultbranch").into_iter().chain(USUAL_DEFAULTS).collect();
    let guesses = places.iter().map(String::as_str).chain(["refs/heads/"]);
    let guesses = guesses.flat_map(|place| names.iter().map(move |name| format!("{place}{name}")));
    let wanted: Vec<_> = places.iter().map(|place| format!("{place}HEAD")).chain(guesses).collect();
    let mut arguments = vec!["for-each-ref", "--format=%(refname) %(symref)"];
    arguments.extend(wanted.iter().map(String::as_str));
    let listing = git.text(&arguments).ok()?;
    let found = |name: &String| listing.lines().filter_map(|line| line.split_once(' ')).find(|(own, _)| own == name);
    wanted.iter().find_map(found).map(|(own, target)| if target.is_empty() { own } else { target }.to_owned())
}

pub(super) fn distance(git: &Git, commit: &str, reference: &str) -> Option<Distance> {
    let counts = git.text(&["rev-list", "--left-right", "--count", &format!("{commit}...{reference}"), "--"]).ok()?;
    let (ahead, behind) = counts.split_once('\t')?;
    let name = reference.splitn(3, '/').last()?.to_owned();
    Some(Distance { name, ahead: ahead.parse().ok()?, behind: behind.parse().ok()? })
}

pub(super) fn count_on_no_remote(git: &Git, commit: &str) -> Result<usize> {
    Ok(git.text(&["rev-list", "--count", commit, "--not", "--remotes", "--"])?.parse().unwrap_or(0))
}

fn unpushed_work(git: &Git, status: &Status, commit: &str, remotes: &[String]) -> Result<Option<String>> {
    let count = count_on_no_remote(git, commit)?;
    let commits = format!("{} {}", text::count(count, "commit"), if count == 1 { "is" } else { "are" });
    Ok(match (&status.branch, &status.upstream) {
        (_, Some(upstream)) if status.ahead_behind.is_none() => {
            let rest = if count > 0 { format!(", and {commits} on no remote") } else { String::new() };
            Some(format!("The upstream {} is gone{rest}.", text::printable(upstream)))
        }
        _ if count == 0 => None,
        _ if !would_see_a_push(git, status, remotes) => {
            Some("This clone cannot tell whether this work is pushed: it does not fetch such branches.".to_owned())
        }
        (Some(_), None) => Some(format!("This branch has no upstream, and {commits} not pushed.")),
        _ => Some(format!("{commits} not pushed.")),
    })
}

/// A shallow or single-branch clone keeps no trace of other branches, even of one that it pushed, and no clone keeps
/// one of a fork's branch or of a pull request that was checked out.
pub(super) fn would_see_a_push(git: &Git, status: &Status, remotes: &[String]) -> bool {
    let followed = status.branch.as_ref().and_then(|branch| git.value(&format!("branch.{branch}.merge")));
    let follows_namesake = followed.and_then(|name| name.strip_prefix("refs/heads/")) == status.branch.as_deref();
    let fetches_every_branch = |remote: &String| {
        git.values(&format!("remote.{remote}.fetch"))
            .any(|refspec| refspec.value.contains("refs/heads/*:refs/remotes/"))
    };
    match (followed, &status.upstream) {
        (Some(_), None) => false,
        (Some(_), Some(_)) if follows_namesake => true,
        _ => remotes.iter().all(fetches_every_branch),
    }
}

fn shared_tree(tree: &Worktree) -> Option<String> {
    let count = tree.sessions.len();
    (count > 1).then(|| format!("{count} live sessions share this working tree: {}.", tree.sessions.join(", ")))
}

pub(super) fn line_counts<'a>(
    git: &Git,
    baseline: &str,
    changed: impl Iterator<Item = &'a Entry>,
) -> Option<LineCounts> {
    let tracked = changed.filter(|entry| entry.status != "untracked").count();
    if !(1..=COUNTED_FILES).contains(&tracked) {
        return None;
    }
    let options = ["--shortstat", "--ignore-submodules=dirty", baseline, "--"];
    let summary = git.text(&[&DIFF[..], &options].concat()).ok()?;
    let number = |sign| summary.split(',').find(|part| part.ends_with(sign))?.split_whitespace().next()?.parse().ok();
    Some(LineCounts { added: number("(+)").unwrap_or(0), removed: number("(-)").unwrap_or(0) })
}
