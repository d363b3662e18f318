//! A Keenetic router's WireGuard tunnels, and the route groups that use them.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use dotbar_engine::{Engine, Result, refusal, text};
use serde::Serialize;
use serde_json::Value;

use super::rci;

/// The age that the router gives a handshake that never happened.
const NEVER: u64 = i32::MAX as u64;

#[derive(Clone, Debug, Default, Serialize, ts_rs::TS)]
pub struct RouterHealth {
    pub tunnels: Vec<Tunnel>,
    pub groups: Vec<RouteGroup>,
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, ts_rs::TS)]
pub struct Tunnel {
    pub interface: String,
    pub description: String,
    pub up: bool,
    /// The router's ping check: `pass`, `fail`, another word of its own, or empty for none.
    pub check: String,
    pub handshake_seconds: Option<u32>,
    pub received: u64,
    pub sent: u64,
}

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
pub struct RouteGroup {
    pub name: String,
    /// Interfaces, in the order of fallback.
    pub chain: Vec<String>,
    /// The router does not say which is in use, so this is the first that is up and does not fail its check.
    pub active: Option<String>,
}

/// Gives `None` until the router has a password.
pub fn router(engine: &Engine) -> Option<RouterHealth> {
    let network = &engine.config.network;
    let run = |commands: &[String]| rci::run(&network.router, network.timeout_seconds.duration(), commands);
    let failed = |error: dotbar_engine::Error| RouterHealth { error: Some(error.to_string()), ..Default::default() };
    (!network.router.password.reveal().is_empty()).then(|| poll(run).unwrap_or_else(failed))
}

fn poll(run: impl Fn(&[String]) -> Result<Vec<Value>>) -> Result<RouterHealth> {
    let overview = run(&["show running-config".to_owned(), "show ping-check".to_owned()])?;
    let lines = overview[0]["message"].as_array();
    let lines =
        lines.ok_or_else(|| refusal!("the router does not show its configuration"; "use a login that may read it"))?;
    let mut health = read_config(lines.iter().filter_map(Value::as_str));

    // A chain can fall back to an interface that is no tunnel, such as the provider's line.
    let chained = health.groups.iter().flat_map(|group| &group.chain);
    let names: BTreeSet<_> = health.tunnels.iter().map(|tunnel| &tunnel.interface).chain(chained).cloned().collect();
    let commands: Vec<_> = names.iter().map(|name| format!("show interface {name}")).collect();
    let shown = if commands.is_empty() { Vec::new() } else { run(&commands)? };
    let states: BTreeMap<_, _> =
        names.iter().zip(&shown).map(|(name, shown)| (name, interface(name, shown, &overview[1]))).collect();

    for tunnel in &mut health.tunnels {
        *tunnel = Tunnel { description: tunnel.description.clone(), ..states[&tunnel.interface].clone() };
    }
    for group in &mut health.groups {
        group.active = group.chain.iter().find(|name| states[name].up && states[name].check != "fail").cloned();
    }
    Ok(health)
}

/// The name goes back to the router inside a command, so only plain ones pass.
fn is_interface(word: &str) -> bool {
    word.chars().all(|letter| letter.is_ascii_alphanumeric() || "/._-".contains(letter))
}

fn read_config<'a>(lines: impl Iterator<Item = &'a str>) -> RouterHealth {
    let (mut health, mut in_tunnel) = (RouterHealth::default(), false);
    for line in lines {
        let words: Vec<_> = line.split_whitespace().collect();
        let indent = line.len() - line.trim_start().len();
        in_tunnel &= indent > 0;
        match words[..] {
            ["interface", name] if indent == 0 && name.starts_with("Wireguard") && is_interface(name) => {
                health.tunnels.push(Tunnel { interface: name.to_owned(), ..Tunnel::default() });
                in_tunnel = true;
            }
            // A description that is indented further belongs to a peer.
            ["description", ref rest @ ..] if in_tunnel && indent == 4 => {
                if let Some(tunnel) = health.tunnels.last_mut() {
                    tunnel.description = text::printable(rest.join(" ").trim_matches('"'));
                }
            }
            ["route", "object-group", group, ref rest @ ..] => {
                let after_gateway = rest.iter().find(|word| word.parse::<IpAddr>().is_err());
                let name = after_gateway.filter(|word| is_interface(word) && !["auto", "reject"].contains(word));
                let (Some(name), group) = (name.map(|name| name.to_string()), text::printable(group)) else { continue };
                match health.groups.iter_mut().find(|known| known.name == group) {
                    Some(known) => known.chain.push(name),
                    None => health.groups.push(RouteGroup { name: group, chain: vec![name], active: None }),
                }
            }
            _ => {}
        }
    }
    health
}

fn interface(name: &str, shown: &Value, checks: &Value) -> Tunnel {
    let number = |value: &Value| value.as_u64().or_else(|| value.as_str()?.parse().ok());
    // Checks are listed by an interface's id, and a chain may use its other name.
    let ids = [name, shown["id"].as_str().unwrap_or(name)];
    let mut profiles = checks["pingcheck"].as_array().into_iter().flatten();
    let check = profiles.find_map(|profile| ids.iter().find_map(|id| profile["interface"][id]["status"].as_str()));
    let peer = &shown["wireguard"]["peer"][0];
    Tunnel {
        interface: name.to_owned(),
        description: String::new(),
        up: shown["state"] == "up" && shown["link"] == "up",
        check: text::printable(check.unwrap_or_default()),
        handshake_seconds: number(&peer["last-handshake"]).filter(|&age| age < NEVER).map(|age| age as u32),
        received: number(&peer["rxbytes"]).unwrap_or_default(),
        sent: number(&peer["txbytes"]).unwrap_or_default(),
    }
}
