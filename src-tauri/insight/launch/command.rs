//! The command that starts an agent, with the user's launch settings.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use dotbar_engine::agents::history::History;
use dotbar_engine::agents::{Agent, Runner, SettingsFile, Spec, shell};
use dotbar_engine::config::AgentLaunch;
use dotbar_engine::sessions::Session;
use dotbar_engine::{Engine, Result, agents, child, files, install, process, refusal, text};

use super::{Request, variables};
use crate::{history, net};

/// What a launch starts: one of our agents, or a program that only TermDeck's snapshots name.
pub(crate) struct Program {
    pub name: &'static str,
    pub resume_word: &'static str,
    pub agent: Option<&'static dyn Agent>,
}

/// TermDeck can resume these, each by its word. Dotbar knows nothing else of them.
const TERMDECK_PROGRAMS: [(&str, &str); 3] = [("qwen", "-r"), ("kilo", "resume"), ("cursor-agent", "--resume")];

pub(super) const BEST: &str = "best";

impl Program {
    pub fn named(given: &str) -> Result<Self> {
        let ours = agents::ALL.iter().find(|agent| agent.name() == given || agent.spec().aliases.contains(&given));
        if let Some(&agent) = ours {
            let Spec { name, resume_word, short_resume_word, .. } = agent.spec();
            return Ok(Self { name, resume_word: short_resume_word.unwrap_or(resume_word), agent: Some(agent) });
        }
        let other = TERMDECK_PROGRAMS.into_iter().find(|(name, _)| *name == given);
        other.map(|(name, resume_word)| Self { name, resume_word, agent: None }).ok_or_else(|| {
            let names: Vec<_> = agents::ALL.iter().map(|agent| agent.name()).collect();
            refusal!("'{}' is no agent", text::detail(given); "the agents are {}", names.join(", "))
        })
    }

    fn settings(&self, engine: &Engine) -> Result<AgentLaunch> {
        Ok(engine.sound_config()?.agents.of(self.name).cloned().unwrap_or_default())
    }

    /// For a user with two accounts, this gives the arguments of `env` that lead the agent to the one in this folder.
    fn account(&self, engine: &Engine, folder: &Path) -> Vec<String> {
        let Some(agent) = self.agent else { return Vec::new() };
        let (spec, home) = (agent.spec(), &engine.paths.home);
        let usual = agent.folder(home, &|_| None);
        // A profile's name is a part of its folder's path. Any other value is that path, or the one above.
        let setting = |variable: &str, folder: &Path| {
            let leads_there =
                |value: &&str| agent.folder(home, &|name| (name == variable).then(|| (*value).to_owned())) == folder;
            let values = folder.ancestors().take(2).map(Path::as_os_str).chain(folder.iter());
            Some(format!("{variable}={}", values.filter_map(OsStr::to_str).find(leads_there)?))
                .filter(|_| folder != usual)
        };
        let profile_variable = spec.history.and_then(History::profile_variable);
        let profile = |folder: &Path| setting(profile_variable?, folder);
        if let Some(profile) = profile(folder) {
            return vec![profile];
        }
        let Some(variable) = spec.folder_variable else { return Vec::new() };
        let mut known = install::known_folders(engine, agent);
        known.extend(install::configured_folder(engine, agent));
        let (profiles, others): (Vec<_>, Vec<_>) = known.iter().partition(|other| profile(other).is_some());
        // An agent may look for its login elsewhere once the variable is set, even to the usual folder.
        let unset = (folder == usual && others.iter().any(|other| **other != usual)).then(|| format!("-u{variable}"));
        let no_profile = profile_variable.filter(|_| !profiles.is_empty()).map(|name| format!("{name}="));
        [unset, setting(variable, folder), no_profile].into_iter().flatten().collect()
    }

    /// The arguments of `env` that lead the agent to the request's account and session.
    fn directions(&self, engine: &Engine, request: &Request) -> Vec<String> {
        let Some((agent, folder)) = self.agent.zip(request.agent_folder.as_ref()) else { return Vec::new() };
        let to_session =
            request.session_id.as_ref().and_then(|id| history::variable_to_find(engine, agent, folder, id));
        self.account(engine, folder).into_iter().chain(to_session).collect()
    }
}

/// Warns if the agent is not on PATH. The pane's login shell may still find it, and the app's PATH says nothing at all.
pub fn path_warning(engine: &Engine, request: &Request) -> Option<String> {
    let program = Program::named(&request.agent).ok()?;
    let is_plain = program.settings(engine).ok()?.prefix.is_empty() && std::env::var_os("TERM").is_some();
    (is_plain && child::find(program.name).is_err())
        .then(|| format!("{} is not on PATH, so it may not start", program.name))
}

/// The agents that the user has, or all if none is found.
pub fn usual_agents(engine: &Engine) -> Vec<&'static str> {
    let found = install::found(engine, &[]);
    if found.is_empty() { agents::ALL } else { &found }.iter().map(|agent| agent.name()).collect()
}

