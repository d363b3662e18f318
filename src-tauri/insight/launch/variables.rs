//! The variables that an agent is launched with.

use std::collections::BTreeMap;

use dotbar_engine::agents::{Agent, Startup};
use dotbar_engine::config::{AgentLaunch, Variable};
use dotbar_engine::process::Environment;
use dotbar_engine::{Engine, Result, refusal, text};

use super::Request;
use super::command::{BEST, with_home};
use crate::net::{self, DIRECT, Effective, Found};

/// What to set, or with `None` to unset.
type Changes = BTreeMap<String, Option<String>>;

fn own_after(changes: &Changes) -> BTreeMap<String, String> {
    let kept = Environment::own().pairs().filter(|(name, _)| !changes.contains_key(name)).collect::<Vec<_>>();
    kept.into_iter().chain(changes.iter().filter_map(|(name, value)| Some((name.clone(), value.clone()?)))).collect()
}

/// Those of the config, and then those of the route.
pub(super) fn changes(engine: &Engine, settings: &AgentLaunch, route: Option<&str>) -> Result<Changes> {
    let configured = settings.environment.iter().map(Variable::name_and_value);
    let mut changes = configured.map(|(name, value)| (name.to_owned(), Some(with_home(engine, value)))).collect();
    if let Some(route) = route {
        let of_route = net::variables(engine, route, &own_after(&changes))?;
        changes.extend(of_route.into_iter().map(|(name, value)| (name.to_owned(), value)));
    }
    Ok(changes)
}

/// Refuses if the agent would drop one of our variables, or our route, for one that its own files give.
pub(super) fn check(
    engine: &Engine,
    agent: &'static dyn Agent,
    request: &Request,
    settings: &AgentLaunch,
    route: Option<&str>,
) -> Result<()> {
    if route.is_none() && settings.environment.is_empty() {
        return Ok(());
    }
    // The best route is not known yet, and may be the direct one.
    let route = route.map(|name| if name == BEST { DIRECT } else { name });
    let (home, given) = (&engine.paths.home, own_after(&changes(engine, settings, route)?));
    let usual = || agent.folder(home, &|name| given.get(name).filter(|value| !value.is_empty()).cloned());
    let folder = &request.agent_folder.clone().unwrap_or_else(usual);
    let arguments = &settings.flags.iter().map(|flag| with_home(engine, flag)).collect::<Vec<_>>();
    let effective = Effective::of(agent, &Startup { home, folder, cwd: &request.folder, arguments }, given.clone());

    let configured = settings.environment.iter().filter_map(|variable| effective.get(variable.name_and_value().0));
    let mut replaced = configured.filter(|found| given.get(found.name).is_some_and(|ours| ours != found.value));
    let called = |url: &str| net::name_of(url, &engine.config.network.proxies);
    let wanted = given.get("HTTPS_PROXY").map(|url| called(url));
    let other_proxy = || match effective.proxy() {
        Some(found) => Some(found).filter(|found| Some(called(found.value)) != wanted),
        // A file has emptied each of ours.
        None => wanted.as_ref().and(effective.get("HTTPS_PROXY")).filter(|found| found.file.is_some()),
    };
    let Some(Found { name, file, .. }) = replaced.next().or_else(|| route.and_then(|_| other_proxy())) else {
        return Ok(());
    };
    let place = file.map_or("your shell".to_owned(), |file| text::printable(&engine.paths.abbreviate(&file.path)));
    Err(refusal!(
        "{} would take {} from {place}, and not from this launch; remove it from one of the two",
        agent.display_name(),
        text::printable(name)
    ))
}
