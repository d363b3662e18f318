//! Which proxy each running agent uses.

use std::cell::LazyCell;
use std::path::Path;

use dotbar_engine::agents::{self, Role, Runner, Running, Startup, VariableFile};
use dotbar_engine::config::{Host, Proxy, ProxyUrl};
use dotbar_engine::sessions::{self, Session};
use dotbar_engine::status::Facts;
use dotbar_engine::{Engine, clock, process};
use serde::Serialize;

use super::{DIRECT, EffectiveVariables, variables};

const UNKNOWN: &str = "unknown";

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
pub struct AgentRoute {
    pub name: String,
    pub agent: String,
    pub tty: Option<String>,
    /// A proxy's name, `direct`, the address of one that is not in the config, or `unknown`.
    pub proxy: String,
}

pub fn in_use(engine: &Engine) -> Vec<AgentRoute> {
    let daemons = LazyCell::new(|| {
        let agents = process::all().into_iter().filter_map(|process| engine.owners().ours(process));
        agents.filter(|running| running.role == Role::Daemon).collect::<Vec<_>>()
    });
    let row = |session: &Session| {
        let route = match session.tty {
            Some(_) => route_of_tab(engine, session, || &daemons),
            None => route_of(engine, &session.owner, &session.facts),
        };
        AgentRoute {
            name: session.facts.name(),
            agent: session.owner.agent.name().to_owned(),
            tty: session.tty.as_ref().map(ToString::to_string),
            proxy: route.unwrap_or_else(|| UNKNOWN.to_owned()),
        }
    };
    sessions::awake(engine).iter().map(row).collect()
}

fn route_of_tab<'a>(engine: &Engine, session: &Session, daemons: impl Fn() -> &'a Vec<Running>) -> Option<String> {
    let Session { owner, facts, daemon, .. } = session;
    if let Some(daemon) = daemon {
        return route_of(engine, &engine.owners().recognise(daemon.alive()?)?, facts);
    }
    let own = route_of(engine, owner, facts)?;
    match owner.agent.runner(&owner.arguments) {
        Runner::Server => None,
        // Only a hook tells whether the daemon has the session, so until then the two routes must agree.
        Runner::Daemon { .. } if facts.hooks.heard_at.is_none() => {
            let account = |running: &Running| (running.agent.name(), running.folder(&engine.paths.home));
            let mut its_daemons = daemons().iter().filter(|daemon| account(daemon) == account(owner));
            its_daemons.all(|daemon| route_of(engine, daemon, facts).as_ref() == Some(&own)).then_some(own)
        }
        _ => Some(own),
    }
}

/// The route of `running`, which makes the session's requests. It is `None` if it cannot be known.
fn route_of(engine: &Engine, running: &Running, facts: &Facts) -> Option<String> {
    let (home, known) = (&engine.paths.home, running.agent.spec().proxy_variables);
    if known.is_empty() {
        return None;
    }
    let (folder, cwd) = (&running.folder(home), Path::new(facts.first_folder()));
    let startup = Startup { home, folder, cwd, arguments: &running.arguments };
    let effective = EffectiveVariables::of(running.agent, &startup, running.environment.pairs());
    if effective.files.iter().any(|file| file.is_unclear) {
        return None;
    }
    let Some(proxy) = effective.proxy() else { return Some(DIRECT.to_owned()) };
    let was_read = |file: &VariableFile| {
        let changed_ms = clock::modified_ms(&file.path).unwrap_or(0);
        // The kernel dates a start to the hundredth of a second, and an agent runs no hook where it is not trusted.
        (file.is_reread || changed_ms <= running.process.id.started_ms() + 10)
            && (!file.needs_trust || facts.hooks.heard_at.is_some())
    };
    let mut exceptions = variables::EXCEPTIONS.into_iter().filter_map(|name| effective.get(name));
    let is_certain = known.contains(&proxy.name)
        && proxy.file.is_none_or(was_read)
        && !exceptions.any(|list| excepts_an_api(list.value));
    is_certain.then(|| name_of(proxy.value, &engine.config.network.proxies))
}

/// Whether the list may take an agent past its proxy. Agents match exceptions differently, so any that could counts.
pub(crate) fn excepts_an_api(list: &str) -> bool {
    variables::hosts(list).any(|entry| {
        let ending = entry.trim_start_matches(['*', '.']).trim_end_matches(":443").to_ascii_lowercase();
        agents::ALL.iter().flat_map(|agent| agent.spec().api_hosts).any(|host| host.ends_with(&ending))
    })
}

/// What to call the proxy that a variable's value names. It never holds a password.
pub(crate) fn name_of(value: &str, known: &[Proxy]) -> String {
    let (scheme, rest) = value.trim().split_once("://").unwrap_or(("http", value.trim()));
    let Ok(used) = ProxyUrl::parse(&format!("{}://{rest}", scheme.to_lowercase())) else {
        // What cannot be parsed may hold a password anywhere, so only a bare host is shown.
        let place = rest.rsplit('@').next().unwrap_or_default().trim_end_matches('/');
        let is_host = !place.contains(':') && Host::try_from(place.to_owned()).is_ok();
        return if is_host { place } else { UNKNOWN }.to_owned();
    };
    let there =
        known.iter().filter(|proxy| proxy.url.host.eq_ignore_ascii_case(&used.host) && proxy.url.port == used.port);
    // One gateway can serve several accounts and protocols.
    let differences = |url: &ProxyUrl| (variables::login(url) != variables::login(&used), url.scheme != used.scheme);
    let closest = there.min_by_key(|proxy| differences(&proxy.url));
    closest.map_or_else(|| format!("{}:{}", used.host, used.port), |proxy| proxy.name.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proxy_is_named_by_its_place_and_account_and_never_by_its_password() {
        let known: Vec<Proxy> = serde_json::from_value(serde_json::json!([
            {"name": "de", "url": "http://de:p@ss@gate.test:80"}, {"name": "nl", "url": "http://nl:p@ss@gate.test:80"}
        ]))
        .unwrap();
        for (value, shown) in [
            ("http://nl:p%40ss@GATE.test:80/", "nl"),
            ("gate.test:80", "de"),
            ("socks5://me:secret@[::1]:1080", "[::1]:1080"),
            ("http://me:secret@other.test/", "other.test"),
            ("http://me:secret", "unknown"),
        ] {
            assert_eq!(name_of(value, &known), shown);
        }
    }
}
