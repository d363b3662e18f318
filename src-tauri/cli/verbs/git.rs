use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use dotbar_engine::process::Tty;
use dotbar_engine::{Engine, text};
use dotbar_insight::git::{self, FileChange, LineCounts, Pull, Pulls, RepoCheckResult, Repository, Worktree};
use serde::Serialize;

use super::Context;
use crate::output::{GREEN, RED, YELLOW, diff_line, paint, say, say_json};

const LISTED_CHANGES: usize = 200;

/// Show a repository's branch, changes, worktrees, pull requests and checks
#[derive(clap::Args)]
#[command(after_help = "Examples:
  status git
  status git ttys003              where that tab works
  status git --diff src/main.rs")]
pub struct Args {
    /// A folder, or a tab's tty [default: the current folder]
    #[arg(value_name = "DIR|TTY")]
    place: Option<PathBuf>,
    /// Print one changed file's diff against HEAD; give its path as listed
    #[arg(long, value_name = "PATH", allow_hyphen_values = true)]
    diff: Option<OsString>,
    /// With --diff, print all that the branch has changed in the file
    #[arg(long, requires = "diff")]
    branch: bool,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Report {
    is_repository: bool,
    #[serde(flatten)]
    repository: Repository,
    pr: Option<Pull>,
    my_prs: Vec<Pull>,
    pr_problem: Option<String>,
    checks: Vec<RepoCheckResult>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let engine = &context.engine;
    let place = args.place.unwrap_or_else(|| ".".into());
    let folder = match place.to_str().and_then(Tty::parse).filter(|_| !place.is_dir()) {
        Some(tty) => git::folder_of_tab(engine, &tty)?,
        None => place,
    };
    if let Some(path) = args.diff {
        let path = path.to_str().map_or_else(|| git::path_text(path.as_bytes()), str::to_owned);
        let diff = git::diff(&folder, &path, args.branch)?;
        if args.json {
            return say_json(&serde_json::json!({"path": path, "diff": diff}));
        }
        return say(diff.lines().map(diff_line).collect::<Vec<_>>().join("\n"));
    }
    match report(engine, &folder)? {
        report if args.json => say_json(&report.unwrap_or_default()),
        Some(report) => say(describe(engine, &report).join("\n")),
        None => say(format!("No git repository in {}.", engine.paths.abbreviate(&folder.canonicalize()?))),
    }
}

fn report(engine: &Engine, folder: &Path) -> Result<Option<Report>> {
    let Some(mut repository) = git::state(engine, folder)? else { return Ok(None) };
    match git::fetch_if_due(engine, &repository) {
        Ok(true) => repository = git::state(engine, folder)?.unwrap_or(repository),
        Ok(false) => {}
        Err(error) => repository.warnings.push(format!("The counts may be old: {error}")),
    }
    let (Pulls { pr, mine, problem }, checks) = std::thread::scope(|scope| {
        let pulls = scope.spawn(|| git::pulls(engine, &repository));
        let checks = git::checks(engine, &repository);
        (pulls.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), checks)
    });
    Ok(Some(Report { is_repository: true, repository, pr, my_prs: mine, pr_problem: problem, checks }))
}

fn describe(engine: &Engine, report: &Report) -> Vec<String> {
    let repository = &report.repository;
    let mut lines: Vec<_> = header(repository).iter().map(|line| text::printable(line)).collect();
    lines.extend(repository.warnings.iter().map(|warning| paint(YELLOW, &format!("! {}", text::printable(warning)))));
    let mut section = |title: &str, rows: Vec<String>| {
        if !rows.is_empty() {
            lines.push(format!("\n{title}"));
            lines.extend(rows.iter().map(|row| format!("  {row}")));
        }
    };
    section("Checks", report.checks.iter().flat_map(check_rows).collect());
    section("Pull request", report.pr.iter().flat_map(pull_rows).chain(report.pr_problem.clone()).collect());
    let size = |files: String, lines: &Option<LineCounts>| {
        text::dotted(&[
            &files,
            &lines.as_ref().map(|lines| format!("+{} -{}", lines.added, lines.removed)).unwrap_or_default(),
        ])
    };
    if let Some((whole, base)) = repository.branch_change.as_ref().zip(repository.base.as_ref()) {
        let files = format!("{} against {}", text::count(whole.file_count, "file"), text::printable(&base.name));
        section(&size(files, &whole.lines), change_rows(&whole.files));
    }
    section(&size(text::count(repository.change_count, "change"), &repository.lines), change_rows(&repository.changes));
    section("Your open pull requests", report.my_prs.iter().flat_map(pull_rows).collect());
    if repository.worktrees.len() > 1 || repository.worktrees.iter().any(|tree| !tree.sessions.is_empty()) {
        section("Worktrees", repository.worktrees.iter().map(|tree| worktree_row(engine, tree)).collect());
    }
    lines
}

