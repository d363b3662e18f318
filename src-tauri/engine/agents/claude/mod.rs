//! Claude Code.

mod events;
mod session_file;
mod variables;
mod wiring;

use std::path::{Path, PathBuf};

pub(super) use events::decode;
pub(super) use session_file::SessionFile;

use super::{
    Agent, Candidate, Daemon, DaemonSession, Obstacle, Payload, Reading, Role, Runner, Startup, VariableFile,
    Variables, has_any, obstacle_if, plain_role, sole,
};
use crate::agents::Running;
use crate::install::{Site, Wire};
use crate::status::{Event, Facts};

pub struct Claude;

const UTILITIES: &str =
    "auth config doctor install logs mcp migrate-installer plugin plugins setup-token stop update upgrade";

impl Agent for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn display_name(&self) -> &'static str {
        "Claude Code"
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
        plain_role(arguments, UTILITIES, &["-p", "--print", "--bg", "--json"])
    }

    fn folder(&self, home: &Path, variable: Variables) -> PathBuf {
        home.join(variable("CLAUDE_CONFIG_DIR").as_deref().unwrap_or(".claude"))
    }

    fn folder_variable(&self) -> Option<&'static str> {
        Some("CLAUDE_CONFIG_DIR")
    }

    fn proxy_variables(&self) -> &'static [&'static str] {
        &["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"]
    }

    fn variable_files(&self, startup: &Startup) -> Vec<VariableFile> {
        variables::files(startup)
    }

    /// The left arrow at an empty prompt is enough to move it.
    fn runner(&self, _arguments: &[String]) -> Runner {
        Runner::TabOrDaemon { unless_variable: "CLAUDE_CODE_DISABLE_AGENT_VIEW" }
    }

    fn decode(&self, payload: &Payload) -> Event {
        decode(payload)
    }

    /// A tab whose conversation has moved into a worker stays `idle` itself, so the worker's file counts.
    fn read(&self, folder: &Path, running: &Running, _facts: &Facts) -> Reading {
        let path = SessionFile::path(folder, running.process.id);
        let own = SessionFile::of(&path, running.process.id);
        let worker = shown_job(own.as_ref(), running)
            .and_then(|job| SessionFile::all(folder).find(|(_, file)| file.job() == job));
        let (path, file) = worker.map_or((path, own), |(path, file)| (path, Some(file)));
        Reading { file: Some(path), ..file.map(|file| file.reading()).unwrap_or_default() }
    }

    fn launch_folder(&self, folder: &Path) -> Option<PathBuf> {
        Some(folder.join(session_file::FOLDER))
    }

    fn daemon(&self) -> Option<&dyn Daemon> {
        Some(self)
    }

    fn wiring(&self, site: &Site) -> Vec<Wire> {
        wiring::wires(site)
    }

    fn obstacles(&self, folder: &Path) -> Vec<Obstacle> {
        obstacle_if(&folder.join("settings.json"), "/disableAllHooks", true, "remove that setting")
    }

    fn reloads_hooks(&self) -> bool {
        true
    }
}

/// The background job that this process shows: after the left arrow, or as `claude attach JOB`.
fn shown_job<'a>(own: Option<&'a SessionFile>, running: &'a Running) -> Option<&'a str> {
    match running.arguments.as_slice() {
        [verb, job, ..] if verb == "attach" => Some(job),
        _ => own.map(SessionFile::parked_job).filter(|job| !job.is_empty()),
    }
}

fn file_of(folder: &Path, running: &Running) -> Option<SessionFile> {
    SessionFile::of(&SessionFile::path(folder, running.process.id), running.process.id)
}

impl Daemon for Claude {
    fn session_variable(&self) -> &'static str {
        "CLAUDE_CODE_SESSION_ID"
    }

    fn link<'t>(&self, hosted: &DaemonSession, tabs: &'t [Candidate<'t>]) -> Option<&'t Candidate<'t>> {
        let worker = file_of(hosted.folder, hosted.host)?;
        sole(
            tabs.iter()
                .filter(|tab| shown_job(file_of(hosted.folder, tab.owner).as_ref(), tab.owner) == Some(worker.job())),
        )
    }

    fn is_listed(&self, hosted: &DaemonSession) -> bool {
        file_of(hosted.folder, hosted.host).is_some_and(|file| !file.is_spare())
    }
}
