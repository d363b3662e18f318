//! How far Claude Code has come at its start. It writes `sessions/PID.HASH.key` before its dialogs, the session's file
//! after them, and a status into that file once it is past its picker of sessions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::session_file::{self, SessionFile};
use super::settings::{self, SOURCES_FLAG};
use crate::agents::Launched;
use crate::agents::command_line::{flag_value, has_any, lacks_value};
use crate::agents::launched::{Layers, started_with};
use crate::agents::wiring::Obstacle;
use crate::status::{StartPrompt, StartScreen};
use crate::{clock, files};

/// A dialog that opens this soon after the session was made is an offer, unless the user has typed a command.
const OFFER_WITHIN_MS: i64 = 2000;

/// The part of `.claude.json` that foretells a dialog.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct State {
    has_completed_onboarding: bool,
    projects: BTreeMap<PathBuf, Project>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Project {
    has_trust_dialog_accepted: bool,
}

pub fn screen(launched: &Launched) -> StartScreen {
    let Launched { folder, running, facts, .. } = launched;
    let path = SessionFile::path(folder, running.process.id);
    let session: Option<Value> = launched.written_ms(&path).and_then(|_| files::read_json(&path));
    if let Some(session) = session.as_ref().filter(|session| session["status"].is_string()) {
        return past_dialogs(launched, session);
    }
    if facts.has_spoken() {
        return StartScreen::Unknown;
    }
    // Its other screens, such as `claude agents`, write no key.
    let own = format!("{}.", running.process.id.pid);
    let is_key = |name: &str| name.starts_with(&own) && name.contains(".key");
    let Some((_, since_ms)) = launched.written_in(session_file::FOLDER, is_key).next() else {
        return StartScreen::Unknown;
    };
    let foretold = match session {
        Some(_) => {
            lacks_value(&running.arguments, &["--resume", "-r", "--from-pr"]).then_some(StartPrompt::SessionPicker)
        }
        None => foretold_dialog(launched),
    };
    match foretold {
        // With these it waits for git, for as long as that takes.
        None if has_any(&running.arguments, &["-w", "--worktree", "--teleport"]) => StartScreen::Unknown,
        _ => StartScreen::Prompt { prompt: foretold.unwrap_or(StartPrompt::Other), since_ms },
    }
}

/// The file says `idle` for a moment before an offer opens, and calls the offer what it calls the user's own menus.
fn past_dialogs(launched: &Launched, session: &Value) -> StartScreen {
    let is_early =
        |ms: i64| session["startedAt"].as_i64().is_some_and(|made| ms.saturating_sub(made) < OFFER_WITHIN_MS);
    let has_typed = || launched.written_ms(&launched.folder.join("history.jsonl")).is_some();
    match session["statusUpdatedAt"].as_i64().filter(|_| session["waitingFor"] == "dialog open") {
        Some(since_ms) if is_early(since_ms) && !has_typed() => {
            StartScreen::Prompt { prompt: StartPrompt::Offer, since_ms }
        }
        _ if is_early(clock::now().ms) => StartScreen::Unknown,
        _ => StartScreen::Ready,
    }
}

fn foretold_dialog(launched @ &Launched { home, folder, .. }: &Launched) -> Option<StartPrompt> {
    let path = settings::state_file(home, folder);
    let state = match files::read(&path, 32 * files::MIB).ok()? {
        Some(bytes) => serde_json::from_slice(&bytes).ok()?,
        None => State::default(),
    };
    if !state.has_completed_onboarding {
        return Some(StartPrompt::Onboarding);
    }
    // Trust passes down from a folder, but not into a repository. A worktree has that of its repository, wherever it is.
    let is_trusted = |folder: &Path| state.projects.get(folder).is_some_and(|its| its.has_trust_dialog_accepted);
    let deciding = launched.cwd().ancestors().find(|folder| is_trusted(folder) || folder.join(".git").exists());
    let may_be_trusted = deciding.is_some_and(|folder| is_trusted(folder) || folder.join(".git").is_file());
    (!may_be_trusted).then_some(StartPrompt::FolderTrust)
}

pub fn obstacles(launched: &Launched) -> Vec<Obstacle> {
    let (arguments, cwd) = (&launched.running.arguments, launched.cwd());
    let mut obstacles = launched
        .switched_off_by(&["--bare", "--safe-mode", "--restricted"], &["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"]);
    if !settings::reads(arguments, "user") {
        obstacles.push(started_with(&format!("a {SOURCES_FLAG} that leaves out `user`")));
    }
    let mut layers = Layers::of_json(settings::chosen(arguments, launched.folder, cwd));
    layers.0.extend(flag_value(arguments, "--settings").into_iter().flat_map(|given| {
        match serde_json::from_str(given) {
            Ok(settings) => vec![("--settings".to_owned(), settings)],
            Err(_) => Layers::of_json([cwd.join(given)]).0,
        }
    }));
    let managed = Layers::of_json(settings::managed());
    obstacles.extend(managed.obstacle_if("/allowManagedHooksOnly", true));
    layers.0.extend(managed.0);
    obstacles.extend(layers.obstacle_if("/disableAllHooks", true));
    obstacles
}
