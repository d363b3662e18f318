//! Each agent has a folder here, with all that is particular to it. The other files are shared and name no agent.

pub mod channel;
mod command_line;
mod daemon;
mod extensions;
pub mod feed;
mod fields;
pub mod history;
mod launched;
mod payload;
#[cfg(test)]
mod replay;
pub mod request;
mod rest;
mod resume;
pub mod said;
pub mod shell;
mod skill;
mod spec;
mod tail;
pub mod tools;
mod variable_files;
pub mod wiring;
mod wrap;

use std::path::{Path, PathBuf};

pub(crate) use command_line::{could_be, is_interpreter, recognise};
pub use daemon::{Candidate, Daemon, DaemonSession, RelayedCalls, Runner, Sandbox};
pub use launched::{Launched, Progress};
pub use payload::{PAYLOAD_LIMIT, Payload};
use request::Request;
pub use resume::{is_session_id, resume_line};
pub use spec::{Api, SettingsFile, Spec, SubagentVariables, ToolMarker};
pub use variable_files::{Startup, VariableFile};
use wiring::{Obstacle, Wire, WiringTarget};
pub use wrap::NAME as WRAP;

use crate::process::{Environment, Process};
use crate::status::{About, AccountLimits, Event, Facts, Limits, Report, StartScreen, Trace, WrittenUsage};
use crate::text;

/// Declares each agent's module and lists the agent, so that neither can be forgotten.
macro_rules! agents {
    ($($module:ident::$agent:ident,)*) => {
        $(mod $module;)*
        pub static ALL: &[&dyn Agent] = &[$(&$module::$agent),*];
    };
}

agents! {
    claude::Claude,
    codex::Codex,
    gemini::Gemini,
    opencode::Opencode,
    pi::Pi,
    omp::Omp,
    copilot::Copilot,
}

/// Reads an environment variable; an empty one is `None`.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// An agent must have the first five methods. The others default to what suits an agent that lacks the feature.
pub trait Agent: Sync {
    fn spec(&self) -> &'static Spec;

    fn role(&self, arguments: &[String]) -> Role;

    /// The folder with its settings.
    fn folder(&self, home: &Path, variable: Variables) -> PathBuf;

    /// Turns a hook's payload into an event. It leaves out any event, field or value that we do not know.
    fn decode(&self, payload: &Payload) -> Event;

    /// What `install` adds to its settings.
    fn wiring(&self, target: &WiringTarget) -> Vec<Wire>;

    /// Decodes a payload that comes from this machine, with what the files that it names add to it.
    fn decode_with_files(&self, payload: &Payload) -> Event {
        self.decode(payload)
    }

    /// All that the dialog asks of which this payload tells. With `None`, it is looked for in the transcript.
    fn request(&self, payload: &Payload) -> Option<Request> {
        Request::of_hook(payload, payload.text("/cwd"))
    }

    /// All that it asks while it waits for the user with no hook to say so, if its files tell.
    fn unannounced_request(&self, _facts: &Facts) -> Option<Request> {
        None
    }

    /// What keeps our hooks from running although they are in place.
    fn obstacles(&self, _folder: &Path) -> Vec<Obstacle> {
        Vec::new()
    }

    /// The same for one tab, with its flags, its variables and its project's settings.
    fn launch_obstacles(&self, launched: &Launched) -> Vec<Obstacle> {
        self.obstacles(launched.folder)
    }

    /// How far it has come on its way to a first prompt. An agent needs none if a hook tells when it is there.
    fn progress(&self, _launched: &Launched) -> Progress {
        StartScreen::Unknown.into()
    }

    /// Whether a program or script that does not bear the agent's name is this agent after all.
    fn is_installed_at(&self, _path: &str) -> bool {
        false
    }

    /// What the agent's own files say of this session.
    fn read(&self, _folder: &Path, _running: &Running, _facts: &Facts) -> Reading {
        Reading::default()
    }

    /// What a session's transcript says of its context and of its account's limits.
    fn usage(&self, _transcript: &Path) -> WrittenUsage {
        WrittenUsage::default()
    }

    /// The file that gets the session's title, if no hook tells of that and [`Reading::file`] is another.
    fn title_file(&self, _folder: &Path, _facts: &Facts) -> Option<PathBuf> {
        None
    }

    /// Whether the session that has this file can be resumed.
    fn has_conversation(&self, transcript: &Path) -> bool {
        transcript.is_file()
    }

    /// The files from which it takes variables, in the order in which it applies them.
    fn variable_files(&self, _startup: &Startup) -> Vec<VariableFile> {
        Vec::new()
    }

    /// Which process runs the session of a tab that has these arguments.
    fn runner(&self, _arguments: &[String]) -> Runner {
        Runner::Tab
    }

    // No agent overrides the methods from here on, which are short ways to read its spec.

    fn name(&self) -> &'static str {
        self.spec().name
    }

    fn display_name(&self) -> &'static str {
        self.spec().display_name
    }

    fn is_remote(&self) -> bool {
        self.spec().is_remote
    }

    fn daemon(&self) -> Option<&'static dyn Daemon> {
        self.spec().daemon
    }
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
    pub report: Option<Report>,
    /// Each trace comes with its thread: a subagent's id, or an empty text for the main agent.
    pub traces: Vec<(String, Trace)>,
    /// How many of its teammates are at work, if it has any that run in terminals of their own.
    pub teammates_at_work: Option<usize>,
}

/// A process that is a coding agent.
#[derive(Clone)]
pub struct Running {
    pub agent: &'static dyn Agent,
    pub role: Role,
    pub process: Process,
    /// The words after the program or the script.
    pub arguments: Vec<String>,
    pub environment: Environment,
}

impl Running {
    /// The agent's settings folder, as its own variables and arguments give it.
    pub fn folder(&self, home: &Path) -> PathBuf {
        let flagged = |name: &str| {
            let (flag, _) = self.agent.spec().folder_flag.filter(|(_, variable)| *variable == name)?;
            self.flags().find(|(word, _)| *word == flag).map(|(_, value)| value)
        };
        self.agent.folder(home, &|name| flagged(name).or_else(|| self.environment.get(name)).map(str::to_owned))
    }

    /// Puts what it said of its limits down to its account.
    pub fn account(&self, home: &Path, limits: Limits) -> AccountLimits {
        AccountLimits { agent: self.agent.name().to_owned(), folder: self.folder(home).components().collect(), limits }
    }
}

pub fn named(name: &str) -> Option<&'static dyn Agent> {
    ALL.iter().copied().find(|agent| agent.name() == name)
}

/// This also knows `status wrap`, which owns tabs and is no agent.
pub(crate) fn owner_named(name: &str) -> Option<&'static dyn Agent> {
    named(name).or_else(|| (name == WRAP).then_some(&wrap::Wrap as _))
}

/// The display names of the agents that pass, as in "A, B and C".
pub fn listed(passes: impl Fn(&dyn Agent) -> bool) -> String {
    let names: Vec<_> = ALL.iter().filter(|agent| passes(**agent)).map(|agent| agent.display_name()).collect();
    text::listed(&names)
}

/// The variables that any agent sets for its children.
pub fn child_variables() -> impl Iterator<Item = &'static &'static str> {
    ALL.iter().flat_map(|agent| agent.spec().child_variables)
}

/// Every agent's APIs, in the order of the agents.
pub fn apis() -> impl Iterator<Item = &'static Api> {
    ALL.iter().flat_map(|agent| agent.spec().apis)
}
