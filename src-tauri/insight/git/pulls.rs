//! Pull requests, from `gh`.

use std::path::Path;

use dotbar_engine::{Engine, Result, child, files, refusal, text};
use serde::Serialize;
use serde_json::Value;

use super::Repository;
use super::program::{Git, TIMEOUT};

const FIELDS: &str = "number,title,state,isDraft,url,headRefName,headRefOid,mergeable,statusCheckRollup";
const NEEDS_LOGIN: i32 = 4;
/// `gh pr list` gives no more checks than this for each pull request, where `gh pr view` gives all.
const LISTED_CHECKS: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, ts_rs::TS)]
pub struct Pulls {
    /// The pull request of the branch that is checked out.
    pub pr: Option<Pull>,
    /// The user's open pull requests, up to 15.
    pub mine: Vec<Pull>,
    /// Why some are not known, as a sentence.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, ts_rs::TS)]
pub struct Pull {
    pub number: u32,
    pub title: String,
    /// `open`, `closed` or `merged`.
    pub state: String,
    pub is_draft: bool,
    /// It is only ever http or https.
    pub url: Option<String>,
    pub branch: String,
    /// The last commit that it has.
    #[serde(skip)]
    pub commit: String,
    pub conflicts: bool,
    pub passed: u32,
    pub failed: u32,
    pub pending: u32,
    pub skipped: u32,
    /// The names of the checks that failed.
    pub failing: Vec<String>,
}

/// It is empty when `git.pull_requests` is off.
pub fn pulls(engine: &Engine, repository: &Repository) -> Pulls {
    if !engine.config.git.pull_requests {
        return Pulls::default();
    }
    let answer = ask(child::find("gh").ok().as_deref(), repository);
    answer.unwrap_or_else(|error| Pulls { problem: Some(error.to_string()), ..Pulls::default() })
}

/// The pull request of the branch that is checked out.
pub(super) fn of_branch(git: &Git) -> Result<Option<Pull>> {
    Ok(pull(&gh(git, &child::find("gh")?, &["view"])?))
}

fn ask(program: Option<&Path>, repository: &Repository) -> Result<Pulls> {
    let program = program.ok_or_else(|| refusal!("gh is not installed"; "get it from https://cli.github.com."))?;
    let git = Git::reopen(&repository.folder)?;
    let remotes = git.remotes(repository.branch.as_deref());
    if remotes.is_empty() {
        return Err(refusal!("This repository has no remote."));
    }
    let is_default = |branch: &String| {
        let is_base = |remote| repository.base.as_ref().is_some_and(|base| base.name == format!("{remote}/{branch}"));
        remotes.iter().any(is_base)
    };
    let may_have_one = repository.branch.as_ref().is_some_and(|branch| !is_default(branch));
    let (own, mine) = std::thread::scope(|scope| {
        // With no argument gh follows the branch to a fork, and does not take a branch called 12 for a number.
        let own = scope.spawn(|| if may_have_one { gh(&git, program, &["view"]) } else { Ok(Value::Null) });
        let mine = mine(&git, program);
        (own.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), mine)
    });
    Ok(Pulls {
        problem: own.as_ref().err().or(mine.as_ref().err()).map(ToString::to_string),
        pr: own.ok().as_ref().and_then(pull),
        mine: mine.iter().flatten().filter_map(pull).collect(),
    })
}

fn mine(git: &Git, program: &Path) -> Result<Vec<Value>> {
    let listed = gh(git, program, &["list", "--author", "@me", "--state", "open", "--limit", "15"])?;
    let whole = |given: &Value| match given["number"].as_u64().filter(|_| all_runs(given).len() >= LISTED_CHECKS) {
        Some(number) => gh(git, program, &["view", &number.to_string()]),
        None => Ok(given.clone()),
    };
    listed.as_array().into_iter().flatten().map(whole).collect()
}

