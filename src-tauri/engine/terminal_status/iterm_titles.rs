//! The titles that iTerm2 is showing, for comparing with the records.
//!
//! iTerm2 answers Apple events one at a time, so callers share one answer through a file, and only
//! one of them asks.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::Engine;
use crate::clock::seconds_from_env;
use crate::files::{self, Lock};
use crate::process::{Tty, has_variable};
use crate::sessions::Session;
use crate::status::Color;
use crate::terminals::iterm::TITLES_SCRIPT;
use crate::{Result, child};

#[derive(Default)]
pub struct Titles {
    by_tty: BTreeMap<Tty, String>,
    pub freshness: Freshness,
}

#[derive(Clone, Copy, Default, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Freshness {
    Available,
    Cached,
    Stale,
    #[default]
    Unavailable,
}

impl Titles {
    pub fn get(engine: &Engine) -> Self {
        let Some(Ok(osascript)) = engine.config.scan.ask_iterm.then(|| child::find_system("osascript")) else {
            return Self::default();
        };
        let cache = &engine.store.lock_path("iterm.titles");
        let stored = |max_age: Duration, freshness| {
            cache.metadata().ok()?.modified().ok()?.elapsed().ok().filter(|&age| age < max_age)?;
            Some(Self { by_tty: files::read_json(cache)?, freshness })
        };
        let fresh = || stored(seconds_from_env("TERMINAL_STATUS_ITERM_TTL", 30.0), Freshness::Cached);
        let asked = || {
            let alone = has_variable("TERMINAL_STATUS_NO_SINGLEFLIGHT");
            let wait = seconds_from_env("TERMINAL_STATUS_ITERM_SF_WAIT", 6.0);
            let _turn = if alone { None } else { Lock::take(&cache.with_extension("lock"), wait).transpose()?.ok() };
            fresh().or_else(|| Self::ask(&osascript, cache).ok())
        };
        let stale = || stored(seconds_from_env("TERMINAL_STATUS_ITERM_STALE_MAX", 300.0), Freshness::Stale);
        fresh().or_else(asked).or_else(stale).unwrap_or_default()
    }

    fn ask(osascript: &Path, cache: &Path) -> Result<Self> {
        let answer = child::run(Command::new(osascript).args(["-e", TITLES_SCRIPT]), Duration::from_secs(30))?;
        let lines = answer.lines().filter_map(|line| line.split_once('\t'));
        let by_tty: BTreeMap<_, _> =
            lines.filter_map(|(tty, title)| Some((Tty::parse(tty)?, title.to_owned()))).collect();
        // An empty answer comes from an iTerm2 that is still starting.
        if !by_tty.is_empty() {
            files::replace_json(cache, &by_tty).ok();
        }
        Ok(Self { by_tty, freshness: Freshness::Available })
    }

    pub fn of(&self, session: &Session) -> Option<&String> {
        self.by_tty.get(session.tty.as_ref()?)
    }

    /// Whether the session's tab shows the dot of another colour.
    pub fn contradict(&self, session: &Session, color: Color) -> bool {
        self.of(session).is_some_and(|title| ![Color::None, color].contains(&Color::of_title(title)))
    }
}
