//! The command that starts an agent, with the user's launch settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use dotbar_engine::agents::{Agent, Runner};
use dotbar_engine::config::{AgentLaunch, Variable};
use dotbar_engine::tabs::Session;
use dotbar_engine::{Engine, Result, agents, child, files, install, refusal, text};

use super::{Request, variables};
use crate::net::{self, DIRECT};
use crate::running;

pub(crate) struct Program {
    pub name: &'static str,
    pub resume_word: &'static str,
}

/// Those that can be started anew.
pub const AGENTS: [&str; 6] = ["claude", "codex", "gemini", "opencode", "pi", "omp"];

/// The last three are only ever resumed, from another program's snapshot.
const PROGRAMS: [Program; 9] = [
    Program { name: "claude", resume_word: "--resume" },
    Program { name: "codex", resume_word: "resume" },
    Program { name: "gemini", resume_word: "--resume" },
    Program { name: "opencode", resume_word: "-s" },
    Program { name: "pi", resume_word: "--session" },
    Program { name: "omp", resume_word: "-r" },
    Program { name: "qwen", resume_word: "-r" },
    Program { name: "kilo", resume_word: "resume" },
    Program { name: "cursor-agent", resume_word: "--resume" },
];

pub(super) const BEST: &str = "best";
const SKIP_PERMISSIONS: &str = "--dangerously-skip-permissions";

impl Program {
    pub fn named(name: &str) -> Result<&'static Self> {
        let known = PROGRAMS.iter().find(|program| program.name == if name == "claude-ext" { "claude" } else { name });
        known.ok_or_else(|| refusal!("'{}' is no agent", text::detail(name); "the agents are {}", AGENTS.join(", ")))
    }

    fn settings(&self, engine: &Engine) -> Result<AgentLaunch> {
        Ok(engine.sound_config()?.agents.of(self.name).cloned().unwrap_or_default())
    }

    /// With two accounts: the argument of `env` that leads the agent to the one in this folder.
    fn account(&self, engine: &Engine, folder: &Path) -> Option<String> {
        let (agent, home) = (agents::named(self.name)?, &engine.paths.home);
        let variable = agent.folder_variable()?;
        let is_usual = |other: &Path| other == agent.folder(home, &|_| None);
        if is_usual(folder) {
            // Claude looks for its login elsewhere once the variable is set, even to the usual folder.
            let mut known = configured_folder(engine, agent).into_iter().chain(install::known_folders(engine, agent));
            return known.any(|other| !is_usual(&other)).then(|| format!("-u{variable}"));
        }
        let leads_there =
            |value: &&str| agent.folder(home, &|name| (name == variable).then(|| (*value).to_owned())) == folder;
        let value = folder.ancestors().take(2).filter_map(Path::to_str).find(leads_there)?;
        Some(format!("{variable}={value}"))
    }
}

/// The settings folder that the agent's launch settings give it.
pub fn configured_folder(engine: &Engine, agent: &dyn Agent) -> Option<PathBuf> {
    let variables = &engine.config.agents.of(agent.name())?.environment;
    let value = |name: &str| variables.iter().map(Variable::name_and_value).rfind(|(its, _)| *its == name);
    let folder = agent.folder(&engine.paths.home, &|name| Some(with_home(engine, value(name)?.1)));
    (folder != agent.folder(&engine.paths.home, &|_| None)).then_some(folder)
}

