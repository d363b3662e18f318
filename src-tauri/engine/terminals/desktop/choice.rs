//! Which terminal to use.

use super::apple::Apple;
use super::ghostty::Ghostty;
use super::iterm::Iterm;
use super::wezterm::WezTerm;
use super::{Desktop, kitty_session, spawn, tmux_socket};
use crate::owners::Tab;
use crate::process::{Kernel, Table, own_pid};
use crate::terminals::LaunchTerminal;
use crate::terminals::{Identity, kitty, macos, tmux};
use crate::{Engine, Result, child, refusal, text};

/// A Mac terminal's variables also reach machines that cannot script it.
fn of(engine: &Engine, identity: &Identity) -> Option<Box<dyn Desktop>> {
    Some(match identity.terminal().name().as_str() {
        "tmux" => Box::new(tmux::server_of(identity)?),
        "kitty" => Box::new(kitty::instance_of(identity)?),
        "wezterm" => Box::new(WezTerm::of(identity)),
        "ghostty" => Box::new(Ghostty),
        "iterm2" if macos::can_script() => Box::new(Iterm::new(&engine.paths.home)),
        "terminal.app" if macos::can_script() => Box::new(Apple),
        _ => return None,
    })
}

fn callers(engine: &Engine) -> Option<Box<dyn Desktop>> {
    of(engine, &Identity::of(&Kernel.environment(own_pid())?))
}

/// Those that live agents run in, the busiest first.
fn of_agents(engine: &Engine) -> Vec<Box<dyn Desktop>> {
    of_tabs(engine, &engine.owners().tabs())
}

fn of_tabs(engine: &Engine, tabs: &[Tab]) -> Vec<Box<dyn Desktop>> {
    let mut counted: Vec<(usize, Box<dyn Desktop>)> = Vec::new();
    for desktop in tabs.iter().filter_map(|tab| of(engine, &Identity::of(&tab.owner.environment))) {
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
    let callers = callers(engine).filter(|found| fits(&**found));
    match callers.or_else(|| of_agents(engine).into_iter().find(|found| fits(&**found))) {
        Some(running) => Ok(running),
        None if wanted == LaunchTerminal::Auto => any_installed(engine),
        None => installed(engine, word.as_str().unwrap_or_default()),
    }
}

fn any_installed(engine: &Engine) -> Result<Box<dyn Desktop>> {
    if macos::can_script() {
        return installed(engine, if spawn::app("iTerm").is_some() { "iterm2" } else { "terminal" });
    }
    let names = ["kitty", "wezterm", "ghostty"].into_iter().filter(|_| spawn::has_display());
    match names.chain(["tmux"]).find(|name| child::find(name).is_ok()) {
        Some(name) => installed(engine, name),
        None => Err(refusal!(
            "found no terminal to open a tab in";
            "install tmux, or kitty, WezTerm or Ghostty on a desktop"
        )),
    }
}

fn installed(engine: &Engine, name: &str) -> Result<Box<dyn Desktop>> {
    Ok(match name {
        "tmux" => tmux_at(&tmux_socket::default())?,
        "kitty" => kitty_session::program().map(|_| Box::new(kitty::Kitty::default()))?,
        "wezterm" => {
            let wezterm = WezTerm::of(&Identity::default());
            wezterm.program().map(|_| Box::new(wezterm))?
        }
        "ghostty" if macos::can_script() => Box::new(Ghostty),
        "ghostty" => child::find("ghostty").map(|_| Box::new(Ghostty))?,
        "iterm2" if macos::can_script() => Box::new(Iterm::new(&engine.paths.home)),
        "terminal" if macos::can_script() => Box::new(Apple),
        "iterm2" | "terminal" => return Err(refusal!("{name} runs only on macOS"; "choose another terminal")),
        _ => return Err(refusal!("Dotbar cannot open tabs in {}", text::detail(name); "choose another terminal")),
    })
}

fn tmux_at(socket: &str) -> Result<Box<dyn Desktop>> {
    child::find("tmux")?;
    tmux_socket::check(socket)?;
    Ok(Box::new(tmux::Tmux { socket: socket.to_owned(), server_pid: 0 }))
}

/// Each desktop that has a live agent and can be read.
pub fn in_use(engine: &Engine) -> Vec<Box<dyn Desktop>> {
    holding(engine, &engine.owners().tabs())
}

/// As [`in_use`], for a caller that has the tabs already.
pub fn holding(engine: &Engine, tabs: &[Tab]) -> Vec<Box<dyn Desktop>> {
    of_tabs(engine, tabs).into_iter().filter(|desktop| desktop.is_readable()).collect()
}

/// The desktop that gave this name and place, whether or not it still runs.
pub fn at(engine: &Engine, name: &str, place: &str) -> Result<Box<dyn Desktop>> {
    let callers = callers(engine);
    let mut running: Vec<_> =
        callers.into_iter().chain(of_agents(engine)).filter(|found| found.name() == name).collect();
    match running.iter().position(|found| found.place() == place) {
        Some(index) => Ok(running.swap_remove(index)),
        None if name == "tmux" && !place.is_empty() => tmux_at(place),
        // Other terminals have a new place each time they start.
        None => running.into_iter().next().map_or_else(|| installed(engine, name), Ok),
    }
}
