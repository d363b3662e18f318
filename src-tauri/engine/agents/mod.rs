//! One module to an agent: recognise its process, decode its events, read its files, wire its hooks.

mod claude;
mod codex;
mod payload;
pub mod shell;
mod skill;
mod tools;

use std::path::{Path, PathBuf};

pub use payload::{PAYLOAD_LIMIT, Payload};

use crate::install::{Site, Wire};
use crate::process::Running;
use crate::status::{About, Event, Facts, Report};

pub static ALL: &[&dyn Agent] = &[&claude::Claude, &codex::Codex];

pub trait Agent: Sync {
    /// As in `status hook NAME` and a row's `runtime`; also the name of its program.
    fn name(&self) -> &'static str;
    fn display_name(&self) -> &'static str;

    /// Whether a program or script that does not bear the agent's name is this agent after all.
    fn is_installed_at(&self, _path: &str) -> bool {
        false
    }

    fn role(&self, arguments: &[String]) -> Role;

    /// The folder with its settings, given a way to read variables.
    fn folder(&self, home: &Path, variable: &dyn Fn(&str) -> Option<String>) -> PathBuf;

    /// An event, field or value that we do not know is left out.
    fn decode(&self, payload: &Payload) -> Event;

    /// The file in which the agent keeps this session's state up to date.
    fn state_file(&self, _folder: &Path, _running: &Running, _facts: &Facts) -> Option<PathBuf> {
        None
    }

    /// The folder in which a file appears when the agent starts.
    fn launch_folder(&self, _folder: &Path) -> Option<PathBuf> {
        None
    }

    fn read(&self, _state_file: &Path, _running: &Running) -> Option<Reading> {
        None
    }

    /// What `install` adds to its settings.
    fn wiring(&self, site: &Site) -> Vec<Wire>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Interactive,
    Headless,
    /// A daemon or worker that runs sessions on behalf of tabs.
    Host,
}

/// What an agent's own file says.
#[derive(Debug, Default)]
pub struct Reading {
    pub about: About,
    pub report: Option<Report>,
}

pub fn named(name: &str) -> Option<&'static dyn Agent> {
    ALL.iter().copied().find(|agent| agent.name() == name)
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
    let agent = ALL.iter().copied().find(|agent| base_name(path) == agent.name() || agent.is_installed_at(path))?;
    Some((agent, agent.role(&arguments), arguments))
}

fn has_any(arguments: &[String], flags: &[&str]) -> bool {
    arguments.iter().any(|word| flags.contains(&word.split('=').next().unwrap_or(word)))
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
