//! Where Claude Code's settings are.

use std::path::{Path, PathBuf};

use crate::agents::command_line::flag_value;
use crate::files;

pub const SOURCES_FLAG: &str = "--setting-sources";
const MANAGED_FOLDER: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" };

/// `.claude.json`, which it writes itself.
pub fn state_file(home: &Path, folder: &Path) -> PathBuf {
    if folder == home.join(".claude") { home } else { folder }.join(".claude.json")
}

pub fn reads(arguments: &[String], source: &str) -> bool {
    flag_value(arguments, SOURCES_FLAG).is_none_or(|wanted| wanted.contains(source))
}

/// The user's and the project's files that it reads. A later one overrides an earlier one, and `--settings` all of them.
pub fn chosen(arguments: &[String], folder: &Path, cwd: &Path) -> impl Iterator<Item = PathBuf> {
    let sources = [
        ("user", folder.join("settings.json")),
        ("project", cwd.join(".claude/settings.json")),
        ("local", cwd.join(".claude/settings.local.json")),
    ];
    sources.into_iter().filter(|(source, _)| reads(arguments, source)).map(|(_, path)| path)
}

/// An administrator's files, which override all others.
pub fn managed() -> impl Iterator<Item = PathBuf> {
    let mut parts: Vec<_> = files::json_files(&Path::new(MANAGED_FOLDER).join("managed-settings.d")).collect();
    parts.sort();
    [Path::new(MANAGED_FOLDER).join("managed-settings.json")].into_iter().chain(parts)
}
