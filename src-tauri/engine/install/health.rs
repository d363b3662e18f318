//! Whether the hooks that `install` put in place are still there.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::json_edit::hooked_events;
use super::manifest::Connected;
use super::plan::{read, unreadable};
use super::{Parts, Site, Wire, read_settings, toml_hooks};
use crate::agents::Running;
use crate::agents::{self, Agent};
use crate::config::Consent;
use crate::tabs::{Offer, OfferKind};
use crate::terminals::Identity;
use crate::{Engine, Result, files};

/// What the app should offer to do: connect for the first time, put lost hooks back, or follow iTerm2.
pub fn offer(engine: &Engine, running: &[Running]) -> Option<Offer> {
    let connections = &engine.manifest.connections;
    let is_lost = |agent: &&dyn Agent| {
        connections.iter().any(|connected| {
            connected.agent == agent.name() && connected.folder.is_dir() && !connected.faults(engine, false).is_empty()
        })
    };
    let agents: Vec<_> = if connections.is_empty() {
        let is_wanted = |agent: &&dyn Agent| !engine.manifest.disconnected.contains(agent.name());
        super::found(engine, running).into_iter().filter(is_wanted).collect()
    } else {
        agents::ALL.iter().copied().filter(is_lost).collect()
    };
    let agents: Vec<_> = agents.iter().map(|agent| agent.display_name().to_owned()).collect();
    let kind = if connections.is_empty() { OfferKind::Connect } else { OfferKind::Repair };
    let is_in_iterm = |running: &Running| Identity::of(&running.environment).terminal().app().is_some();
    let needs_consent =
        !connections.is_empty() && engine.config.front.ask_iterm == Consent::Ask && running.iter().any(is_in_iterm);
    (!agents.is_empty())
        .then_some(Offer { kind, agents })
        .or(needs_consent.then(|| Offer { kind: OfferKind::AskIterm, agents: Vec::new() }))
}

/// The agents that the Connect window names. If all were disconnected, the user who opens it can only want them back.
pub fn to_reconnect(engine: &Engine) -> Vec<&'static dyn Agent> {
    let found = super::found(engine, &engine.owners().agents());
    let all_are_out = found.iter().all(|agent| engine.manifest.disconnected.contains(agent.name()));
    if all_are_out { found } else { Vec::new() }
}

impl Connected {
    /// With `ask_release` the agent is run to learn its release; otherwise the one at installing counts.
    fn wires(&self, engine: &Engine, ask_release: bool) -> Vec<Wire> {
        let Some(agent) = agents::named(&self.agent) else { return Vec::new() };
        let mut site = Site::as_it_is(engine, agent, &self.folder, Parts::NONE, self.release);
        if ask_release {
            site.release.take();
        }
        agent.wiring(&site)
    }

    /// The files in which a change can cost us the hooks.
    pub fn files(&self, engine: &Engine) -> Vec<PathBuf> {
        self.wires(engine, false).iter().map(|wire| wire.path().to_owned()).collect()
    }

    /// What `status install` would mend, by file.
    pub fn faults(&self, engine: &Engine, ask_release: bool) -> Vec<(PathBuf, String)> {
        let found = |wire: &Wire| {
            let fault = fault(wire, &engine.paths.abbreviate(wire.path()), ask_release);
            Some((wire.path().to_owned(), fault.unwrap_or_else(|error| Some(error.to_string()))?))
        };
        self.wires(engine, ask_release).iter().filter_map(found).collect()
    }
}

/// With `is_exact`, what belongs to another release is a fault too.
fn fault(wire: &Wire, name: &str, is_exact: bool) -> Result<Option<String>> {
    let (edits, present) = match wire {
        Wire::File { path, text, .. } => {
            return Ok(match files::read_text(path, files::MIB) {
                Ok(Some(present)) => (is_exact && present != *text)
                    .then(|| format!("{name} is not this release's; if you changed it, delete it first")),
                _ => Some(format!("{name} is missing")),
            });
        }
        _ if !wire.has_hooks() => return Ok(None),
        Wire::Json { path, edits } => (edits, hooked_events(&read_settings(path)?)),
        Wire::Toml { path, hooks, .. } => {
            (hooks, toml_hooks::hooked_events(&read(path)?.unwrap_or_default()).map_err(unreadable(path))?)
        }
    };
    let wanted: BTreeSet<_> = edits.iter().filter_map(|edit| Some(edit.hook()?.0.to_owned())).collect();
    let only_in = |these: &BTreeSet<String>, those| these.difference(those).cloned().collect::<Vec<_>>().join(", ");
    let (lost, extra) = (only_in(&wanted, &present), only_in(&present, &wanted));
    Ok(if !lost.is_empty() {
        Some(format!("{name} lacks Dotbar's hook for {}", if present.is_empty() { "every event" } else { &lost }))
    } else {
        (is_exact && !extra.is_empty())
            .then(|| format!("{name} has a hook for {extra}, which this release may not know"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::install::Manifest;
    use crate::paths::Paths;

    #[test]
    fn a_disconnected_agent_is_not_offered_but_the_connect_window_takes_it_back() {
        let home = tempfile::tempdir().unwrap();
        std::fs::create_dir(home.path().join(".claude")).unwrap();
        let engine = |manifest| Engine::with(Paths::resolve(home.path().to_owned(), &manifest), manifest);
        assert!(offer(&engine(Manifest::default()), &[]).is_some_and(|offer| offer.kind == OfferKind::Connect));
        assert!(to_reconnect(&engine(Manifest::default())).is_empty());
        let disconnected = agents::ALL.iter().map(|agent| agent.name().to_owned()).collect();
        let engine = engine(Manifest { disconnected, ..Manifest::default() });
        assert!(offer(&engine, &[]).is_none());
        assert!(to_reconnect(&engine).iter().any(|agent| agent.name() == "claude"));
    }
}
