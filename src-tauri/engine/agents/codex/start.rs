//! How far Codex has come at its start. It sends nothing before the first prompt, but it makes or takes up a session
//! as soon as it is past all that it asks.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{DAEMON_SOCKET, LIVE_THREADS, TERMINAL_THREADS, VALUED_FLAGS, has_own_server, wiring, working_folder};
use crate::agents::Launched;
use crate::agents::command_line::{flag_value, has_any, subcommand};
use crate::agents::launched::Layers;
use crate::agents::wiring::Obstacle;
use crate::status::{StartPrompt, StartScreen};
use crate::{clock, edit};

/// Each holds a file that is written when a tab opens a session. The first is written sooner, and the second is kept.
const SESSION_FOLDERS: [&str; 2] = [LIVE_THREADS, TERMINAL_THREADS];
/// A session is this tab's only if it follows this closely on the tab's loading, which may wait for the network.
const AFTER_LOADING_MS: i64 = 20_000;
/// Or it follows this closely on a key, whose time is up to 8 s behind.
const AFTER_KEY_MS: i64 = 12_000;
/// Input that comes sooner is the terminal's answer to what Codex asks of it.
const FIRST_KEY_MS: i64 = 2000;
const DAEMON_STARTED: &str = "app-server-daemon/daemon.pid.lock";
/// The daemon's first start copies the whole program.
const DAEMON_START_MS: i64 = 120_000;
const HOOK_FEATURES: [&str; 2] = ["/features/hooks", "/features/codex_hooks"];

pub fn screen(launched: &Launched) -> StartScreen {
    let Launched { folder, running, facts, .. } = launched;
    let arguments = &running.arguments;
    if facts.has_spoken() {
        return StartScreen::Ready;
    }
    if has_any(arguments, &["--remote", "--cloud"]) || subcommand(arguments, VALUED_FLAGS) == "agents" {
        return StartScreen::Unknown;
    }
    let now_ms = clock::now().ms;
    let of_daemon = |name| launched.written_ms(&folder.join(name)).filter(|_| !has_own_server(arguments));
    let since_ms = match (of_daemon(DAEMON_STARTED), of_daemon(DAEMON_SOCKET)) {
        (Some(ms), None) if folder.join(DAEMON_SOCKET).metadata().is_err() => now_ms.min(ms + DAEMON_START_MS),
        (_, listens_ms) => listens_ms.unwrap_or(facts.started_ms),
    };
    let settings = settings(launched);
    let asks_trust = asks_trust(launched, &settings);
    let key_ms = launched.last_input_ms().filter(|&ms| ms > facts.started_ms + FIRST_KEY_MS);
    // The files do not say whose each session is, and a tab that must ask makes none before a key is pressed.
    let loaded_ms = (!asks_trust).then(|| since_ms + (now_ms - facts.started_ms - running.rest(now_ms).ms));
    let last_own_ms = loaded_ms.map(|ms| ms + AFTER_LOADING_MS).max(key_ms.map(|ms| ms + AFTER_KEY_MS));
    let has_own =
        |name| launched.written_in(name, |name| !name.starts_with('.')).any(|(_, ms)| Some(ms) <= last_own_ms);
    if SESSION_FOLDERS.into_iter().any(has_own) {
        return StartScreen::Ready;
    }
    let prompt = if needs_login(launched, &settings) {
        StartPrompt::LogIn
    } else if asks_trust {
        StartPrompt::FolderTrust
    } else if shows_picker(arguments) {
        StartPrompt::SessionPicker
    } else if distrust(launched, &settings).is_some() {
        StartPrompt::HookReview
    } else if folder.join(LIVE_THREADS).is_dir() {
        StartPrompt::Other
    } else {
        return StartScreen::Unknown;
    };
    StartScreen::Prompt { prompt, since_ms }
}

