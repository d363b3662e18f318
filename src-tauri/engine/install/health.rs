//! Whether the hooks that `install` put in place are still there.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use super::json_edit::hooked_events;
use super::manifest::Connected;
use super::{Options, Site, Wire, read_settings};
use crate::agents::{self, Agent};
use crate::config::Consent;
use crate::process::Running;
use crate::tabs::{Offer, OfferKind};
use crate::terminals::Identity;
use crate::{Engine, files};

/// The parts without which no event arrives.
const BARE: Options = Options { titles_only: false, skill: false, permission: false, link: false, profile: false };

/// What the app should offer to do: connect for the first time, put lost hooks back, or follow iTerm2.
pub fn offer(engine: &Engine, running: &[Running]) -> Option<Offer> {
    let connections = &engine.manifest.connections;
    let is_lost = |agent: &&dyn Agent| {
        connections.iter().any(|connected| {
            connected.agent == agent.name() && connected.folder.is_dir() && !connected.faults(engine, false).is_empty()
        })
    };
    let agents = if connections.is_empty() {
        super::found(engine, running)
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

impl Connected {
    /// With `ask_release` the agent is run to learn its release; otherwise the one at installing counts.
    fn wires(&self, engine: &Engine, ask_release: bool) -> Vec<Wire> {
        let release = if ask_release { OnceCell::new() } else { OnceCell::from(self.release) };
        agents::named(&self.agent)
            .map(|agent| agent.wiring(&Site { agent, folder: self.folder.clone(), options: &BARE, engine, release }))
            .unwrap_or_default()
    }

    /// The files in which a change can cost us the hooks.
    pub fn files(&self, engine: &Engine) -> Vec<PathBuf> {
        self.wires(engine, false).iter().map(|wire| wire.path().to_owned()).collect()
    }

    /// What `status install` would mend.
    pub fn faults(&self, engine: &Engine, ask_release: bool) -> Vec<String> {
        let fault = |wire: &Wire| {
            let name = engine.paths.abbreviate(wire.path());
            match wire {
                Wire::Json { path, edits } => {
                    let settings = match read_settings(path) {
                        Ok(settings) => settings,
                        Err(error) => return Some(error.to_string()),
                    };
                    let (wanted, present): (BTreeSet<_>, _) =
                        (edits.iter().filter_map(|edit| edit.hooked_event()).collect(), hooked_events(&settings));
                    let names = |events: Vec<&&str>| {
                        Some(events.into_iter().copied().collect::<Vec<_>>().join(", "))
                            .filter(|names| !names.is_empty())
                    };
                    let lost = names(wanted.difference(&present).collect()).map(|names| {
                        format!(
                            "{name} lacks Dotbar's hook for {}",
                            if present.is_empty() { "every event" } else { &names }
                        )
                    });
                    lost.or_else(|| {
                        names(present.difference(&wanted).collect())
                            .filter(|_| ask_release)
                            .map(|names| format!("{name} has a hook for {names}, which this release may not know"))
                    })
                }
                Wire::File { path, text, .. } => match files::read_text(path, files::MIB) {
                    Ok(Some(present)) => (ask_release && present != *text)
                        .then(|| format!("{name} is not this release's; if you changed it, delete it first")),
                    _ => Some(format!("{name} is missing")),
                },
                Wire::Toml { .. } => None,
            }
        };
        self.wires(engine, ask_release).iter().filter_map(fault).collect()
    }
}
