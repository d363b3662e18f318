//! Starting a terminal or a server, which passes its variables on to every tab that it will ever have.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::{KINDS, Needs, kind};
use crate::child::{self, AtLimit};
use crate::process::{Pid, has_variable};
use crate::{Result, clock, files, paths, refusal, text};

/// A terminal that cannot start, as with no display, says so within this time.
const FIRST_MOMENT: Duration = Duration::from_millis(1500);
const STARTING: Duration = Duration::from_secs(20);

/// By convention, an agent of any make may set these for its children.
const OF_ANY_AGENT: [&str; 2] = ["AGENT", "AI_AGENT"];
/// Agents set these to keep their commands from waiting for a person.
const UNATTENDED: [(&str, &str); 5] =
    [("GIT_EDITOR", "true"), ("GIT_PAGER", "cat"), ("GH_PAGER", "cat"), ("PAGER", "cat"), ("NO_COLOR", "1")];

/// Runs the programs that may start a terminal, without the variables that belong to the caller alone.
#[derive(Default)]
pub struct Spawner {
    agent_variables: Vec<&'static str>,
}

impl Spawner {
    /// Takes the variables that agents set for their own children, with which a new agent would take itself for a nested
    /// one. A name that ends in `*` stands for all that start with it.
    pub fn new(agent_variables: impl IntoIterator<Item = &'static &'static str>) -> Self {
        Self { agent_variables: agent_variables.into_iter().copied().chain(OF_ANY_AGENT).collect() }
    }

    /// Takes the caller's variables and working folder away from a command.
    pub(super) fn clean<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let mut unwanted = set_among(&self.agent_variables);
        if !unwanted.is_empty() {
            let set = UNATTENDED.iter().filter(|(name, value)| std::env::var(name).is_ok_and(|found| found == *value));
            unwanted.extend(set.map(|(name, _)| (*name).to_owned()));
        }
        let of_tabs = KINDS.iter().flat_map(|kind| kind.tab_variables).chain(&["TERM_PROGRAM*", "TERM_SESSION_ID"]);
        for name in unwanted.into_iter().chain(set_among(&of_tabs.copied().collect::<Vec<_>>())) {
            command.env_remove(name);
        }
        command.current_dir(paths::home().ok().filter(|home| home.is_dir()).unwrap_or_else(|| "/".into()))
    }

    /// Starts a terminal that outlives the caller and the caller's own terminal.
    pub(super) fn detached(&self, program: &Path, arguments: &[&str]) -> Result<Pid> {
        if !cfg!(target_os = "macos") && !has_display() {
            let windowless = kind::names_needing(Needs::Nothing);
            let program = program.display();
            return Err(refusal!("{program} needs a display"; "run this on the desktop, or choose {windowless}"));
        }
        // `setsid` becomes the program. macOS has none, and there a process group has to do.
        let setsid = child::find("setsid").ok();
        let mut command = Command::new(setsid.as_deref().unwrap_or(program));
        match setsid {
            Some(_) => command.arg(program),
            None => command.process_group(0),
        };
        self.clean(&mut command).args(arguments);
        match child::run_limited(&mut command, &[], FIRST_MOMENT, files::MIB, AtLimit::LeaveRunning)? {
            (_, Some(ended)) if !ended.status.success() => Err(ended.failure(program)),
            (pid, _) => Ok(pid),
        }
    }
}

/// Returns the names of our own variables that fit one of the patterns.
fn set_among(patterns: &[&str]) -> Vec<String> {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    names.filter(|name| patterns.iter().any(|pattern| text::fits(name, pattern))).collect()
}

pub fn has_display() -> bool {
    has_variable("DISPLAY") || has_variable("WAYLAND_DISPLAY")
}

/// Finds a macOS app's bundle.
pub fn app(name: &str) -> Option<PathBuf> {
    let folders = [PathBuf::from("/")].into_iter().chain(paths::home());
    folders.map(|folder| folder.join(format!("Applications/{name}.app"))).find(|bundle| bundle.is_dir())
}

/// Finds a program on PATH, or else in its macOS app.
pub fn program(name: &str, app_name: &str) -> Result<PathBuf> {
    child::find(name).or_else(|missing| app(app_name).map(|app| app.join("Contents/MacOS").join(name)).ok_or(missing))
}

/// Asks a terminal that has just been started until it answers.
pub fn once_up<T>(ask: impl FnMut() -> Option<T>) -> Option<T> {
    clock::wait_for(STARTING, ask)
}
