//! Which tab the user is in, wherever its terminal lets us know.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::config::Consent;
use crate::owners::Tab;
use crate::process::Tty;
use crate::terminals::{Front, Identity, macos};
use crate::{Engine, files};

impl Engine {
    fn refusal_path(&self) -> PathBuf {
        self.store.lock_path("iterm-refused")
    }

    /// Those of `tabs` that are in front. Each terminal is asked once, which may take seconds.
    pub fn in_front(&self, tabs: &[Tab]) -> Vec<Tty> {
        let mut by_terminal = BTreeMap::new();
        for tab in tabs {
            let identity = Identity::of(&tab.owner.environment);
            let terminal = identity.terminal();
            let key = terminal.server().or_else(|| terminal.app().map(str::to_owned)).ok_or(identity);
            by_terminal.entry(key).or_insert((terminal, Vec::new())).1.push(tab.tty.clone());
        }
        let may_script = self.config.front.ask_iterm == Consent::Yes;
        let front = |(terminal, ttys): (Box<dyn crate::terminals::Terminal>, Vec<Tty>)| match terminal
            .front(&ttys, may_script)
        {
            Ok(Front::Tab(tty)) => {
                if self.refusal_path().exists() && terminal.needs_consent() {
                    files::remove(&self.refusal_path()).ok();
                }
                ttys.contains(&tty).then_some(tty)
            }
            Err(error) if error.to_string().contains(macos::CONSENT_REMEDY) => {
                files::replace_quickly(&self.refusal_path(), b"").ok().and(None)
            }
            _ => None,
        };
        by_terminal.into_values().filter_map(front).collect()
    }

    /// What is off because iTerm2 may not be asked, with its remedy.
    pub fn front_obstacle(&self) -> Option<(&'static str, &'static str)> {
        let finding = "iTerm2 is not asked which tab is in front, so a visit does not mark a turn seen, the tab in front notifies too, and the panel does not follow";
        match self.config.front.ask_iterm {
            Consent::Yes => self.refusal_path().exists().then_some((finding, macos::CONSENT_REMEDY)),
            Consent::Ask | Consent::No => Some((finding, "turn it on in Settings, or set front.ask_iterm = \"yes\"")),
        }
    }
}
