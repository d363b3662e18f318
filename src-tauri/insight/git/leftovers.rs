//! What each session has left behind in its working tree, in a word or two.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use dotbar_engine::sessions::{self, Session};
use dotbar_engine::status::Group;
use dotbar_engine::{Engine, Result, attention, clock};
use serde::Serialize;

use super::branch::Fork;
use super::changes::Status;
use super::program::Git;
use super::pulls::{self, Pull};
use super::state::{count_on_no_remote, default_branch, distance, would_see_a_push};
use super::worktrees::tree_of;
use crate::parallel::in_parallel;

const TREES_AT_ONCE: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, ts_rs::TS)]
pub struct Leftovers {
    /// The one that matters most comes first.
    pub badges: Vec<Badge>,
    /// All of its work is in the default branch, so nothing is lost with the session.
    pub is_merged: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct Badge {
    pub text: String,
    pub tone: Tone,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Good,
    Plain,
    Unfinished,
    Bad,
}

/// What `gh` last said, under each working tree and its branch.
#[derive(Clone, Default)]
pub struct KnownPulls(BTreeMap<(PathBuf, String), Option<Pull>>);

/// A working tree, as far as a row cares.
#[derive(Default)]
struct Tree {
    /// The branch, unless it is the default one.
    topic: Option<String>,
    uncommitted: usize,
    unpushed: usize,
    /// How many of its commits the default branch lacks.
    unmerged: u32,
    is_in_base: bool,
    /// It is `None` where `gh` has not said whether there is one.
    pull: Option<Option<Pull>>,
}

/// A branch that has only just been made, or whose commits were taken back, has nothing that its base lacks either.
fn has_had_commits(git: &Git, branch: &str) -> bool {
    let log = git.text(&[
        "log",
        "--walk-reflogs",
        "--no-show-signature",
        "--format=%gs",
        &format!("refs/heads/{branch}"),
        "--",
    ]);
    let telling = |line: &str| ["commit", "cherry-pick", "reset"].into_iter().find(|word| line.starts_with(word));
    log.is_ok_and(|log| log.lines().find_map(telling).is_some_and(|newest| newest != "reset"))
}

/// Commits that were made after a pull request's merge are in no branch yet.
fn is_merged_with(git: &Git, commit: &str, pull: &Pull) -> bool {
    let is_hash = !pull.commit.is_empty() && pull.commit.bytes().all(|byte| byte.is_ascii_hexdigit());
    pull.state == "merged" && is_hash && git.text(&["merge-base", "--is-ancestor", commit, &pull.commit]).is_ok()
}

fn read(root: &Path, known: &KnownPulls, asks_gh: bool) -> Result<Tree> {
    let mut git = Git::reopen(root)?;
    let status = Status::read(&mut git)?;
    let mut tree = Tree { uncommitted: status.entries.len(), ..Tree::default() };
    let (Some(commit), remotes) = (status.commit.as_deref(), git.remotes(status.branch.as_deref())) else {
        return Ok(tree);
    };
    if !remotes.is_empty() && would_see_a_push(&git, &status, &remotes) {
        tree.unpushed = count_on_no_remote(&git, commit)?;
    }
    let Some(base) = default_branch(&git, &remotes) else { return Ok(tree) };
    let Some(from_base) = distance(&git, commit, &base) else { return Ok(tree) };
    let is_default = |branch: &String| {
        from_base.name == *branch || remotes.iter().any(|remote| from_base.name == format!("{remote}/{branch}"))
    };
    tree.topic = status.branch.filter(|branch| !is_default(branch));
    let Some(branch) = &tree.topic else { return Ok(tree) };
    let asked = (asks_gh && !remotes.is_empty()).then(|| pulls::of_branch(&git).ok()).flatten();
    tree.pull = asked.or_else(|| known.0.get(&(root.to_owned(), branch.clone())).cloned());
    tree.is_in_base = tree.pull.iter().flatten().any(|pull| is_merged_with(&git, commit, pull))
        || match from_base.ahead {
            0 => has_had_commits(&git, branch),
            _ => Fork::of(&git, commit, &base).is_some_and(|fork| fork.is_contained(&git, commit, &base)),
        };
    tree.unmerged = from_base.ahead;
    Ok(tree)
}

fn pull_badge(pull: &Pull) -> (String, Tone) {
    let (state, tone) = match pull.state.as_str() {
        "open" if pull.conflicts => ("has conflicts", Tone::Bad),
        "open" if pull.failed > 0 => ("failing", Tone::Bad),
        "open" if pull.is_draft => ("draft", Tone::Plain),
        "merged" => ("merged earlier", Tone::Plain),
        state => (state, Tone::Plain),
    };
    (format!("#{} {state}", pull.number), tone)
}

impl Tree {
    fn leftovers(&self) -> Leftovers {
        let counted = |count, word| (count > 0).then(|| (format!("{count} {word}"), Tone::Unfinished));
        let of_branch = match &self.pull {
            _ if self.is_in_base => [Some(("merged".to_owned(), Tone::Good)), None],
            Some(Some(pull)) => [counted(self.unpushed, "unpushed"), Some(pull_badge(pull))],
            Some(None) => {
                [counted(self.unpushed, "unpushed"), (self.unmerged > 0).then(|| ("no PR".to_owned(), Tone::Plain))]
            }
            None => [counted(self.unpushed, "unpushed").or(counted(self.unmerged as usize, "unmerged")), None],
        };
        let badges = [counted(self.uncommitted, "uncommitted")].into_iter().chain(of_branch).flatten();
        let badges = badges.map(|(text, tone)| Badge { text, tone }).collect();
        Leftovers { badges, is_merged: self.is_in_base && self.uncommitted == 0 }
    }
}

/// Gives each session's under its key, and reads a working tree once however many share it. Without `asks_gh` the pull
/// requests are the `known` ones. A tree that cannot be read is left out; the Git view says why.
pub fn leftovers(
    engine: &Engine,
    sessions: &[Session],
    known: &mut KnownPulls,
    asks_gh: bool,
) -> BTreeMap<String, Leftovers> {
    let roots: Vec<_> = sessions.iter().filter_map(|session| Some((session.key(), tree_of(session)?))).collect();
    let distinct = Vec::from_iter(roots.iter().map(|(_, root)| root).collect::<BTreeSet<_>>());
    if !engine.config.git.pull_requests {
        known.0.clear();
    }
    let asks_gh = asks_gh && engine.config.git.pull_requests;
    let read_some =
        |some| in_parallel(some, |root: &&PathBuf| Some(((*root).clone(), read(root, known, asks_gh).ok()?)));
    let trees: BTreeMap<_, _> = distinct.chunks(TREES_AT_ONCE).flat_map(read_some).flatten().collect();
    let pull_of = |(root, tree): (&PathBuf, &Tree)| Some(((root.clone(), tree.topic.clone()?), tree.pull.clone()?));
    known.0 = trees.iter().filter_map(pull_of).collect();
    roots.iter().filter_map(|(key, root)| Some((key.clone(), trees.get(root)?.leftovers()))).collect()
}

/// The sessions in tabs that are at rest and not parked, and all of whose work is merged.
pub fn finished_and_merged(engine: &Engine) -> Vec<Session> {
    let mut sessions = sessions::local(engine);
    let is_parked = |session: &Session| session.shown(engine, clock::now().ms).group == Group::Parked;
    sessions.retain(|session| {
        session.tab().is_some() && attention::reason_to_ask(engine, session).is_none() && !is_parked(session)
    });
    let left = leftovers(engine, &sessions, &mut KnownPulls::default(), true);
    sessions.retain(|session| left.get(&session.key()).is_some_and(|left| left.is_merged));
    sessions
}
