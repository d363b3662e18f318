//! The variables that send a program through a route.

use std::collections::{BTreeMap, HashSet};

use dotbar_engine::config::{Proxy, ProxyUrl};
use dotbar_engine::{Engine, Result, refusal, text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use super::DIRECT;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub const EXCEPTIONS: [&str; 2] = ["NO_PROXY", "no_proxy"];
/// A proxy elsewhere cannot reach these, and would be sent what was meant for a local server, tokens and all.
const LOOPBACK: &str = "localhost,127.0.0.1,::1";

/// `None` unsets the variable.
type Variables = Vec<(&'static str, Option<String>)>;

/// Returns `USER` or `USER:PASSWORD`, percent-encoded whether they were written so or raw.
pub(super) fn login(url: &ProxyUrl) -> Option<String> {
    let encoded = |text: &str| percent_encode(&percent_decode_str(text).collect::<Vec<_>>(), RESERVED).to_string();
    let password = url.password.as_ref().map(|password| format!(":{}", encoded(password.reveal())));
    Some(encoded(url.user.as_deref()?) + &password.unwrap_or_default())
}

fn real_url(url: &ProxyUrl) -> String {
    let login = login(url).map(|login| login + "@").unwrap_or_default();
    format!("{}://{login}{}:{}", url.scheme, url.host, url.port)
}

pub fn route_names(engine: &Engine) -> impl Iterator<Item = &str> {
    engine.config.network.proxies.iter().map(|proxy| &*proxy.name).chain([DIRECT])
}

/// Gives `None` for the direct route.
pub fn proxy_named<'a>(engine: &'a Engine, name: &str) -> Result<Option<&'a Proxy>> {
    let found = engine.sound_config()?.network.proxies.iter().find(|proxy| &*proxy.name == name);
    if found.is_some() || name == DIRECT {
        return Ok(found);
    }
    let names: Vec<_> = route_names(engine).collect();
    Err(refusal!("no proxy is called {}", text::detail(name); "choose from: {}", names.join(", ")))
}

/// Each variable is given in upper and in lower case, so that an inherited one cannot win.
fn route_variables(proxy: Option<&Proxy>, write_url: impl Fn(&ProxyUrl) -> String) -> Variables {
    let url = proxy.map(|proxy| write_url(&proxy.url));
    let mut all = Vec::from(["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"].map(|name| (name, url.clone())));
    all.extend([("ALL_PROXY", None), ("all_proxy", None)]);
    if let Some(proxy) = proxy.filter(|proxy| !proxy.no_proxy.is_empty()) {
        all.extend(EXCEPTIONS.map(|name| (name, Some(proxy.no_proxy.to_string()))));
    }
    all
}

fn keeps_users_exceptions(proxy: Option<&Proxy>) -> bool {
    proxy.is_some_and(|proxy| proxy.no_proxy.is_empty())
}

/// The entries of a list of exceptions.
pub fn hosts(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ']).filter(|host| !host.is_empty())
}

/// What to change in the `inherited` variables.
pub fn variables(engine: &Engine, name: &str, inherited: &BTreeMap<String, String>) -> Result<Variables> {
    let proxy = proxy_named(engine, name)?;
    let mut all = route_variables(proxy, real_url);
    if keeps_users_exceptions(proxy) {
        let lists = EXCEPTIONS.iter().filter_map(|&name| inherited.get(name)).map(String::as_str).chain([LOOPBACK]);
        // A `*` would turn off the very proxy that was asked for.
        let mut seen = HashSet::from(["*"]);
        let hosts: Vec<_> = lists.flat_map(hosts).filter(|host| seen.insert(host)).collect();
        all.extend(EXCEPTIONS.map(|name| (name, Some(hosts.join(",")))));
    }
    Ok(all)
}

fn line(proxy: Option<&Proxy>, write_url: impl Fn(&ProxyUrl) -> String) -> String {
    let variables = route_variables(proxy, write_url);
    let assignment =
        |(name, value): &(&str, Option<String>)| Some(format!("{name}='{}'", value.as_ref()?.replace('\'', r"'\''")));
    let mut set: Vec<_> = variables.iter().filter_map(assignment).collect();
    if keeps_users_exceptions(proxy) {
        // The exceptions are those of the shell that gets the line. Some programs take an empty entry for every host.
        let kept = |own, other| format!(r#"{own}="${{{own}:-${{{other}:-localhost}}}},{LOOPBACK}""#);
        set.extend([kept("NO_PROXY", "no_proxy"), kept("no_proxy", "NO_PROXY")]);
    }
    let unset: Vec<_> = variables.iter().filter(|(_, value)| value.is_none()).map(|&(name, _)| name).collect();
    let export = if set.is_empty() { String::new() } else { format!("export {}; ", set.join(" ")) };
    format!("{export}unset {}", unset.join(" "))
}

/// A line for a POSIX shell. It holds the real password, so it is for the clipboard only.
pub fn export_line(engine: &Engine, name: &str) -> Result<String> {
    Ok(line(proxy_named(engine, name)?, real_url))
}

pub fn masked_export_line(engine: &Engine, name: &str) -> Result<String> {
    Ok(line(proxy_named(engine, name)?, |url| url.clone().into()))
}
