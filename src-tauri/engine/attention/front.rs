//! Which tab the user is in, wherever its terminal lets us know.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::Engine;
use crate::config::Consent;
use crate::owners::Tab;
use crate::process::Tty;
use crate::terminals::{self, Feature, Front, Identity, macos, names_with};
use crate::{ErrorKind, Result, files};

fn refusal_path(engine: &Engine) -> PathBuf {
    engine.store.lock_path("consent-refused")
}

/// Those of `tabs` that are in front. Each terminal is asked once, which may take seconds.
pub fn in_front(engine: &Engine, tabs: &[Tab]) -> Vec<Tty> {
    let mut by_terminal = BTreeMap::new();
    for tab in tabs {
        let identity = Identity::of(&tab.owner.environment);
        let terminal = identity.terminal();
        let key = terminal.server().or_else(|| terminal.app().map(str::to_owned)).ok_or(identity);
        by_terminal.entry(key).or_insert((terminal, Vec::new())).1.push(tab);
    }
    let may_script = engine.config.front.ask_iterm == Consent::Yes;
    let (refusal, mut in_front) = (refusal_path(engine), Vec::new());
    for (terminal, tabs) in by_terminal.into_values() {
        let ttys: Vec<_> = tabs.iter().map(|tab| tab.outer_tty()).collect();
        match terminal.front(&ttys, may_script) {
            Ok(Front::Tab(tty)) => {
                if terminal.needs_consent() {
                    files::remove(&refusal).ok();
                }
                in_front
                    .extend(tabs.iter().zip(&ttys).filter(|(_, outer)| **outer == tty).map(|(tab, _)| tab.tty.clone()));
            }
            Err(error) if error.kind == ErrorKind::NeedsConsent => drop(files::replace_quickly(&refusal, b"")),
            _ => {}
        }
    }
    in_front
}

/// Lets macOS put its question to the user, who has just agreed to ours.
pub fn ask_for_consent(engine: &Engine) -> Result<()> {
    match macos::can_script().then(terminals::ask_for_consent) {
        Some(Err(refusal)) if refusal.kind == ErrorKind::NeedsConsent => {
            files::replace_quickly(&refusal_path(engine), b"").and(Err(refusal))
        }
        _ => Ok(()),
    }
}

/// What is off because the terminal may not be asked, with its remedy.
pub fn front_obstacle(engine: &Engine) -> Option<(String, &'static str)> {
    let remedy = match engine.config.front.ask_iterm {
        Consent::Yes => refusal_path(engine).exists().then_some(macos::CONSENT_REMEDY)?,
        // The terminal then tells of its focus unasked.
        Consent::Ask | Consent::No if engine.config.toolbelt.enabled => return None,
        Consent::Ask | Consent::No => "turn it on in Settings, or set front.ask_iterm = \"yes\"",
    };
    let cost = "a visit does not mark a turn seen, the tab in front notifies too, the panel does not follow, and there is no way back to a tab";
    Some((format!("{} is not asked which tab is in front, so {cost}", names_with(Feature::FrontConsent)), remedy))
}
