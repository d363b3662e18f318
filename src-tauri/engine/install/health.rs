//! Whether the hooks that `install` put in place are still there.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use super::ledger::{Ledger, LedgerEntry};
use super::wires_as_connected;
use crate::agents::wiring::{OWN_HOOKS, Wire, waiting_hook_command};
use crate::agents::{self, Agent, Running};
use crate::config::Consent;
use crate::edit::{self, JsonEdit, OwnHooks, toml_hooks, unreadable};
use crate::manifest::{Connected, Parts};
use crate::terminals::Identity;
use crate::views::{Offer, OfferKind};
use crate::{Engine, Result, files, text};

/// What the app should offer to do: connect for the first time, mend an earlier install, put lost hooks back, or follow
/// iTerm2.
pub fn offer(engine: &Engine, running: &[Running]) -> Option<Offer> {
    let connections = &engine.manifest.connections;
    let is_wanted = |agent: &&dyn Agent| !engine.manifest.disconnected.contains(agent.name());
    let name = |agent: &dyn Agent| agent.display_name().to_owned();
    let is_in_such_terminal = |running: &Running| Identity::of(&running.environment).terminal().app().is_some();
    if connections.is_empty() {
        let agents: Vec<_> = super::found(engine, running).into_iter().filter(is_wanted).map(name).collect();
        return (!agents.is_empty()).then_some(Offer { kind: OfferKind::Connect, agents });
    }
    let offer_if = |kind, is_needed: &dyn Fn(&Connected) -> bool| {
        let needs_it = |agent: &&dyn Agent| {
            connections.iter().filter(|its| its.agent == agent.name() && its.folder.is_dir()).any(is_needed)
        };
        let agents: Vec<_> = agents::ALL.iter().copied().filter(needs_it).map(name).collect();
        (!agents.is_empty()).then_some(Offer { kind, agents })
    };
    let ledger = Ledger::read(engine).unwrap_or_default();
    let is_outdated = |connected: &Connected| {
        let is_earlier = |wire: &Wire| ledger.0.get(wire.path()).is_some_and(|entry| is_earlier_releases(wire, entry));
        wires(engine, connected, vital_parts(engine, connected), false).iter().any(is_earlier)
    };
    // An earlier release may also have had fewer hooks, which nobody lost.
    let mending = offer_if(OfferKind::Update, &is_outdated)
        .or_else(|| offer_if(OfferKind::Repair, &|connected| !faults(engine, connected, false).is_empty()))
        .or_else(|| {
            super::asylum::fault(engine).map(|_| Offer { kind: OfferKind::Repair, agents: vec!["Asylum".to_owned()] })
        });
    let needs_consent = engine.config.front.ask_iterm == Consent::Ask && running.iter().any(is_in_such_terminal);
    mending.or(needs_consent.then_some(Offer { kind: OfferKind::Consent, agents: Vec::new() }))
}

/// Whether the file holds what `install` once wrote and would now change. What the user wrote there does not count.
fn is_earlier_releases(wire: &Wire, entry: &LedgerEntry) -> bool {
    let Wire::File { path, text, .. } = wire else { return retired_setting(wire, entry).is_some() };
    let present = || Some(text::hash(files::read_text(path, files::MIB).ok()??.bytes()));
    entry.written.is_some_and(|written| written != text::hash(text.bytes()) && present() == Some(written))
}

fn retired_setting(wire: &Wire, entry: &LedgerEntry) -> Option<String> {
    let Wire::Json { path, edits } = wire else { return None };
    let settings = edit::read_json(path).ok()?;
    entry.undo.iter().find_map(|step| step.retired_setting(edits, &settings))
}

/// The agents that the Connect window names. If all were disconnected, the user who opens it can only want them back.
pub fn to_reconnect(engine: &Engine) -> Vec<&'static dyn Agent> {
    let found = super::found(engine, &engine.owners().agents());
    let all_are_out = found.iter().all(|agent| engine.manifest.disconnected.contains(agent.name()));
    if all_are_out { found } else { Vec::new() }
}

/// Besides the hooks only answers are looked after, since the user may take out the skill or a rule by hand. A quiet
/// agent's setting is named so that it is not taken for an earlier release's.
fn vital_parts(engine: &Engine, connected: &Connected) -> Parts {
    let quiet = engine.manifest.parts.get(&connected.agent).and_then(|parts| parts.quiet);
    Parts { answers: engine.manifest.takes_answers(&connected.agent), quiet, ..Parts::NONE }
}

