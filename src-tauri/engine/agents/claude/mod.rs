//! Claude Code.

mod channel;
mod events;
mod feed;
mod history;
#[cfg(test)]
mod replay;
mod session_file;
mod settings;
mod start;
mod team;
mod usage;
mod variables;
mod wiring;

use std::path::{Path, PathBuf};

pub(super) use events::decode;
use session_file::SessionFile;

use super::command_line::{has_any, plain_role};
use super::daemon::sole;
use super::launched::Layers;
use super::request::Request;
use super::wiring::{Obstacle, Wire, WiringTarget};
use super::{
    Agent, Api, Candidate, Daemon, DaemonSession, Launched, Payload, Progress, Reading, Role, Runner, Running, Spec,
    Startup, SubagentVariables, VariableFile, Variables,
};
use crate::status::{Event, Facts, WrittenUsage};

pub struct Claude;

const SPEC: Spec = Spec {
    history: Some(&Claude),
    feed: Some(&Claude),
    channel: Some(&Claude),
    // This is the first release that is known to draw a dialog while its hook waits, and to load our plugin.
    first_with_answers: [2, 1, 292],
    daemon: Some(&Claude),
    // agentbelt takes this as another name for it, so a snapshot may hold it.
    aliases: &["claude-ext"],
    folder_variable: Some(FOLDER_VARIABLE),
    hooks_file: Some(r#""${CLAUDE_CONFIG_DIR:-.claude}/settings.json""#),
    resumes_after_limit: true,
    reloads_hooks: true,
    terminals_hook_file: Some("settings.json"),
    launch_folders: &[session_file::FOLDER],
    launch_mark: Some(".key"),
    // It sets the first in every shell, and the second in a Remote Control session.
    subagent_variables: Some(SubagentVariables {
        maybe_subagent: "CLAUDE_CODE_CHILD_SESSION",
        owns_tab: "CLAUDE_CODE_BRIDGE_SESSION_ID",
    }),
    child_variables: &[
        "CLAUDECODE",
        "CLAUDE_AGENT_SDK_*",
        "CLAUDE_CODE_*",
        "CLAUDE_ENV_FILE",
        "CLAUDE_PID",
        "CLAUDE_PROJECT_DIR",
    ],
    skip_permissions_flag: Some("--dangerously-skip-permissions"),
    apis: &[Api { name: "claude", url: "https://api.anthropic.com/v1/models" }],
    api_hosts: &["api.anthropic.com"],
    proxy_variables: &["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"],
    ..Spec::named("claude", "Claude Code")
};

const FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
const UTILITIES: &str =
    "auth config doctor install logs mcp migrate-installer plugin plugins setup-token stop update upgrade";

impl Agent for Claude {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    fn is_installed_at(&self, path: &str) -> bool {
        path.contains("/claude/versions/") || path.ends_with("/claude-code/cli.js") || path.starts_with("claude bg-")
    }

    fn role(&self, arguments: &[String]) -> Role {
        if arguments.first().is_some_and(|first| first == "daemon")
            || has_any(arguments, &["--bg-pty-host", "--bg-spare"])
        {
            return Role::Daemon;
        }
        plain_role(arguments, UTILITIES, &["-p", "--print", "--bg", "--json", team::TEAMMATE_FLAG])
    }

    fn folder(&self, home: &Path, variable: Variables) -> PathBuf {
        home.join(variable(FOLDER_VARIABLE).as_deref().unwrap_or(".claude"))
    }

    fn variable_files(&self, startup: &Startup) -> Vec<VariableFile> {
        variables::files(startup)
    }

    /// The left arrow at an empty prompt is enough to move a session into the daemon.
    fn runner(&self, _arguments: &[String]) -> Runner {
        Runner::TabOrDaemon { unless_variable: "CLAUDE_CODE_DISABLE_AGENT_VIEW" }
    }

    fn decode(&self, payload: &Payload) -> Event {
        decode(payload)
    }

    fn request(&self, payload: &Payload) -> Option<Request> {
        channel::request(payload)
    }

    /// A tab whose conversation has moved into a worker stays `idle` itself, so the worker's file counts.
    fn read(&self, folder: &Path, running: &Running, facts: &Facts) -> Reading {
        let (path, own) = (SessionFile::path(folder, running.process.id), SessionFile::of(folder, running.process.id));
        let worker = shown_job(own.as_ref(), running)
            .and_then(|job| SessionFile::all(folder).find(|(_, file)| file.job() == job));
        let (path, file) = worker.map_or((path, own), |(path, file)| (path, Some(file)));
        let at_work = || team::at_work(folder, running.process.id.pid, facts.session_id());
        let teammates_at_work = facts.hooks.has_teammates().then(at_work).flatten();
        Reading { file: Some(path), teammates_at_work, ..file.map(|file| file.reading()).unwrap_or_default() }
    }

    fn usage(&self, transcript: &Path) -> WrittenUsage {
        usage::written(transcript)
    }

    fn wiring(&self, target: &WiringTarget) -> Vec<Wire> {
        wiring::wires(target)
    }

    fn launch_obstacles(&self, launched: &Launched) -> Vec<Obstacle> {
        start::obstacles(launched)
    }

    fn progress(&self, launched: &Launched) -> Progress {
        start::screen(launched).into()
    }

    fn obstacles(&self, folder: &Path) -> Vec<Obstacle> {
        Vec::from_iter(Layers::of_json([folder.join("settings.json")]).obstacle_if("/disableAllHooks", true))
    }
}

/// The background job that this process shows: after the left arrow, or as `claude attach JOB`.
fn shown_job<'a>(own: Option<&'a SessionFile>, running: &'a Running) -> Option<&'a str> {
    match running.arguments.as_slice() {
        [verb, job, ..] if verb == "attach" => Some(job),
        _ => own.map(SessionFile::parked_job).filter(|job| !job.is_empty()),
    }
}

impl Daemon for Claude {
    fn session_variable(&self) -> &'static str {
        "CLAUDE_CODE_SESSION_ID"
    }

    fn link<'t>(&self, session: &DaemonSession, tabs: &'t [Candidate<'t>]) -> Option<&'t Candidate<'t>> {
        let file_of = |running: &Running| SessionFile::of(session.folder, running.process.id);
        let worker = file_of(session.host)?;
        sole(tabs.iter().filter(|tab| shown_job(file_of(tab.owner).as_ref(), tab.owner) == Some(worker.job())))
    }

    fn is_listed(&self, session: &DaemonSession) -> bool {
        SessionFile::of(session.folder, session.host.process.id).is_some_and(|file| !file.is_spare())
    }
}
