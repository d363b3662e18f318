//! The variables that an agent is launched with.

use std::collections::BTreeMap;

use dotbar_engine::agents::{Agent, Startup};
use dotbar_engine::config::{AgentLaunch, Variable};
use dotbar_engine::process::Environment;
use dotbar_engine::{Engine, Result, refusal, text};

use super::Request;
use crate::net::{self, EffectiveVariables, FoundVariable};

/// What to set, or with `None` to unset.
type Changes = BTreeMap<String, Option<String>>;

/// Returns this process's variables as they would be after the changes.
fn own_after(changes: &Changes) -> BTreeMap<String, String> {
    let kept = Environment::own().pairs().filter(|(name, _)| !changes.contains_key(name)).collect::<Vec<_>>();
    kept.into_iter().chain(changes.iter().filter_map(|(name, value)| Some((name.clone(), value.clone()?)))).collect()
}

/// The other spelling of a proxy variable, which a program may prefer.
fn other_case(name: &str) -> Option<String> {
    let (upper, lower) = (name.to_ascii_uppercase(), name.to_ascii_lowercase());
    let is_for_proxy = ["https_proxy", "http_proxy", "all_proxy", "no_proxy"].contains(&lower.as_str());
    is_for_proxy.then(|| if name == upper { lower } else { upper })
}

/// The variables of the config, and then those of the route.
pub(super) fn changes(engine: &Engine, settings: &AgentLaunch, route: Option<&str>) -> Result<Changes> {
    let configured = settings.environment.iter().map(Variable::name_and_value);
    let mut changes: Changes =
        configured.map(|(name, value)| (name.to_owned(), Some(engine.paths.expand_word(value)))).collect();
    let inherited = own_after(&changes);
    // An inherited other spelling gets our value too. It is not unset, since some programs read only one spelling.
    for (name, value) in changes.clone() {
        if let Some(other) = other_case(&name).filter(|other| inherited.contains_key(other)) {
            changes.entry(other).or_insert(value);
        }
    }
    if let Some(route) = route {
        let of_route = net::variables(engine, route, &inherited)?;
        changes.extend(of_route.into_iter().map(|(name, value)| (name.to_owned(), value)));
    }
    Ok(changes)
}

/// Refuses if the agent would drop one of our variables, or our route, for one that its own files give. `switch`
/// is a variable that must stay on.
pub(super) fn check(
    engine: &Engine,
    agent: &'static dyn Agent,
    request: &Request,
    settings: &AgentLaunch,
    route: Option<&str>,
    switch: Option<&str>,
) -> Result<()> {
    let (home, given) = (&engine.paths.home, own_after(&changes(engine, settings, route)?));
    let usual = || agent.folder(home, &|name| given.get(name).filter(|value| !value.is_empty()).cloned());
    let folder = &request.agent_folder.clone().unwrap_or_else(usual);
    let arguments = &settings.flags.iter().map(|flag| engine.paths.expand_word(flag)).collect::<Vec<_>>();
    let effective =
        EffectiveVariables::of(agent, &Startup { home, folder, cwd: &request.folder, arguments }, given.clone());

    let names = || settings.environment.iter().map(|variable| variable.name_and_value().0);
    let differs = |found: &FoundVariable, name: &str| given.get(name).is_some_and(|ours| ours != found.value);
    // A file replaces a variable of the config.
    let replaced = names().filter_map(|name| effective.get(name)).find(|found| differs(found, found.name));
    // A file sets the other spelling of the config's proxy variable, and the agent prefers that one.
    let outranked = effective.proxy().filter(|found| {
        let is_ours = |other: String| names().any(|name| name == other) && differs(found, &other);
        route.is_none() && found.file.is_some() && other_case(found.name).is_some_and(is_ours)
    });
    // A file turns off the variable that keeps the session in its tab.
    let is_on = |value: &str| ["1", "true", "yes", "on"].contains(&value.trim().to_ascii_lowercase().as_str());
    let switched_off = switch.and_then(|name| effective.get(name));
    let switched_off =
        switched_off.filter(|found| found.file.is_some_and(|file| file.overrides) && !is_on(found.value));
    // A file names another proxy than the route's.
    let called = |url: &str| net::name_of(url, &engine.config.network.proxies);
    let wanted = given.get("HTTPS_PROXY").map(|url| called(url));
    let other_proxy = || match effective.proxy() {
        Some(found) => Some(found).filter(|found| Some(called(found.value)) != wanted),
        // A file has emptied each of ours.
        None => wanted.as_ref().and(effective.get("HTTPS_PROXY")).filter(|found| found.file.is_some()),
    };
    // A file may add exceptions, but not drop one of ours or take the agent's own requests past the proxy.
    let other_exceptions = || {
        net::EXCEPTIONS.into_iter().filter_map(|name| effective.get(name)).find(|found| {
            let ours = given.get(found.name).map_or("", String::as_str);
            let has = |list, host| net::hosts(list).any(|listed| listed == host);
            net::hosts(ours).any(|host| !has(found.value, host))
                || net::hosts(found.value).any(|host| !has(ours, host) && net::excepts_an_api(host))
        })
    };
    let other_route = route.and_then(|_| other_proxy().or_else(|| wanted.as_ref().and_then(|_| other_exceptions())));
    let Some(FoundVariable { name, file, .. }) = replaced.or(outranked).or(switched_off).or(other_route) else {
        return Ok(());
    };
    let place = file.map_or("your shell".to_owned(), |file| text::printable(&engine.paths.abbreviate(&file.path)));
    Err(refusal!(
        "{} would take {} from {place}, and not from this launch", agent.display_name(), text::printable(name);
        "remove it from one of the two"
    ))
}
