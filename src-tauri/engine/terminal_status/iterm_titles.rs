//! The titles that iTerm2 is showing, for comparing with the records.
//!
//! iTerm2 answers Apple events one at a time, so callers share one answer through a file, and only
//! one of them asks.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::clock::seconds_from_env;
use crate::files::{self, Lock};
use crate::process::Tty;
use crate::terminals::TITLES_SCRIPT;
use crate::{Result, child};

#[derive(Debug)]
pub struct Titles {
    pub by_tty: BTreeMap<Tty, String>,
    /// `available`, `cached`, `stale` or `unavailable`.
    pub api: &'static str,
}

impl Default for Titles {
    fn default() -> Self {
        Self { by_tty: BTreeMap::new(), api: "unavailable" }
    }
}

impl Titles {
    pub fn get(cache: &Path) -> Self {
        let Ok(osascript) = child::find_system("osascript") else { return Self::default() };
        let stored = |max_age: Duration, api| {
            cache.metadata().ok()?.modified().ok()?.elapsed().ok().filter(|&age| age < max_age)?;
            Some(Self { by_tty: files::read_json(cache)?, api })
        };
        let fresh = || stored(seconds_from_env("TERMINAL_STATUS_ITERM_TTL", 30.0), "cached");
        let asked = || {
            let alone = std::env::var_os("TERMINAL_STATUS_NO_SINGLEFLIGHT").is_some_and(|value| !value.is_empty());
            let wait = seconds_from_env("TERMINAL_STATUS_ITERM_SF_WAIT", 6.0);
            let _turn = if alone { None } else { Lock::take(&cache.with_extension("lock"), wait).transpose()?.ok() };
            fresh().or_else(|| Self::ask(&osascript, cache).ok())
        };
        let stale = || stored(seconds_from_env("TERMINAL_STATUS_ITERM_STALE_MAX", 300.0), "stale");
        fresh().or_else(asked).or_else(stale).unwrap_or_default()
    }

    fn ask(osascript: &Path, cache: &Path) -> Result<Self> {
        let answer = child::run(Command::new(osascript).args(["-e", TITLES_SCRIPT]), Duration::from_secs(30))?;
        let lines = answer.lines().filter_map(|line| line.split_once('\t'));
        let by_tty: BTreeMap<_, _> =
            lines.filter_map(|(tty, title)| Some((Tty::parse(tty)?, title.to_owned()))).collect();
        // An empty answer comes from an iTerm2 that is still starting.
        if !by_tty.is_empty() {
            files::replace_quickly(cache, &serde_json::to_vec(&by_tty).unwrap_or_default()).ok();
        }
        Ok(Self { by_tty, api: "available" })
    }

    pub fn of(&self, tty: &Tty) -> &str {
        self.by_tty.get(tty).map_or("", String::as_str)
    }
}
