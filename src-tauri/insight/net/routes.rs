//! Each proxy, and the direct route, against each API.

use std::cmp::Reverse;
use std::time::Duration;

use dotbar_engine::config::{Network, ProxyUrl};
use dotbar_engine::{Engine, Result, agents, refusal};
use serde::Serialize;

use super::curl::{Reply, Request};
use super::verdict::judge;
use super::{DIRECT, in_parallel};

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
pub struct Route {
    pub name: String,
    /// Its password is masked. It is empty for the direct route.
    pub url: String,
    pub probes: Vec<Probe>,
}

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
pub struct Probe {
    pub api: String,
    pub state: ProbeState,
    /// Only a probe that is ok has a time. It covers the whole request, with the connection and TLS.
    pub ms: Option<u32>,
    /// Why the probe is not ok.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ProbeState {
    Ok,
    Blocked,
    Auth,
    Error,
    Down,
}

/// A name and a URL.
type Api<'a> = (&'static str, &'a str);

fn apis(network: &Network) -> Vec<Api<'_>> {
    network.apis.iter().map(|(name, url)| (name, &**url)).filter(|(_, url)| !url.is_empty()).collect()
}

fn ask(proxy: Option<&ProxyUrl>, url: &str, timeout: Duration) -> Result<Reply> {
    let Some(proxy) = proxy else { return Request::direct(url, timeout).send() };
    // In a tunnel the proxy's own 401 or 403 cannot be taken for the API's.
    let reply = Request::through(proxy, url, timeout).tunnelled().send()?;
    // Many proxies tunnel only to port 443, and would still forward plain HTTP.
    let may_forward = url.starts_with("http://") && matches!(reply.proxy_status, 403 | 405 | 501);
    let forwarded = may_forward.then(|| Request::through(proxy, url, timeout).send()).transpose()?;
    Ok(forwarded.filter(|forwarded| judge(forwarded).0 != ProbeState::Error).unwrap_or(reply))
}

fn probe_all(network: &Network, apis: &[Api]) -> Vec<Route> {
    let proxies = network.proxies.iter().map(|proxy| (&*proxy.name, Some(&proxy.url)));
    let routes: Vec<_> = proxies.chain([(DIRECT, None)]).collect();
    in_parallel(&routes, |&(name, proxy)| Route {
        name: name.to_owned(),
        url: proxy.cloned().map(String::from).unwrap_or_default(),
        probes: in_parallel(apis, |&(api, url)| {
            let reply = ask(proxy, url, network.timeout_seconds.duration());
            let (state, detail) = reply.as_ref().map_or_else(|error| (ProbeState::Error, error.to_string()), judge);
            let ms = reply.ok().filter(|_| state == ProbeState::Ok).map(|reply| reply.ms);
            Probe { api: api.to_owned(), state, ms, detail }
        }),
    })
}

/// The proxies in the config's order, and then the direct route.
pub fn routes(engine: &Engine) -> Result<Vec<Route>> {
    let network = &engine.sound_config()?.network;
    Ok(probe_all(network, &apis(network)))
}

/// The quickest route to the agent's API. One that has no API of its own gets the route that reaches the most.
pub fn best(engine: &Engine, agent: &str) -> Result<String> {
    let network = &engine.sound_config()?.network;
    let mut apis = apis(network);
    if let Some(own @ [_, ..]) = agents::named(agent).map(|agent| agent.spec().apis) {
        let first_with_url = own.iter().find_map(|api| apis.iter().find(|(name, _)| *name == api.name));
        apis = Vec::from_iter(first_with_url.copied());
    }
    if apis.is_empty() {
        return Err(refusal!("cannot choose a route for {agent}: its URL in [network.apis] is empty"; "name a proxy"));
    }
    let routes = probe_all(network, &apis);
    choose(&routes, agent).map(|route| route.name.clone()).ok_or_else(|| {
        let why = |route: &Route| format!("{}: {}", route.name, route.probes[0].detail);
        let reasons: Vec<_> = routes.iter().map(why).collect();
        refusal!("no route works for {agent} ({})", reasons.join("; "); "see `status net`")
    })
}

fn choose<'a>(routes: &'a [Route], agent: &str) -> Option<&'a Route> {
    // Our probe gets through a SOCKS proxy that the agent may not, so such a proxy is its last resort.
    let is_unfit = |route: &Route| {
        let scheme = route.url.split(':').next().unwrap_or_default();
        scheme.starts_with("socks")
            && !agents::named(agent).is_some_and(|agent| agent.spec().socks_schemes.contains(&scheme))
    };
    let times = |route: &Route| route.probes.iter().filter_map(|probe| probe.ms).collect::<Vec<_>>();
    let working = routes.iter().map(|route| (route, times(route))).filter(|(_, times)| !times.is_empty());
    working
        .min_by_key(|(route, times)| (is_unfit(route), Reverse(times.len()), times.iter().sum::<u32>()))
        .map(|(route, _)| route)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(name: &str, times: [Option<u32>; 2]) -> Route {
        let probe = |ms: Option<u32>| {
            let state = ms.map_or(ProbeState::Down, |_| ProbeState::Ok);
            Probe { api: String::new(), state, ms, detail: String::new() }
        };
        Route { name: name.to_owned(), url: String::new(), probes: times.map(probe).into() }
    }

    #[test]
    fn the_best_route_reaches_the_most_and_then_is_the_quickest() {
        let routes = [
            route("dead", [None, None]),
            route("half", [Some(1), None]),
            route("slow", [Some(90), Some(90)]),
            route("quick", [Some(20), Some(30)]),
        ];
        let best = |count: usize| choose(&routes[..count], "pi").map(|route| route.name.as_str());
        assert_eq!([1, 2, 3, 4].map(best), [None, Some("half"), Some("slow"), Some("quick")]);
    }

    #[test]
    fn an_agent_takes_a_socks_proxy_that_it_cannot_use_only_when_nothing_else_works() {
        let socks =
            |scheme: &str, ms| Route { url: format!("{scheme}://gate:1080"), ..route(scheme, [Some(ms), None]) };
        let routes = [socks("socks5h", 1), socks("socks5", 2), route("http", [Some(90), None])];
        let best = |count: usize, agent| choose(&routes[..count], agent).unwrap().name.as_str();
        assert_eq!(["claude", "codex", "opencode"].map(|agent| best(3, agent)), ["http"; 3]);
        assert_eq!([best(3, "pi"), best(3, "gemini"), best(1, "claude")], ["socks5", "socks5", "socks5h"]);
    }
}