pub fn obstacles(launched: &Launched) -> Vec<Obstacle> {
    let settings = settings(launched);
    let mut obstacles = launched.switched_off_by(&["--cloud"], &[]);
    obstacles.extend(turned_off(&settings).or_else(|| distrust(launched, &settings)));
    obstacles
}

fn turned_off(settings: &Layers) -> Option<Obstacle> {
    HOOK_FEATURES.into_iter().find_map(|feature| settings.obstacle_if(feature, false))
}

/// The obstacle that our hooks are turned on but not trusted.
fn distrust(launched: &Launched, settings: &Layers) -> Option<Obstacle> {
    let is_off_anywhere =
        |(_, layer): &(_, Value)| HOOK_FEATURES.iter().any(|key| layer.pointer(key) == Some(&json!(false)));
    let is_moot = has_any(&launched.running.arguments, &["--dangerously-bypass-hook-trust"])
        || settings.0.iter().any(is_off_anywhere);
    if is_moot { None } else { wiring::obstacles(launched.folder).pop() }
}

fn repository(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

fn settings(launched: &Launched) -> Layers {
    let (arguments, folder, cwd) =
        (&launched.running.arguments, launched.folder, working_folder(&launched.running.arguments, launched.cwd()));
    let profile = ["-p", "--profile"].into_iter().find_map(|flag| flag_value(arguments, flag));
    let paths = [PathBuf::from("/etc/codex/config.toml"), folder.join("config.toml")].into_iter();
    let paths = paths.chain(profile.map(|name| folder.join(format!("{name}.config.toml"))));
    let project = repository(&cwd).unwrap_or(&cwd).join(".codex");
    let read = |path: PathBuf| Some((path.display().to_string(), toml::from_str(&edit::read(&path).ok()??).ok()?));
    let files = paths.chain((project != folder).then(|| project.join("config.toml"))).filter_map(read);
    let words: Vec<_> = arguments.iter().flat_map(|word| split_long_flag(word)).collect();
    let given = words.windows(2).filter_map(|pair| {
        let line = match pair[0] {
            "-c" | "--config" => pair[1].to_owned(),
            "--enable" | "--disable" => format!("features.{} = {}", pair[1], pair[0] == "--enable"),
            _ => return None,
        };
        // Codex takes a value that is not TOML for a text.
        let as_text = || line.split_once('=').map(|(key, value)| json!({key: value}));
        Some(("its command line".to_owned(), toml::from_str(&line).ok().or_else(as_text)?))
    });
    Layers(files.chain(given).collect())
}

fn split_long_flag(word: &str) -> impl Iterator<Item = &str> {
    word.splitn(if word.starts_with("--") { 2 } else { 1 }, '=')
}

/// It asks only in a repository. A worktree is left out, since it has the trust of a repository elsewhere.
fn asks_trust(launched: &Launched, settings: &Layers) -> bool {
    let cwd = working_folder(&launched.running.arguments, launched.cwd());
    let is_listed =
        |folder: &Path| settings.0.iter().any(|(_, layer)| layer["projects"].get(&*folder.to_string_lossy()).is_some());
    repository(&cwd).is_some_and(|root| root.join(".git").is_dir() && !is_listed(root) && !is_listed(&cwd))
}

/// A log-in may also be kept in the system's keyring, where we do not look.
fn needs_login(launched: &Launched, settings: &Layers) -> bool {
    let is_usual = |pointer, usual: &str| settings.get(pointer).is_none_or(|(value, _)| value == usual);
    is_usual("/model_provider", "openai")
        && is_usual("/cli_auth_credentials_store", "file")
        && !has_any(&launched.running.arguments, &["--oss"])
        && !launched.folder.join("auth.json").exists()
}

fn shows_picker(arguments: &[String]) -> bool {
    let verb = subcommand(arguments, VALUED_FLAGS);
    let after = arguments.iter().position(|word| word == verb).map_or(&[][..], |index| &arguments[index + 1..]);
    matches!(verb, "resume" | "fork") && !has_any(after, &["--last"]) && subcommand(after, VALUED_FLAGS).is_empty()
}
