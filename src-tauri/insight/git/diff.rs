//! One changed file against HEAD, or against where its branch began.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use dotbar_engine::{Doing, Result, refusal};
use rustix::fs::{Mode, OFlags};

use super::branch::Fork;
use super::changes::{Entry, Status, path_text, printable_path};
use super::program::{Git, run};
use super::shown;
use super::state::default_branch;

const LIMIT: u64 = 400_000;
/// This is the low-level command, because `git diff` rewrites the index even when told to take no optional lock.
pub const DIFF: [&str; 4] = ["diff-index", "--no-ext-diff", "--no-textconv", "--find-renames"];

/// Returns a unified diff, masked and cut at 400 KB. `path` is that of a `FileChange`; any other is refused.
/// With `is_whole`, it is the branch's whole change to the file.
pub fn diff(folder: &Path, path: &str, is_whole: bool) -> Result<String> {
    let mut git = Git::reopen(folder)?;
    let (status, name) = (Status::read(&mut git)?, printable_path(path));
    let is_meant =
        |entry: &&Entry| Some(path_text(&entry.path)).is_some_and(|own| own == path || printable_path(&own) == path);
    let unchanged = || refusal!("{name} is not a changed file"; "give a path as `status git` lists it");
    let base = || default_branch(&git, &git.remotes(status.branch.as_deref()));
    let fork = status.commit.as_ref().filter(|_| is_whole).and_then(|commit| Fork::of(&git, commit, &base()?));
    let (baseline, entry) = match &fork {
        Some(fork) => (fork.point.clone(), fork.with_uncommitted(&status).find(is_meant)),
        None => (status.baseline(&git)?, status.entries.iter().find(is_meant)),
    };
    let entry = entry.ok_or_else(unchanged)?;
    let (bytes, is_cut) = match entry.status {
        "untracked" => untracked(&git.path(&entry.path), &name)?,
        _ => tracked(&git, &baseline, entry)?,
    };
    let mut lines = shown::diff_lines(&String::from_utf8_lossy(&bytes));
    if is_cut {
        // Half a secret would not be recognised.
        lines.pop();
        lines.push(format!("\\ Cut at {} KB", LIMIT / 1000));
    }
    Ok(lines.join("\n") + "\n")
}

fn tracked(git: &Git, baseline: &str, entry: &Entry) -> Result<(Vec<u8>, bool)> {
    // A change that was staged and then undone in the file shows only in the index.
    for side in [None, Some("--cached")] {
        let mut command = git.command_for_submodules();
        command.args(["-c", "core.quotePath=false"]).args(DIFF).args(side);
        command.args(["--patch", "--no-color", "--submodule=short", "--ignore-submodules=none", baseline, "--"]);
        command.args(entry.from.iter().chain([&entry.path]).map(|path| OsStr::from_bytes(path)));
        let captured = run(&mut command, LIMIT)?;
        if !captured.stdout.is_empty() {
            return Ok((captured.stdout, captured.is_cut));
        }
    }
    Ok((b"\\ The same as in HEAD".into(), false))
}

fn untracked(file: &Path, name: &str) -> Result<(Vec<u8>, bool)> {
    let kind = fs::symlink_metadata(file).doing("read", file)?;
    let mut bytes = Vec::new();
    if kind.is_dir() {
        return Ok((format!("\\ {name} is a repository of its own").into(), false));
    } else if kind.is_symlink() {
        bytes.extend(fs::read_link(file).doing("read", file)?.as_os_str().as_bytes());
    } else {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let opened = File::from(rustix::fs::open(file, flags, Mode::empty()).doing("read", file)?);
        opened.take(LIMIT).read_to_end(&mut bytes).doing("read", file)?;
    }
    if bytes.contains(&0) {
        return Ok((format!("Binary files /dev/null and b/{name} differ").into(), false));
    }
    let text = String::from_utf8_lossy(&bytes);
    let added: String = text.lines().flat_map(|line| ["+", line, "\n"]).collect();
    let mode = if kind.is_symlink() { "new file mode 120000\n" } else { "" };
    let header = format!("{mode}--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,{} @@\n", text.lines().count());
    Ok(((header + &added).into(), kind.len() > LIMIT))
}