fn header(repository: &Repository) -> Vec<String> {
    let branch = repository.branch.as_deref().or(repository.rebasing.as_deref()).unwrap_or("detached HEAD");
    let operation = repository.operation.as_ref().map(|name| format!("{name} in progress")).unwrap_or_default();
    let clean = match (repository.change_count, &repository.branch_change) {
        (0, None) => "no changes",
        (0, Some(_)) => "all committed",
        _ => "",
    };
    let head = repository.head.as_ref().map(|head| format!("{} {}", head.hash, head.subject));
    let mut lines = vec![text::dotted(&[&repository.name, branch, &operation, clean])];
    lines.push(head.unwrap_or_else(|| "No commits yet.".to_owned()));
    if let (Some(name), Some(ahead), Some(behind)) = (&repository.upstream, repository.ahead, repository.behind) {
        lines.push(format!("{ahead} ahead, {behind} behind {name} (upstream)"));
    }
    let is_news = |name| [&repository.upstream, &repository.branch].iter().all(|other| other.as_ref() != Some(name));
    if let Some(base) = repository.base.as_ref().filter(|base| is_news(&base.name)) {
        lines.push(format!("{} ahead, {} behind {} (default branch)", base.ahead, base.behind, base.name));
    }
    lines
}

fn check_rows(check: &RepoCheckResult) -> Vec<String> {
    let verdict = if check.ok { paint(GREEN, "ok    ") } else { paint(RED, "failed") };
    let output = check.lines.iter().map(|line| format!("        {line}"));
    [format!("{verdict}  {}", check.name)].into_iter().chain(output).collect()
}

fn pull_rows(pull: &Pull) -> Vec<String> {
    let tally =
        |count, color, words: &str| if count > 0 { paint(color, &format!("{count} {words}")) } else { String::new() };
    let facts = text::dotted(&[
        &pull.branch,
        if pull.is_draft && pull.state == "open" { "draft" } else { &pull.state },
        &if pull.conflicts { paint(RED, "conflicts") } else { String::new() },
        &tally(pull.passed, GREEN, "passed"),
        &tally(pull.failed, RED, &format!("failed ({})", pull.failing.join(", "))),
        &tally(pull.pending, YELLOW, "pending"),
        &if pull.skipped > 0 { format!("{} skipped", pull.skipped) } else { String::new() },
    ]);
    let details = [facts].into_iter().chain(pull.url.clone()).map(|line| format!("  {line}"));
    [format!("#{} {}", pull.number, pull.title)].into_iter().chain(details).collect()
}

fn change_rows(changes: &[FileChange]) -> Vec<String> {
    let left_out = changes.len().checked_sub(LISTED_CHANGES).filter(|&count| count > 0);
    let left_out = left_out.map(|count| format!("… and {count} more; --json lists them all"));
    changes.iter().take(LISTED_CHANGES).map(change_row).chain(left_out).collect()
}

fn change_row(change: &FileChange) -> String {
    let from = change.from.as_ref().map(|from| format!(" (from {})", git::printable_path(from))).unwrap_or_default();
    format!("{:<10}  {}{from}", change.status, git::printable_path(&change.path))
}

fn worktree_row(engine: &Engine, tree: &Worktree) -> String {
    let facts = text::dotted(&[
        &engine.paths.abbreviate(Path::new(&tree.path)),
        tree.branch.as_deref().unwrap_or("detached"),
        if tree.is_missing { "folder missing" } else { "" },
        &tree.sessions.join(", "),
    ]);
    format!("{} {}", if tree.is_current { '*' } else { ' ' }, text::printable(&facts))
}
