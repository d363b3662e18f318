//! `session-state/<id>/`, and the list of open sessions. They are undocumented, so any part may be missing.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::log::{HINTS, Log};
use crate::agents::command_line::flag_value;
use crate::agents::tail::Tail;
use crate::agents::{Reading, Running, is_session_id};
use crate::status::{About, Facts, Report, Reported, name_of_prompt};
use crate::{clock, files, text};

pub const SESSIONS: &str = "session-state";
pub const LOG: &str = "events.jsonl";
pub const WORKSPACE: &str = "workspace.yaml";
/// This has a key for each open session of any process, and says whether that session is `working`.
const OPEN_SESSIONS: &str = "open-sessions-state.json";
/// The kernel dates a start a little differently than it dates files.
const START_SKEW_MS: i64 = 2000;

pub fn read(folder: &Path, running: &Running, facts: &Facts) -> Option<Reading> {
    let session_id = session_id(folder, running, facts)?;
    let path = session_folder(folder, &session_id).join(LOG);
    let fit = |name: Name| if name.is_by_user { text::headline(&name.text) } else { name_of_prompt(&name.text) };
    let title = name(&path).map(fit).unwrap_or_default();
    let started_ms = running.process.id.started_ms();
    let (report, mut traces) = if clock::modified_ms(&path) < Some(started_ms) {
        // Copilot writes nothing to a new or resumed session's log before the first prompt.
        (Some(Report { state: Reported::Interrupted, ms: started_ms }), Vec::new())
    } else {
        let log = read_log(&path);
        (log.report(|| open_sessions(folder)[&session_id]["working"] == true), log.traces())
    };
    let about = About { session_id, title, transcript: path.to_string_lossy().into(), ..About::default() };
    let waits_for_shell = report.as_ref().is_some_and(|report| report.state == Reported::Shell);
    let mut file = if waits_for_shell { folder.join(OPEN_SESSIONS) } else { path };
    let others =
        facts.busy_threads().filter(|id| is_session_id(id)).map(|id| (id, session_folder(folder, id).join(LOG)));
    for (id, path) in others.filter(|(_, path)| path.exists()) {
        traces.push((id.to_owned(), read_log(&path).as_trace()));
        // Between this session's turns, only the other's log can change without a hook.
        if !facts.hooks.is_mid_turn() {
            file = path;
        }
    }
    Some(Reading { file: Some(file), about: Some(about), report, traces, ..Reading::default() })
}

fn read_log(path: &Path) -> Log {
    Log::of(Vec::from_iter(Tail::of(path).lines(HINTS)).into_iter().rev())
}

/// One process can have several sessions. The hooks' one stands for as long as the process holds it, else the newest.
fn session_id(folder: &Path, running: &Running, facts: &Facts) -> Option<String> {
    let process = running.process.id;
    // A lock outlives a `kill -9`, so it may be that of an earlier process with this pid.
    let locked_ms = |id: &str| {
        let lock = is_session_id(id).then(|| session_folder(folder, id).join(format!("inuse.{}.lock", process.pid)))?;
        clock::modified_ms(&lock).filter(|&ms| ms >= process.started_ms() - START_SKEW_MS)
    };
    let known = Some(facts.session_id()).filter(|id| facts.hooks.heard_at.is_some() && is_session_id(id));
    let newest = || {
        let open = open_sessions(folder);
        open.as_object()?.keys().filter_map(|id| Some((locked_ms(id)?, id))).max().map(|(_, id)| id.clone())
    };
    // A resumed session is locked only from its first prompt. The argument may also be a name, or the start of an id.
    let resumed = || {
        let id = flag_value(&running.arguments, "--session-id").or(running.resumed_id())?;
        (is_session_id(id) && session_folder(folder, id).is_dir()).then_some(id)
    };
    let held = known.filter(|id| locked_ms(id).is_some()).map(str::to_owned);
    held.or_else(newest).or_else(|| known.or_else(resumed).map(str::to_owned))
}

fn session_folder(folder: &Path, id: &str) -> PathBuf {
    folder.join(SESSIONS).join(id)
}

fn open_sessions(folder: &Path) -> Value {
    files::read_json(&folder.join(OPEN_SESSIONS)).unwrap_or_default()
}

pub struct Name {
    pub text: String,
    /// Any other name may be the whole first prompt.
    pub is_by_user: bool,
}

/// The name in the `workspace.yaml` beside a log. One of several lines is a prompt, and is left out.
pub fn name(log: &Path) -> Option<Name> {
    let yaml = files::read_text(&log.with_file_name(WORKSPACE), files::MIB).ok()??;
    let value = |key| yaml.lines().find_map(|line| line.strip_prefix(key));
    let written = value("name: ")?;
    let text = match written.chars().next()? {
        '|' | '>' => return None,
        '"' => serde_json::from_str(written).ok()?,
        '\'' => written[1..].strip_suffix('\'')?.replace("''", "'"),
        _ => written.to_owned(),
    };
    Some(Name { text, is_by_user: value("user_named: ") == Some("true") })
}
