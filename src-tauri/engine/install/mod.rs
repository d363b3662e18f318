//! Connecting agents and disconnecting them. Each is planned first, so that it can be shown.

pub mod answers;
pub mod asylum;
mod choices;
mod connect;
mod disconnect;
mod health;
mod ledger;
pub mod login;
mod plan;
mod preview;
pub mod program;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use choices::Options;
pub use connect::{Connection, Outcome, tabs_to_restart};
pub use disconnect::Disconnection;
pub use health::{faults, offer, to_reconnect, wired_files};
pub use preview::{Preview, PreviewedFile};

use crate::agents::wiring::{Wire, WiringTarget};
use crate::agents::{self, Agent, Running};
use crate::config::Variable;
use crate::manifest::Parts;
use crate::{Engine, child, process};

fn default_folder(engine: &Engine, agent: &dyn Agent) -> PathBuf {
    agent.folder(&engine.paths.home, &process::own_variable)
}

/// The wires of a folder that was connected earlier. If `release` is empty, the agent may be run to learn it.
fn wires_as_connected(
    engine: &Engine,
    agent: &'static dyn Agent,
    folder: &Path,
    parts: Parts,
    release: OnceCell<Option<[u32; 3]>>,
) -> Vec<Wire> {
    agent.wiring(&WiringTarget { agent, home: &engine.paths.home, folder, parts, may_move_hooks: false, release })
}

/// All that `install` may ever have put into this folder, whatever the choices and the agent's release.
fn every_wire(engine: &Engine, agent: &'static dyn Agent, folder: &Path) -> Vec<Wire> {
    wires_as_connected(engine, agent, folder, Parts::ALL, Some([u32::MAX; 3]).into())
}

/// The folder that our own variables give, and those that were connected before.
pub fn known_folders(engine: &Engine, agent: &dyn Agent) -> BTreeSet<PathBuf> {
    let recorded = engine.manifest.connections_of(agent.name());
    recorded.map(|connection| connection.folder.clone()).chain([default_folder(engine, agent)]).collect()
}

/// The settings folder that the agent's launch settings give it, if that is not its usual one.
pub fn configured_folder(engine: &Engine, agent: &dyn Agent) -> Option<PathBuf> {
    let variables = &engine.config.agents.of(agent.name())?.environment;
    let value = |name: &str| variables.iter().map(Variable::name_and_value).rfind(|(its, _)| *its == name);
    let folder = agent.folder(&engine.paths.home, &|name| Some(engine.paths.expand_word(value(name)?.1)));
    (folder != agent.folder(&engine.paths.home, &|_| None)).then_some(folder)
}

/// The agents that this user has: running, with a settings folder, or on PATH.
pub fn found(engine: &Engine, running: &[Running]) -> Vec<&'static dyn Agent> {
    let is_found = |agent: &&dyn Agent| {
        running.iter().any(|running| running.agent.name() == agent.name())
            || known_folders(engine, *agent).iter().any(|folder| folder.is_dir())
            || child::on_path(agent.name()).is_some()
    };
    agents::ALL.iter().copied().filter(is_found).collect()
}
