//! Starting a terminal or a server, which passes its variables on to every tab that it will ever have.

use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::process::Pid;
use crate::terminals::macos;
use crate::{Doing, Result, child, files, paths, refusal, text};

/// A terminal that cannot start, as with no display, says so within this time.
const FIRST_MOMENT: Duration = Duration::from_millis(1500);
const STARTING: Duration = Duration::from_secs(20);

/// What agents set for their own children. With these, a new agent would take itself for a nested one.
const OF_AGENTS: &[&str] = &[
    "AGENT",
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_AGENT_SDK_*",
    "CLAUDE_CODE_*",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "CODEX_CI",
    "CODEX_SANDBOX*",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "GEMINI_CLI",
    "GEMINI_PROJECT_DIR",
    "GEMINI_SESSION_ID",
    "OPENCODE",
    "OPENCODE_PID",
    "PI_CODING_AGENT",
];
/// With these, the new tabs would be taken for the caller's.
const OF_TERMINALS: &[&str] = &[
    "ITERM_SESSION_ID",
    "KITTY_LISTEN_ON",
    "KITTY_PID",
    "KITTY_WINDOW_ID",
    "STY",
    "TERM_PROGRAM*",
    "TERM_SESSION_ID",
    "TMUX",
    "TMUX_PANE",
    "WEZTERM_PANE",
    "WEZTERM_UNIX_SOCKET",
    "WINDOWID",
    "ZELLIJ",
    "ZELLIJ_PANE_ID",
    "ZELLIJ_SESSION_NAME",
];
/// How agents keep their commands from waiting for a person.
const UNATTENDED: [(&str, &str); 5] =
    [("GIT_EDITOR", "true"), ("GIT_PAGER", "cat"), ("GH_PAGER", "cat"), ("PAGER", "cat"), ("NO_COLOR", "1")];

pub fn without_callers_variables(command: &mut Command) -> &mut Command {
    let names = |patterns: &[&str]| -> Vec<String> {
        let fits = |name: &String| {
            patterns
                .iter()
                .any(|pattern| pattern.strip_suffix('*').map_or(name == pattern, |stem| name.starts_with(stem)))
        };
        std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(fits).collect()
    };
    let mut unwanted = names(OF_AGENTS);
    if !unwanted.is_empty() {
        let set = UNATTENDED.iter().filter(|(name, value)| std::env::var(name).is_ok_and(|found| found == *value));
        unwanted.extend(set.map(|(name, _)| (*name).to_owned()));
    }
    for name in unwanted.into_iter().chain(names(OF_TERMINALS)) {
        command.env_remove(name);
    }
    command.current_dir(paths::home().ok().filter(|home| home.is_dir()).unwrap_or_else(|| "/".into()))
}

pub fn has_display() -> bool {
    ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()))
}

/// A macOS app's bundle.
pub fn app(name: &str) -> Option<PathBuf> {
    let folders = [PathBuf::from("/")].into_iter().chain(paths::home());
    folders.map(|folder| folder.join(format!("Applications/{name}.app"))).find(|bundle| bundle.is_dir())
}

/// On PATH, or in its app.
pub fn program(name: &str, app_name: &str) -> Result<PathBuf> {
    child::find(name).or_else(|missing| app(app_name).map(|app| app.join("Contents/MacOS").join(name)).ok_or(missing))
}

/// For a script that may start its app.
pub fn script(app: &str, source: &str, arguments: &[&str]) -> Result<String> {
    macos::run_script(app, without_callers_variables(&mut macos::osascript(source, arguments)?))
}

/// Starts a terminal that has no timeout, and outlives the caller and the caller's own terminal.
pub fn detached(program: &Path, arguments: &[String]) -> Result<Pid> {
    if !cfg!(target_os = "macos") && !has_display() {
        return Err(refusal!("{} needs a display", program.display(); "run this on the desktop, or choose tmux"));
    }
    // `setsid` becomes the program. macOS has none, and there a process group has to do.
    let setsid = child::find("setsid").ok();
    let mut command = Command::new(setsid.as_deref().unwrap_or(program));
    if setsid.is_some() {
        command.arg(program)
    } else {
        command.process_group(0)
    };
    let (stderr, mut errors) =
        tempfile::tempfile().and_then(|file| Ok((file.try_clone()?, file))).doing("capture the output of", program)?;
    without_callers_variables(&mut command).args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr);
    let mut child = command.spawn().doing("run", program)?;
    let (pid, (finished, ending)) = (child.id() as Pid, mpsc::channel());
    std::thread::spawn(move || finished.send(child.wait()));
    match ending.recv_timeout(FIRST_MOMENT) {
        Ok(Ok(status)) if !status.success() => {
            let mut said = String::new();
            errors.rewind().and_then(|()| errors.take(files::MIB).read_to_string(&mut said)).ok();
            Err(refusal!("{} failed ({status}): {}", program.display(), text::detail(&said)))
        }
        _ => Ok(pid),
    }
}

/// Asks a terminal that has just been started until it answers.
pub fn once_up<T>(mut ask: impl FnMut() -> Option<T>) -> Option<T> {
    let began = Instant::now();
    loop {
        match ask() {
            None if began.elapsed() < STARTING => std::thread::sleep(Duration::from_millis(100)),
            answer => return answer,
        }
    }
}
