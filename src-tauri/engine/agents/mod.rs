//! One module to an agent: recognise its process, decode its events, read its files, wire its hooks.

mod claude;
mod codex;
mod extension;
mod fields;
mod gemini;
mod omp;
mod opencode;
mod payload;
mod pi;
#[cfg(test)]
mod replay;
pub mod shell;
mod skill;
mod tail;
mod tools;
mod variable_files;
mod wrap;

use std::path::{Path, PathBuf};

pub use payload::{PAYLOAD_LIMIT, Payload};
pub use variable_files::{Startup, VariableFile};

use crate::install::{Site, Wire};
use crate::process::{Environment, Process, ProcessId, Tty};
use crate::status::{About, Event, Facts, Report, Trace};

pub static ALL: &[&dyn Agent] =
    &[&claude::Claude, &codex::Codex, &gemini::Gemini, &opencode::Opencode, &pi::Pi, &omp::Omp];

/// Reads an environment variable; an empty one is `None`.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

pub trait Agent: Sync {
    /// As in `status hook NAME` and a row's `runtime`; also the name of its program.
    fn name(&self) -> &'static str;
    fn display_name(&self) -> &'static str;

    /// Whether a program or script that does not bear the agent's name is this agent after all.
    fn is_installed_at(&self, _path: &str) -> bool {
        false
    }

    fn role(&self, arguments: &[String]) -> Role;

    /// The folder with its settings.
    fn folder(&self, home: &Path, variable: Variables) -> PathBuf;

