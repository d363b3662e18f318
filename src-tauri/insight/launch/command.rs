//! The command that starts an agent, with the user's launch settings.

use std::path::{Path, PathBuf};
use std::process::Command;

use dotbar_engine::config::AgentLaunch;
use dotbar_engine::{Engine, Result, agents, files, install, refusal, text};

use super::Request;
use crate::{history, running};

pub(super) struct Program {
    pub name: &'static str,
    resume_word: &'static str,
    /// The variable that moves the folder in which it keeps its sessions.
    folder_variable: Option<&'static str>,
}

/// Those that can be started anew.
pub const AGENTS: [&str; 6] = ["claude", "codex", "gemini", "opencode", "pi", "omp"];

/// The last three are only ever resumed, from another program's snapshot.
const PROGRAMS: [Program; 9] = [
    Program { name: "claude", resume_word: "--resume", folder_variable: Some("CLAUDE_CONFIG_DIR") },
    Program { name: "codex", resume_word: "resume", folder_variable: Some("CODEX_HOME") },
    Program { name: "gemini", resume_word: "--resume", folder_variable: None },
    Program { name: "opencode", resume_word: "-s", folder_variable: None },
    Program { name: "pi", resume_word: "--session", folder_variable: Some("PI_CODING_AGENT_DIR") },
    Program { name: "omp", resume_word: "-r", folder_variable: Some("PI_CODING_AGENT_DIR") },
    Program { name: "qwen", resume_word: "-r", folder_variable: None },
    Program { name: "kilo", resume_word: "resume", folder_variable: None },
    Program { name: "cursor-agent", resume_word: "--resume", folder_variable: None },
];

const SKIP_PERMISSIONS: &str = "--dangerously-skip-permissions";

impl Program {
    pub fn named(name: &str) -> Result<&'static Self> {
        let known = PROGRAMS.iter().find(|program| program.name == if name == "claude-ext" { "claude" } else { name });
        known.ok_or_else(|| refusal!("'{}' is no agent; the agents are {}", text::detail(name), AGENTS.join(", ")))
    }

    /// A mistake may have cost a prefix that was the agent's sandbox, so nothing starts without it.
    fn settings(&self, engine: &Engine) -> Result<AgentLaunch> {
        // A line that is not TOML has no table before its key, and an unreadable file has no key.
        let is_ours = |key: &str| {
            ["", "agents", "prefix", "flags", "environment"].contains(&key)
                || key.strip_prefix("agents.").is_some_and(|rest| rest.split('.').next() == Some(self.name))
        };
        match engine.mistakes.iter().find(|mistake| is_ours(&mistake.key)) {
            Some(mistake) => Err(refusal!("{}, {mistake}", engine.paths.config_file().display())),
            None => Ok(engine.config.agents.of(self.name).cloned().unwrap_or_default()),
        }
    }

    /// For a session of a second account: the variable that leads the agent to it.
    fn account(&self, engine: &Engine, id: &str) -> Option<String> {
        let (agent, variable) = (agents::named(self.name)?, self.folder_variable?);
        let mut others = install::known_folders(engine, agent);
        others.remove(&agent.folder(&engine.paths.home, &|_| None));
        let path = (!others.is_empty()).then(|| history::find(engine, id).ok())??.path;
        Some(format!("{variable}={}", others.iter().find(|folder| path.starts_with(folder))?.to_str()?))
    }
}

/// Those of [`AGENTS`] that the user has, or all if none is found.
pub fn usual_agents(engine: &Engine) -> Vec<&'static str> {
    let found: Vec<_> = install::found(engine, &[]).into_iter().map(|agent| agent.name()).collect();
    if found.is_empty() { AGENTS.into() } else { found }
}

/// With its auto-resume on, omp would open the last session instead of a new one.
fn omp_overlay(engine: &Engine) -> Result<String> {
    let path = engine.store.folder.join("launches/omp-new.yml");
    files::replace_quickly(&path, b"autoResume: false\n")?;
    Ok(path.to_string_lossy().into_owned())
}

pub(super) fn words(engine: &Engine, request: &Request) -> Result<Vec<String>> {
    let program = Program::named(&request.agent)?;
    let settings = program.settings(engine)?;
    let mut words = settings.prefix.to_vec();
    words.push(program.name.to_owned());
    match &request.session_id {
        Some(id) if !running::is_session_id(id) => return Err(refusal!("'{}' is not a session id", text::detail(id))),
        Some(id) => {
            words.extend([program.resume_word.to_owned(), id.clone()]);
            words.splice(..0, program.account(engine, id));
        }
        None if program.name == "omp" => words.extend(["--config".to_owned(), omp_overlay(engine)?]),
        None => {}
    }
    let is_claude = program.name == "claude";
    words.extend(settings.flags.iter().filter(|flag| !is_claude || *flag != SKIP_PERMISSIONS).cloned());
    words.extend((is_claude && settings.skip_permissions).then(|| SKIP_PERMISSIONS.to_owned()));
    if words[0].contains('=') {
        words.insert(0, "env".to_owned());
    }
    let home = |word: String| match word.starts_with("~/") {
        true => engine.paths.expand(&word, Path::new("")).to_string_lossy().into_owned(),
        false => word,
    };
    Ok(words.into_iter().map(home).collect())
}

/// The arguments of `status` that run the agent with its variables, which so stay off every command line.
pub(super) fn through_status(engine: &Engine, request: &Request) -> Result<Vec<String>> {
    let call = ["launch", "--as", Program::named(&request.agent)?.name, "--"];
    Ok(call.into_iter().map(str::to_owned).chain(words(engine, request)?).collect())
}

/// `words` with the agent's variables from the config.
pub fn with_settings(engine: &Engine, agent: &str, words: &[String]) -> Result<Command> {
    let (program, arguments) = words.split_first().ok_or_else(|| refusal!("there is no command to run"))?;
    let mut command = Command::new(program);
    let settings = Program::named(agent)?.settings(engine)?;
    command.args(arguments).envs(settings.environment.iter().map(|variable| variable.name_and_value()));
    Ok(command)
}

/// For a POSIX shell, with every word quoted and no secret.
pub fn shell_line(engine: &Engine, request: &Request) -> Result<String> {
    let words = match Program::named(&request.agent)?.settings(engine)?.environment.is_empty() {
        true => words(engine, request)?,
        false => [vec![own_program()?.to_string_lossy().into_owned()], through_status(engine, request)?].concat(),
    };
    let folder = request.folder.to_str().filter(|folder| !folder.contains(text::is_unsafe));
    let folder = folder.ok_or_else(|| refusal!("the folder's name cannot be pasted safely; use --here"))?;
    let quoted =
        |words: Vec<&str>| shlex::try_join(words).map_err(|error| refusal!("cannot quote the command: {error}"));
    Ok(format!("{} && {}", quoted(vec!["cd", folder])?, quoted(words.iter().map(String::as_str).collect())?))
}

/// The `status` that is running, or the one beside the app.
pub(super) fn own_program() -> Result<PathBuf> {
    let running = std::env::current_exe().map_err(|cause| refusal!("cannot find the running program: {cause}"))?;
    Ok(Some(running.with_file_name("status")).filter(|beside| beside.is_file()).unwrap_or(running))
}