/// The name of the route to take. `None` leaves the proxy variables as the user's shell has them.
pub(super) fn route(engine: &Engine, request: &Request) -> Result<Option<String>> {
    let usual = Program::named(&request.agent)?.settings(engine)?.proxy;
    let route = Some(request.proxy.clone().unwrap_or_else(|| usual.to_string())).filter(|name| !name.is_empty());
    if let Some(name) = route.as_deref().filter(|name| *name != BEST) {
        net::proxy_named(engine, name)?;
    }
    Ok(route)
}

/// The command line: `[env VARIABLES] PREFIX… PROGRAM [RESUME ID] FLAGS…`.
pub(super) fn words(engine: &Engine, request: &Request) -> Result<Vec<String>> {
    let route = route(engine, request)?;
    let program = Program::named(&request.agent)?;
    let (settings, spec) = (program.settings(engine)?, program.agent.map(Agent::spec));
    let mut words = settings.prefix.to_vec();
    words.push(program.name.to_owned());
    if let Some(id) = &request.session_id {
        if !agents::is_session_id(id) {
            return Err(refusal!("'{}' is not a session id", text::detail(id)));
        }
        words.extend([program.resume_word.to_owned(), id.clone()]);
    } else if let Some(Spec { new_session_settings: Some(SettingsFile { flag, name, text }), .. }) = spec {
        let path = engine.store.folder.join("launches").join(name);
        files::replace_quickly(&path, text.as_bytes())?;
        words.extend([flag.to_string(), path.display().to_string()]);
    }
    let mut for_env = program.directions(engine, request);
    let has_own_settings = route.is_some() || !settings.environment.is_empty() || !settings.prefix.is_empty();
    if has_own_settings && let Some(agent) = program.agent {
        // A shared daemon would run the session without those settings, so a flag or a variable keeps it in its tab.
        let mut switch = None;
        let is_configured = |name| settings.environment.iter().any(|variable| variable.name_and_value().0 == name);
        match agent.runner(&settings.flags) {
            Runner::Daemon { unless_flag } => words.push(unless_flag.to_owned()),
            Runner::TabOrDaemon { unless_variable: name } if !is_configured(name) => switch = Some(name),
            _ => {}
        }
        for_env.extend(switch.map(|name| format!("{name}=1")));
        // The best route is not known yet, and may be any.
        let routes = match route.as_deref() {
            Some(BEST) => net::route_names(engine).map(Some).collect(),
            route => vec![route],
        };
        routes.into_iter().try_for_each(|route| variables::check(engine, agent, request, &settings, route, switch))?;
    }
    // Only the setting that is made for it skips permissions, so the flag is dropped from the others.
    let skip_flag = spec.and_then(|spec| spec.skip_permissions_flag);
    words.extend(settings.flags.iter().filter(|flag| Some(flag.as_str()) != skip_flag).cloned());
    words.extend(skip_flag.filter(|_| settings.skip_permissions).map(str::to_owned));
    if !for_env.is_empty() || words[0].contains('=') {
        words.splice(..0, for_env);
        // The launch settings may give a PATH without `env`.
        words.insert(0, "/usr/bin/env".to_owned());
    }
    Ok(words.iter().map(|word| engine.paths.expand_word(word)).collect())
}

/// Returns the arguments with which `status` runs the agent. It sets the variables, so they are on no command line.
pub(super) fn through_status(engine: &Engine, request: &Request) -> Result<Vec<String>> {
    let mut call = ["launch", "--as", Program::named(&request.agent)?.name].map(str::to_owned).to_vec();
    call.extend(request.proxy.iter().map(|name| format!("--proxy={name}")));
    Ok([call, vec!["--".to_owned()], words(engine, request)?].concat())
}

/// Returns `words` as a command with the agent's variables from the config, and those of its proxy.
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

/// The launch as a line for a POSIX shell. It holds no secret.
pub fn shell_line(engine: &Engine, request: &Request) -> Result<String> {
    let has_no_variables = Program::named(&request.agent)?.settings(engine)?.environment.is_empty();
    let words = if has_no_variables && route(engine, request)?.is_none() {
        words(engine, request)?
    } else {
        [vec![process::status_program()?.display().to_string()], through_status(engine, request)?].concat()
    };
    let folder = request.folder.to_str().filter(|folder| shell::is_safe_to_paste(folder));
    let folder = folder.ok_or_else(|| refusal!("the folder's name cannot be pasted safely"; "use --here"))?;
    shell::line(Some(folder), words.iter().map(String::as_str))
}

/// The line that resumes a running session. It has the launch settings and the account only where there are any.
pub fn resume_line(engine: &Engine, session: &Session) -> Result<String> {
    let (owner, facts, plain) = (&session.owner, &session.facts, session.resume_command()?);
    let request = Request {
        agent: owner.agent.name().to_owned(),
        session_id: Some(facts.session_id().to_owned()),
        folder: facts.first_folder().into(),
        agent_folder: Some(owner.folder(&engine.paths.home)),
        ..Request::default()
    };
    let program = Program::named(&request.agent)?;
    if !program.directions(engine, &request).is_empty() || program.settings(engine)? != AgentLaunch::default() {
        shell_line(engine, &request)
    } else {
        Ok(plain)
    }
}
