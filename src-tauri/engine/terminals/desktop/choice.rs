//! Which terminal to use.

use super::{Desktop, tmux_socket};
use crate::config::LaunchTerminal;
use crate::process::{Kernel, Table, own_pid};
use crate::terminals::{Identity, tmux};
use crate::{Engine, Result, child, refusal, text};

fn of(identity: &Identity) -> Option<Box<dyn Desktop>> {
    Some(Box::new(tmux::server_of(identity)?))
}

/// Those that live agents run in, the busiest first.
fn of_agents(engine: &Engine) -> Vec<Box<dyn Desktop>> {
    let mut counted: Vec<(usize, Box<dyn Desktop>)> = Vec::new();
    for desktop in engine.survey().tabs().iter().filter_map(|tab| of(&Identity::of(&tab.owner.environment))) {
        match counted.iter_mut().find(|(_, other)| other.name() == desktop.name() && other.place() == desktop.place()) {
            Some((agents, _)) => *agents += 1,
            None => counted.push((1, desktop)),
        }
    }
    counted.sort_by_key(|(agents, _)| std::cmp::Reverse(*agents));
    counted.into_iter().map(|(_, desktop)| desktop).collect()
}

/// The caller's own, else the one that most agents run in, else one that is installed.
pub fn choose(engine: &Engine, wanted: LaunchTerminal) -> Result<Box<dyn Desktop>> {
    let word = serde_json::json!(wanted);
    let fits = |desktop: &dyn Desktop| wanted == LaunchTerminal::Auto || word == desktop.name();
    let callers = of(&Identity::of(&Kernel.environment(own_pid()).unwrap_or_default())).filter(|found| fits(&**found));
    match callers.or_else(|| of_agents(engine).into_iter().find(|found| fits(&**found))) {
        Some(running) => Ok(running),
        None => {
            installed(engine, if wanted == LaunchTerminal::Auto { "tmux" } else { word.as_str().unwrap_or_default() })
        }
    }
}

fn installed(_engine: &Engine, name: &str) -> Result<Box<dyn Desktop>> {
    match name {
        "tmux" => tmux_at(&tmux_socket::default()),
        _ => Err(refusal!("Dotbar cannot open tabs in {}; choose tmux", text::detail(name))),
    }
}

fn tmux_at(socket: &str) -> Result<Box<dyn Desktop>> {
    child::find("tmux")?;
    tmux_socket::check(socket)?;
    Ok(Box::new(tmux::Tmux { socket: socket.to_owned(), server_pid: 0 }))
}

/// Each desktop that has a live agent and can be read.
pub fn in_use(engine: &Engine) -> Vec<Box<dyn Desktop>> {
    of_agents(engine).into_iter().filter(|desktop| desktop.is_readable()).collect()
}

/// The desktop that gave this name and place, whether or not it still runs.
pub fn at(engine: &Engine, name: &str, place: &str) -> Result<Box<dyn Desktop>> {
    let callers = of(&Identity::of(&Kernel.environment(own_pid()).unwrap_or_default()));
    let mut running: Vec<_> =
        callers.into_iter().chain(of_agents(engine)).filter(|found| found.name() == name).collect();
    match running.iter().position(|found| found.place() == place) {
        Some(index) => Ok(running.swap_remove(index)),
        None if name == "tmux" && !place.is_empty() => tmux_at(place),
        // Other terminals have a new place each time they start.
        None => running.into_iter().next().map_or_else(|| installed(engine, name), Ok),
    }
}
