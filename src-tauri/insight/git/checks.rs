//! The user's `repo_checks`.

use std::path::Path;

use dotbar_engine::child::{self, Captured};
use dotbar_engine::config::RepoCheck;
use dotbar_engine::paths::Paths;
use dotbar_engine::{Engine, Result, files, refusal, text};
use serde::Serialize;

use super::program::Git;
use super::{Repository, shown};

const OUTPUT_LIMIT: u64 = 16 * files::MIB;
const MOST_LINES: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct RepoCheckResult {
    pub name: String,
    pub ok: bool,
    /// The start of its output, or why it did not finish.
    pub lines: Vec<String>,
}

/// Runs the checks that apply to this repository, all at once.
pub fn checks(engine: &Engine, repository: &Repository) -> Vec<RepoCheckResult> {
    let (paths, root) = (&engine.paths, &repository.folder);
    let config = match engine.sound_config() {
        Ok(config) => config,
        Err(error) => {
            return vec![RepoCheckResult { name: "repo_checks".into(), ok: false, lines: vec![error.to_string()] }];
        }
    };
    let wanted = config.repo_checks.iter().filter(|check| paths.expand(&check.file, root).exists());
    crate::parallel::in_parallel(&wanted.collect::<Vec<_>>(), |check| judge(check, run(check, paths, root)))
}

fn run(check: &RepoCheck, paths: &Paths, root: &Path) -> Result<Captured> {
    let (name, arguments) =
        check.command.split_first().ok_or_else(|| refusal!("this check has no `command`"; "give it one"))?;
    let program = if name.contains('/') { paths.expand(name, root) } else { child::find(name)? };
    let mut command = Git::users_command(root, &program);
    let captured = child::capture(command.args(arguments), check.timeout_seconds.duration(), OUTPUT_LIMIT)?;
    if captured.is_cut && captured.status.code().is_none() {
        return Err(refusal!("it printed over {} MiB and was ended", OUTPUT_LIMIT / files::MIB; "make it quieter"));
    }
    Ok(captured)
}

fn judge(check: &RepoCheck, outcome: Result<Captured>) -> RepoCheckResult {
    let name = if check.name.is_empty() { text::detail(&check.command.join(" ")) } else { check.name.to_string() };
    match outcome {
        Ok(Captured { status, stdout, stderr, .. }) => {
            let mut output = format!("{}\n{stderr}", String::from_utf8_lossy(&stdout));
            if output.trim().is_empty() && !status.success() {
                output = status.to_string();
            }
            let lines = shown::output_lines(&output, (check.max_lines as usize).min(MOST_LINES));
            RepoCheckResult { name, ok: status.success(), lines }
        }
        Err(error) => RepoCheckResult { name, ok: false, lines: vec![text::detail(&error.to_string())] },
    }
}