/// With `ask_release` the agent is run to learn its release; otherwise the one at installing counts.
fn wires(engine: &Engine, connected: &Connected, parts: Parts, ask_release: bool) -> Vec<Wire> {
    let Some(agent) = agents::named(&connected.agent) else { return Vec::new() };
    let release = if ask_release { OnceCell::new() } else { connected.release.into() };
    wires_as_connected(engine, agent, &connected.folder, parts, release)
}

/// The files in which a change can cost us the hooks or the answers.
pub fn wired_files(engine: &Engine, connected: &Connected) -> Vec<PathBuf> {
    wires(engine, connected, vital_parts(engine, connected), false).iter().map(|wire| wire.path().to_owned()).collect()
}

/// What `status install` would mend, by file. With `ask_release`, wiring for another release is a fault too.
pub fn faults(engine: &Engine, connected: &Connected, ask_release: bool) -> Vec<(PathBuf, String)> {
    faults_of(engine, connected, vital_parts(engine, connected), ask_release)
}

/// The faults that keep a folder from counting as connected.
pub(super) fn lost_hooks(engine: &Engine, connected: &Connected) -> Vec<(PathBuf, String)> {
    faults_of(engine, connected, Parts::NONE, false)
}

fn faults_of(engine: &Engine, connected: &Connected, parts: Parts, ask_release: bool) -> Vec<(PathBuf, String)> {
    let ledger = ask_release.then(|| Ledger::read(engine).ok()).flatten().unwrap_or_default();
    let found = |wire: &Wire| {
        let name = engine.paths.abbreviate(wire.path());
        // An earlier install may also lack hooks, but its setting is what the user notices.
        let retired = ledger.0.get(wire.path()).and_then(|entry| retired_setting(wire, entry));
        let retired = retired.map(|setting| format!("{name} still has {setting}, from an earlier install"));
        let fault = retired.or_else(|| fault(wire, &name, ask_release).unwrap_or_else(|error| Some(error.to_string())));
        let unanswerable = || Some(format!("{name} has a hook for {} that takes no answers", unwaited_event(wire)?));
        Some((wire.path().to_owned(), fault.or_else(unanswerable)?))
    };
    wires(engine, connected, parts, ask_release).iter().filter_map(found).collect()
}

/// Names an event whose hook should wait for the user's answer, and does not.
fn unwaited_event(wire: &Wire) -> Option<&str> {
    let Wire::Json { path, edits } = wire else { return None };
    let waits = |command: &str| agents::ALL.iter().any(|agent| command == waiting_hook_command(*agent));
    let mut hooks = edits.iter().filter_map(JsonEdit::hook);
    let (event, _) = hooks.find(|(_, handler)| handler["command"].as_str().is_some_and(waits))?;
    let only_waiting = OwnHooks { is_ours: waits, ..OWN_HOOKS };
    (!edit::hooked_events(&edit::read_json(path).ok()?, only_waiting).contains(event)).then_some(event)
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
        Wire::Json { path, edits } => (edits, edit::hooked_events(&edit::read_json(path)?, OWN_HOOKS)),
        Wire::Toml { path, hooks, .. } => {
            let text = edit::read(path)?.unwrap_or_default();
            (hooks, toml_hooks::hooked_events(&text, OWN_HOOKS).map_err(unreadable(path))?)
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
    use crate::manifest::Manifest;
    use crate::paths::Paths;

    #[test]
    fn an_earlier_releases_plugin_is_offered_an_update_but_one_that_the_user_changed_is_not() {
        let home = tempfile::tempdir().unwrap();
        let (agent, folder) = ("opencode".to_owned(), home.path().join("opencode"));
        let plugin = folder.join("plugins/dotbar-opencode.js");
        let entry = LedgerEntry { written: Some(text::hash("earlier".bytes())), ..LedgerEntry::default() };
        Ledger([(plugin.clone(), entry)].into()).save(home.path()).unwrap();
        let connections = vec![Connected { agent, folder, since_ms: 0, release: None }];
        let manifest = Manifest { connections, ..Manifest::default() };
        let engine = Engine::with(Paths::resolve(home.path().to_owned(), &manifest), manifest);
        for (text, kind) in [("earlier", Some(OfferKind::Update)), ("the user's", None)] {
            files::replace_quickly(&plugin, text.as_bytes()).unwrap();
            assert_eq!(offer(&engine, &[]).map(|offer| offer.kind), kind);
        }
    }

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