    /// The variable that moves [`Self::folder`]. It names that folder or the one above.
    fn folder_variable(&self) -> Option<&'static str> {
        None
    }

    /// In the order in which it applies them.
    fn variable_files(&self, _startup: &Startup) -> Vec<VariableFile> {
        Vec::new()
    }

    /// The first of these that is set names its proxy for HTTPS; none are listed if we do not know them. One that ends
    /// in `*` stands for a family of which each serves only some providers.
    fn proxy_variables(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether it can use a SOCKS proxy whose URL has this scheme.
    fn speaks_socks(&self, _scheme: &str) -> bool {
        false
    }

    /// Which process runs the session of a tab that has these arguments.
    fn runner(&self, _arguments: &[String]) -> Runner {
        Runner::Tab
    }

    /// Whether the session that has this file can be resumed.
    fn has_conversation(&self, transcript: &Path) -> bool {
        transcript.is_file()
    }

    /// An event, field or value that we do not know is left out.
    fn decode(&self, payload: &Payload) -> Event;

    /// What the agent's own files say of this session.
    fn read(&self, _folder: &Path, _running: &Running, _facts: &Facts) -> Reading {
        Reading::default()
    }

    /// The folder in which a file appears when the agent starts.
    fn launch_folder(&self, _folder: &Path) -> Option<PathBuf> {
        None
    }

    /// For an agent that says nothing at an approval: how to know the process of an approved command.
    fn tool_marker(&self) -> Option<ToolMarker> {
        None
    }

    /// For an agent whose sessions can run outside their tab's process.
    fn daemon(&self) -> Option<&dyn Daemon> {
        None
    }

    /// What `install` adds to its settings.
    fn wiring(&self, site: &Site) -> Vec<Wire>;

    /// What keeps our hooks from running although they are in place.
    fn obstacles(&self, _folder: &Path) -> Vec<Obstacle> {
        Vec::new()
    }

    /// Whether it stops running a hook that has moved in its list, until the user trusts it again.
    fn trusts_hooks_by_position(&self) -> bool {
        false
    }

    /// What stands between its name and a session's id to resume that session.
    fn resume_word(&self) -> &'static str {
        "--resume"
    }

    /// Whether a session that is already running takes up new hooks.
    fn reloads_hooks(&self) -> bool {
        false
    }

    /// Whether it only stands for an agent in a container or on another machine.
    fn is_remote(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Runner {
    Tab,
    /// A daemon that all tabs share, and that has the variables and the sandbox of the tab that started it.
    Daemon {
        unless_flag: &'static str,
    },
    /// The tab, until the user moves the session to such a daemon.
    TabOrDaemon {
        unless_variable: &'static str,
    },
    /// A server that the arguments name.
    Server,
}

/// A variable that the agent sets in its tools' shells, and not in its hooks or servers.
#[derive(Clone, Copy)]
pub enum ToolMarker {
    Set(&'static str),
    /// It holds the id of the session or the subagent.
    HoldsThread(&'static str),
}

pub trait Daemon {
    /// The variable that gives a tool's shell its session's id.
    fn session_variable(&self) -> &'static str;

    /// Whether a tool's shell may be unable to see its ancestors or to write to the store.
    fn sandboxes_tools(&self) -> bool {
        false
    }

    /// The one tab that shows this session, if the evidence leaves exactly one.
    fn link<'t>(&self, hosted: &DaemonSession, tabs: &'t [Candidate<'t>]) -> Option<&'t Candidate<'t>>;

    /// Whether the user would want to see it while it has no tab.
    fn is_listed(&self, hosted: &DaemonSession) -> bool;
}

/// A session that runs in a daemon or a worker.
pub struct DaemonSession<'a> {
    pub folder: &'a Path,
    pub host: &'a Running,
    pub facts: &'a Facts,
    /// The owner of the tab that last showed it.
    pub last_tab: Option<ProcessId>,
    pub now_ms: i64,
}

/// A tab that may be showing a daemon's session.
pub struct Candidate<'a> {
    pub owner: &'a Running,
    pub tty: &'a Tty,
    pub facts: &'a Facts,
    /// Whether the session that it shows now is a daemon's.
    pub is_linked: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    pub finding: String,
    pub remedy: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Interactive,
    Headless,
    /// A daemon or worker that runs sessions on behalf of tabs.
    Daemon,
}

/// What an agent's own file says.
#[derive(Debug, Default)]
pub struct Reading {
    /// The file to watch, even if it does not exist yet.
    pub file: Option<PathBuf>,
    pub about: Option<About>,
    /// The agent's files show that it runs without our hooks.
    pub is_unhooked: bool,
    pub report: Option<Report>,
    /// By thread.
    pub traces: Vec<(String, Trace)>,
}

pub fn named(name: &str) -> Option<&'static dyn Agent> {
    ALL.iter().copied().find(|agent| agent.name() == name)
}

/// A process that is a coding agent.
#[derive(Clone)]
pub struct Running {
    pub agent: &'static dyn Agent,
    pub role: Role,
    pub process: Process,
    /// After the program or the script.
    pub arguments: Vec<String>,
    pub environment: Environment,
}

impl Running {
    /// The agent's settings folder, as its own variables give it.
    pub fn folder(&self, home: &Path) -> PathBuf {
        self.agent.folder(home, &|name| self.environment.get(name).map(str::to_owned))
    }
}

const INTERPRETERS: [&str; 3] = ["node", "nodejs", "bun"];

fn base_name(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    [".exe", ".js", ".mjs"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

pub(crate) fn is_interpreter(program: &Path) -> bool {
    INTERPRETERS.contains(&base_name(&program.to_string_lossy()))
}

/// Rules out most processes by the kernel's short name, without reading their arguments.
pub(crate) fn could_be(short_name: &str) -> bool {
    // Claude's own installer names the program after its version, and some Node releases rename their main thread.
    short_name.starts_with(|letter: char| letter.is_ascii_digit())
        || short_name == "MainThread"
        || wrap::PROGRAMS.contains(&short_name)
        || INTERPRETERS
            .into_iter()
            .chain(ALL.iter().map(|agent| agent.name()))
            .any(|name| short_name.trim_start_matches('.').starts_with(name))
}

/// The agent that a command line starts, its role, and its own arguments.
pub(crate) fn recognise(mut command_line: Vec<String>) -> Option<(&'static dyn Agent, Role, Vec<String>)> {
    let program = if is_interpreter(Path::new(command_line.first()?)) {
        1 + command_line[1..].iter().position(|word| !word.starts_with('-'))?
    } else {
        0
    };
    let mut arguments = command_line.split_off(program + 1);
    // A process that retitles itself leaves empty arguments behind.
    arguments.retain(|word| !word.is_empty());
    let path = &command_line[program];
    let agent = ALL.iter().copied().find(|agent| base_name(path) == agent.name() || agent.is_installed_at(path));
    let agent = agent.or_else(|| wrap::is_call(path, &arguments).then_some(&wrap::Wrap as _))?;
    Some((agent, agent.role(&arguments), arguments))
}

fn has_any(arguments: &[String], flags: &[&str]) -> bool {
    arguments.iter().any(|word| flags.contains(&word.split('=').next().unwrap_or(word)))
}

/// From the last `--flag VALUE` or `--flag=VALUE`.
fn flag_value<'a>(arguments: &'a [String], flag: &str) -> Option<&'a str> {
    arguments.iter().enumerate().rev().find_map(|(index, word)| match word.strip_prefix(flag)? {
        "" => arguments.get(index + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    })
}

/// The first word that is neither a flag nor the value of one of `valued_flags`.
fn subcommand<'a>(arguments: &'a [String], valued_flags: &[&str]) -> &'a str {
    let is_value = |index: usize| index > 0 && valued_flags.contains(&arguments[index - 1].as_str());
    arguments
        .iter()
        .enumerate()
        .find(|&(index, word)| !word.starts_with('-') && !is_value(index))
        .map_or("", |(_, word)| word)
}

/// The role of an agent that has no daemon.
fn plain_role(arguments: &[String], utilities: &str, headless_flags: &[&str]) -> Role {
    let is_utility = arguments.first().is_some_and(|first| utilities.split(' ').any(|name| name == first));
    let is_headless =
        is_utility || has_any(arguments, headless_flags) || has_any(arguments, &["-v", "--version", "-h", "--help"]);
    if is_headless { Role::Headless } else { Role::Interactive }
}

/// The only item, if there is exactly one.
fn sole<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}

/// An obstacle if a JSON settings file has this value at this pointer.
fn obstacle_if(path: &Path, pointer: &str, value: bool, remedy: &'static str) -> Vec<Obstacle> {
    let is_so =
        crate::install::read_settings(path).is_ok_and(|settings| settings.pointer(pointer) == Some(&value.into()));
    let finding = format!("{} has {} set to {value}, so no hook runs", path.display(), pointer[1..].replace('/', "."));
    is_so.then_some(Obstacle { finding, remedy }).into_iter().collect()
}