/// Returns null for a branch that has no pull request.
fn gh(git: &Git, program: &Path, arguments: &[&str]) -> Result<Value> {
    let mut command = git.guarded(program);
    for name in ["GH_REPO", "GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG"] {
        command.env_remove(name);
    }
    command.envs([("GH_NO_UPDATE_NOTIFIER", "1"), ("GH_PAGER", "cat"), ("NO_COLOR", "1")]);
    let answer = child::capture(command.arg("pr").args(arguments).args(["--json", FIELDS]), TIMEOUT, 16 * files::MIB)?;
    let says = |words| answer.stderr.contains(words);
    if answer.status.success() {
        serde_json::from_slice(&answer.stdout).map_err(|_| refusal!("gh did not answer in JSON"; "update it."))
    } else if says("no pull requests found") {
        Ok(Value::Null)
    } else if says("none of the git remotes") {
        Err(refusal!("No remote is on a GitHub host that gh is logged in to."))
    } else if answer.status.code() == Some(NEEDS_LOGIN) || says("gh auth login") || says("HTTP 401") {
        Err(refusal!("gh is not logged in"; "run `gh auth login`."))
    } else {
        Err(refusal!("gh failed ({}): {}", answer.status, text::detail(&answer.stderr)))
    }
}

/// The first of these fields that is not empty. gh writes a missing one as an empty text.
fn first<'a>(object: &'a Value, keys: &[&str]) -> &'a str {
    keys.iter().filter_map(|&key| object[key].as_str()).find(|text| !text.is_empty()).unwrap_or_default()
}

fn is_web_link(url: &str) -> bool {
    (url.starts_with("https://") || url.starts_with("http://"))
        && !url.contains(|letter: char| letter.is_whitespace() || text::is_unsafe(letter))
}

fn all_runs(pull: &Value) -> &[Value] {
    pull["statusCheckRollup"].as_array().map_or(&[], Vec::as_slice)
}

/// GitHub also lists the earlier runs of a check that ran again. gh does not give a run's event, so two that overlap
/// are taken for two events' runs, such as a push's and a pull request's.
fn replaces(new: &Value, old: &Value) -> bool {
    // A later run replaces one that was cancelled or had ended. A cancelled run that nothing replaces counts as failed.
    let check = |run| ["name", "workflowName", "context"].map(|key| first(run, &[key]));
    let is_cancelled = |run: &Value| run["conclusion"] == "CANCELLED";
    // The times are all in UTC, so they compare as text.
    let order = |run| (first(run, &["startedAt"]), !is_cancelled(run));
    let had_ended = is_over(old) && first(old, &["completedAt"]) < first(new, &["startedAt"]);
    check(new) == check(old) && order(new) > order(old) && (is_cancelled(old) || had_ended)
}

/// A check that runs again may still carry its last conclusion.
fn is_over(run: &Value) -> bool {
    matches!(first(run, &["status"]), "" | "COMPLETED")
}

fn pull(given: &Value) -> Option<Pull> {
    let field = |key| first(given, &[key]);
    let mut pull = Pull {
        number: given["number"].as_u64()?.try_into().ok()?,
        title: text::detail(field("title")),
        state: text::printable(field("state")).to_lowercase(),
        is_draft: given["isDraft"] == true,
        url: Some(field("url")).filter(|url| is_web_link(url)).map(str::to_owned),
        branch: text::printable(field("headRefName")),
        commit: field("headRefOid").to_owned(),
        conflicts: field("mergeable") == "CONFLICTING",
        ..Pull::default()
    };
    let runs = all_runs(given);
    for check in runs.iter().filter(|old| !runs.iter().any(|new| replaces(new, old))) {
        match if is_over(check) { first(check, &["conclusion", "state"]) } else { "" } {
            "SUCCESS" => pull.passed += 1,
            "NEUTRAL" | "SKIPPED" => pull.skipped += 1,
            "FAILURE" | "ERROR" | "CANCELLED" | "TIMED_OUT" | "ACTION_REQUIRED" | "STARTUP_FAILURE" => {
                pull.failed += 1;
                pull.failing.push(text::detail(first(check, &["name", "context"])));
            }
            _ => pull.pending += 1,
        }
    }
    Some(pull)
}

#[cfg(test)]
mod tests {
    /// This test is not in the suite, where gh is found in its usual folders whatever PATH says.
    #[test]
    fn a_missing_gh_is_a_plain_answer() {
        let error = super::ask(None, &super::Repository::default()).unwrap_err();
        assert_eq!(error.problem, "gh is not installed");
    }
}
