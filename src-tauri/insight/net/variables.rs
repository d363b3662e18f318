//! The variables that send a program through a route.

use dotbar_engine::config::{Proxy, ProxyUrl};
use dotbar_engine::{Engine, Result, refusal, text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use super::DIRECT;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `None` unsets the variable.
type Variables = Vec<(&'static str, Option<String>)>;

/// The user and the password, percent-encoded whether they were written so or raw.
pub(super) fn login(url: &ProxyUrl) -> Option<(String, Option<String>)> {
    let encoded = |text: &str| percent_encode(&percent_decode_str(text).collect::<Vec<_>>(), RESERVED).to_string();
    Some((encoded(url.user.as_deref()?), url.password.as_ref().map(|password| encoded(password.reveal()))))
}

fn real_url(url: &ProxyUrl) -> String {
    let login = match login(url) {
        Some((user, Some(password))) => format!("{user}:{password}@"),
        Some((user, None)) => format!("{user}@"),
        None => String::new(),
    };
    format!("{}://{login}{}:{}", url.scheme, url.host, url.port)
}

/// `None` for the direct route.
fn named<'a>(engine: &'a Engine, name: &str) -> Result<Option<&'a Proxy>> {
    let proxies = &engine.sound_config()?.network.proxies;
    let found = proxies.iter().find(|proxy| &*proxy.name == name);
    if found.is_some() || name == DIRECT {
        return Ok(found);
    }
    let names: Vec<_> = proxies.iter().map(|proxy| &*proxy.name).chain([DIRECT]).collect();
    Err(refusal!("no proxy is called {}; choose from: {}", text::detail(name), names.join(", ")))
}

fn written_with(engine: &Engine, name: &str, write_url: impl Fn(&ProxyUrl) -> String) -> Result<Variables> {
    let proxy = named(engine, name)?;
    let url = proxy.map(|proxy| write_url(&proxy.url));
    let mut all = Vec::from(["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"].map(|name| (name, url.clone())));
    all.extend([("ALL_PROXY", None), ("all_proxy", None)]);
    if let Some(proxy) = proxy {
        let exceptions = Some(proxy.no_proxy.to_string()).filter(|hosts| !hosts.is_empty());
        all.extend(["NO_PROXY", "no_proxy"].map(|name| (name, exceptions.clone())));
    }
    Ok(all)
}

/// What to set, or with `None` to unset. Both cases of each are there, so that an inherited one cannot win.
pub fn variables(engine: &Engine, name: &str) -> Result<Variables> {
    written_with(engine, name, real_url)
}

fn line(variables: Variables) -> String {
    let assignment =
        |(name, value): &(&str, Option<String>)| Some(format!("{name}='{}'", value.as_ref()?.replace('\'', r"'\''")));
    let set: Vec<_> = variables.iter().filter_map(assignment).collect();
    let unset: Vec<_> = variables.iter().filter(|(_, value)| value.is_none()).map(|&(name, _)| name).collect();
    let export = if set.is_empty() { String::new() } else { format!("export {}; ", set.join(" ")) };
    format!("{export}unset {}", unset.join(" "))
}

/// For a POSIX shell. It holds the real password, so it is for the clipboard only.
pub fn export_line(engine: &Engine, name: &str) -> Result<String> {
    variables(engine, name).map(line)
}

pub fn masked_export_line(engine: &Engine, name: &str) -> Result<String> {
    written_with(engine, name, |url| url.clone().into()).map(line)
}
