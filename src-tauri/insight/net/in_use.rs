//! Which proxy each running agent was started with.

use dotbar_engine::Engine;
use dotbar_engine::config::{Host, Proxy, ProxyUrl};
use dotbar_engine::process::{Environment, Running};
use dotbar_engine::status::Facts;
use serde::Serialize;

use super::{DIRECT, variables};

const UNKNOWN: &str = "unknown";

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
pub struct AgentRoute {
    pub name: String,
    pub agent: String,
    pub tty: Option<String>,
    /// A proxy's name, `direct`, the address of one that is not in the config, or `unknown`.
    pub proxy: String,
}

pub fn in_use(engine: &Engine) -> Vec<AgentRoute> {
    let tabs = engine.survey().tabs();
    let sessions: Vec<_> = tabs.iter().map(|tab| engine.session(tab, "")).collect();
    let route = |owner: &Running, facts: &Facts, tty| AgentRoute {
        name: facts.name(),
        agent: owner.agent.name().to_owned(),
        tty,
        // The variables of `status wrap` are not those of the agent at its far end.
        proxy: match owner.agent.is_remote() {
            true => UNKNOWN.to_owned(),
            false => proxy_in(&owner.environment, &engine.config.network.proxies),
        },
    };
    let tabless = engine.tabless(sessions.iter()).into_iter().map(|guest| route(&guest.host, &guest.facts, None));
    let in_tabs = sessions.iter().map(|one| route(&one.tab.owner, &one.facts, Some(one.tab.tty.to_string())));
    in_tabs.chain(tabless).collect()
}

fn proxy_in(environment: &Environment, known: &[Proxy]) -> String {
    let mut values = ["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"].into_iter();
    let Some(value) = values.find_map(|name| environment.get(name)) else { return DIRECT.to_owned() };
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
            ("", "direct"),
        ] {
            assert_eq!(proxy_in(&Environment::of(&[("https_proxy", value)]), &known), shown);
        }
    }
}
