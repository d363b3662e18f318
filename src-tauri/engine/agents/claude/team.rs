//! `teams/<name>/config.json`, which alone tells whether a teammate in another pane is at work.

use std::path::Path;

use serde_json::Value;

use crate::files;
use crate::process::Pid;

/// A teammate in a pane of its own is started with this flag. It asks in its lead's tab, so it has no dot.
pub const TEAMMATE_FLAG: &str = "--parent-session-id";

/// Gives `None` unless this session leads teammates that run in other panes.
pub fn at_work(folder: &Path, lead: Pid, session_id: &str) -> Option<usize> {
    let teams = std::fs::read_dir(folder.join("teams")).ok()?.flatten();
    let teams = teams.filter_map(|team| files::read_json::<Value>(&team.path().join("config.json")));
    // A team outlives `/clear`, which changes the session's id.
    let own = teams.filter(|team| team["leadSessionId"] == session_id || team["leadProcess"]["pid"] == lead);
    count_at_work(&own.max_by_key(|team| team["createdAt"].as_i64())?)
}

pub(super) fn count_at_work(team: &Value) -> Option<usize> {
    let is_in_pane = |member: &&Value| member["backendType"].as_str().is_some_and(|kind| kind != "in-process");
    let in_panes: Vec<_> = team["members"].as_array()?.iter().filter(is_in_pane).collect();
    (!in_panes.is_empty()).then(|| in_panes.iter().filter(|member| member["isActive"] != false).count())
}