/// Only a warning, since the pane's login shell may find what we cannot. The app's PATH says nothing at all.
pub fn doubt(engine: &Engine, request: &Request) -> Option<String> {
    let program = Program::named(&request.agent).ok()?;
    let is_plain = program.settings(engine).ok()?.prefix.is_empty() && std::env::var_os("TERM").is_some();
    (is_plain && child::find(program.name).is_err())
        .then(|| format!("{} is not on PATH, so it may not start", program.name))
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

/// `None` leaves the proxy variables as the user's shell has them.
pub(super) fn route(engine: &Engine, request: &Request) -> Result<Option<String>> {
    let usual = Program::named(&request.agent)?.settings(engine)?.proxy;
    let route = Some(request.proxy.clone().unwrap_or_else(|| usual.to_string())).filter(|name| !name.is_empty());
    route
        .iter()
        .filter(|name| *name != BEST)
        .try_for_each(|name| net::variables(engine, name, &BTreeMap::new()).map(drop))?;
    Ok(route)
}

pub(super) fn words(engine: &Engine, request: &Request) -> Result<Vec<String>> {
    let route = route(engine, request)?;
    let program = Program::named(&request.agent)?;
    let settings = program.settings(engine)?;
    let mut words = settings.prefix.to_vec();
    words.push(program.name.to_owned());
    match &request.session_id {
        Some(id) if !running::is_session_id(id) => return Err(refusal!("'{}' is not a session id", text::detail(id))),
        Some(id) => words.extend([program.resume_word.to_owned(), id.clone()]),
        None if program.name == "omp" => words.extend(["--config".to_owned(), omp_overlay(engine)?]),
        None => {}
    }
    let account = request.agent_folder.as_ref().and_then(|folder| program.account(engine, folder));
    let mut for_env = Vec::from_iter(account);
    let has_own_settings = route.is_some() || !settings.environment.is_empty() || !settings.prefix.is_empty();
    if has_own_settings && let Some(agent) = agents::named(program.name) {
        let mut switch = None;
        // A shared daemon would run the session without them.
        let is_configured = |name| settings.environment.iter().any(|variable| variable.name_and_value().0 == name);
        match agent.runner(&settings.flags) {
            Runner::Daemon { unless_flag } => words.push(unless_flag.to_owned()),
            Runner::TabOrDaemon { unless_variable: name } if !is_configured(name) => switch = Some(name),
            _ => {}
        }
        for_env.extend(switch.map(|name| format!("{name}=1")));
        // The best route is not known yet, and may be any.
        let routes = match route.as_deref() {
            Some(BEST) => {
                engine.config.network.proxies.iter().map(|proxy| &*proxy.name).chain([DIRECT]).map(Some).collect()
            }
            route => vec![route],
        };
        routes.into_iter().try_for_each(|route| variables::check(engine, agent, request, &settings, route, switch))?;
    }
    let is_claude = program.name == "claude";
    words.extend(settings.flags.iter().filter(|flag| !is_claude || *flag != SKIP_PERMISSIONS).cloned());
    words.extend((is_claude && settings.skip_permissions).then(|| SKIP_PERMISSIONS.to_owned()));
    if !for_env.is_empty() || words[0].contains('=') {
        words.splice(..0, for_env);
        // The launch settings may give a PATH without it.
        words.insert(0, "/usr/bin/env".to_owned());
    }
    Ok(words.iter().map(|word| with_home(engine, word)).collect())
}

pub(super) fn with_home(engine: &Engine, word: &str) -> String {
    word.strip_prefix("~/").map_or_else(|| word.to_owned(), |rest| engine.paths.home.join(rest).display().to_string())
}

/// The arguments of `status` that run the agent with its variables, which so stay off every command line.
pub(super) fn through_status(engine: &Engine, request: &Request) -> Result<Vec<String>> {
    let mut call = ["launch", "--as", Program::named(&request.agent)?.name].map(str::to_owned).to_vec();
    call.extend(request.proxy.iter().map(|name| format!("--proxy={name}")));
    Ok([call, vec!["--".to_owned()], words(engine, request)?].concat())
}

/// `words` with the agent's variables from the config, and those of its proxy.
pub fn with_settings(engine: &Engine, request: &Request, words: &[String]) -> Result<Command> {
    let (program, arguments) = words.split_first().ok_or_else(|| refusal!("there is no command to run"))?;
    let mut command = Command::new(program);
    let settings = Program::named(&request.agent)?.settings(engine)?;
    let route = route(engine, request)?;
    let route = if route.as_deref() == Some(BEST) { Some(net::best(engine, &request.agent)?) } else { route };
    command.args(arguments);
    for (name, value) in variables::changes(engine, &settings, route.as_deref())? {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    Ok(command)
}

/// For a POSIX shell, with every word quoted and no secret.
pub fn shell_line(engine: &Engine, request: &Request) -> Result<String> {
    let has_no_variables = Program::named(&request.agent)?.settings(engine)?.environment.is_empty();
    let words = match has_no_variables && route(engine, request)?.is_none() {
        true => words(engine, request)?,
        false => [vec![own_program()?.to_string_lossy().into_owned()], through_status(engine, request)?].concat(),
    };
    let folder = request.folder.to_str().filter(|folder| !folder.contains(text::is_unsafe));
    let folder = folder.ok_or_else(|| refusal!("the folder's name cannot be pasted safely"; "use --here"))?;
    let quoted =
        |words: Vec<&str>| shlex::try_join(words).map_err(|error| refusal!("cannot quote the command: {error}"));
    Ok(format!("{} && {}", quoted(vec!["cd", folder])?, quoted(words.iter().map(String::as_str).collect())?))
}

/// For a session that runs now.
pub fn resume_line(engine: &Engine, session: &Session) -> Result<String> {
    let (owner, facts, plain) = (&session.tab.owner, &session.facts, session.view().resume_command()?);
    let request = Request {
        agent: owner.agent.name().to_owned(),
        session_id: Some(facts.session_id().to_owned()),
        folder: facts.first_folder().into(),
        agent_folder: Some(owner.folder(&engine.paths.home)),
        ..Request::default()
    };
    let program = Program::named(&request.agent)?;
    let has_account = request.agent_folder.as_ref().is_some_and(|folder| program.account(engine, folder).is_some());
    if has_account || program.settings(engine)? != AgentLaunch::default() {
        shell_line(engine, &request)
    } else {
        Ok(plain)
    }
}

/// The `status` that is running, or the one beside the app.
pub(super) fn own_program() -> Result<PathBuf> {
    let running = install::program::running()?;
    Ok(Some(running.with_file_name("status")).filter(|beside| beside.is_file()).unwrap_or(running))
}
