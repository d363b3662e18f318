//! What the user can do to a session from a row or from the command line.

use std::time::Duration;

use serde::Deserialize;

use crate::owners::Tab;
use crate::status::{Color, Snooze};
use crate::tabs::{DeclareRequest, Set, Timeouts, View};
use crate::{Engine, Result, clock, refusal, text};

const LONGEST_SNOOZE: Duration = Duration::from_secs(30 * 86_400);

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "ts", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// For this many seconds; 0 wakes it.
    Snooze(u32),
    Park,
    Clear,
    /// Empty gives the session its own name back.
    Rename(String),
}

/// `90s`, `20m`, `1h30m` or `2d`; a bare number is minutes, and `off` is zero.
pub fn parse_duration(given: &str) -> Result<Duration, String> {
    let part = |part: &str| {
        let (number, unit) = part.split_at(part.find(char::is_alphabetic).unwrap_or(part.len()));
        let unit =
            [("s", 1), ("m", 60), ("", 60), ("h", 3600), ("d", 86_400)].into_iter().find(|(name, _)| *name == unit)?.1;
        Some(u64::from(number.parse::<u32>().ok()?) * unit)
    };
    let seconds = if given == "off" { Some(0) } else { given.split_inclusive(char::is_alphabetic).map(part).sum() };
    let duration = seconds.map(Duration::from_secs).filter(|duration| !given.is_empty() && *duration <= LONGEST_SNOOZE);
    duration.ok_or_else(|| "give a time of up to 30d, such as 90s, 20m or 1h30m, or `off`".to_owned())
}

impl Engine {
    /// `key` is a tile's. The tile's tty would not do, since another agent may have that by now.
    pub fn tab_with_key(&self, key: &str) -> Result<Tab> {
        let tab = self.owners().tabs().into_iter().find(|tab| tab.owner.process.id.to_string() == key);
        tab.ok_or_else(|| refusal!("that session has ended or is suspended"))
    }

    pub fn act(&self, tab: &Tab, action: &Action) -> Result<()> {
        let (at, timeouts) = (clock::now(), Timeouts::other_tab());
        let set =
            |color| self.declare(tab, &DeclareRequest::Set(Set { color, ..Set::default() }), at, timeouts).map(drop);
        match action {
            Action::Park => set(Color::Pink),
            Action::Clear => set(Color::None),
            Action::Rename(name) => {
                Set { label: name.clone(), ..Set::default() }.check()?;
                self.observe(tab, timeouts, at, |session| session.facts.renamed = text::masked_line(name))
            }
            Action::Snooze(seconds) => self.observe(tab, timeouts, at, |session| {
                let cause = session.shown(self, at.ms).cause();
                session.facts.snooze =
                    (*seconds > 0).then_some(Snooze { until_ms: at.ms + i64::from(*seconds) * 1000, cause });
            }),
        }
    }
}

impl View<'_> {
    /// For a POSIX shell, with every word quoted.
    pub fn resume_command(&self) -> Result<String> {
        let (agent, id) = (self.owner.agent, self.facts.session_id());
        if let Some(place) = self.place() {
            return Err(refusal!("this session runs in {place}"; "resume it there"));
        }
        if id.is_empty() || id.starts_with('-') {
            return Err(refusal!("this session has not told its id yet"; "`status doctor` says whether its hooks run"));
        }
        let quoted = |words: &[&str]| {
            shlex::try_join(words.iter().copied()).map_err(|error| refusal!("cannot quote the command: {error}"))
        };
        let folder = Some(self.facts.first_folder())
            .filter(|folder| folder.starts_with('/') && !folder.contains(text::is_unsafe));
        let change =
            folder.map_or(Ok(String::new()), |folder| Ok::<_, crate::Error>(quoted(&["cd", folder])? + " && "))?;
        Ok(change + &quoted(&[agent.name(), agent.resume_word(), id])?)
    }
}

#[cfg(test)]
mod tests {
    use super::parse_duration;

    #[test]
    fn durations() {
        for (given, seconds) in [("90s", 90), ("20", 1200), ("1h30m", 5400), ("2d", 172_800), ("off", 0)] {
            assert_eq!(parse_duration(given).unwrap().as_secs(), seconds);
        }
        for given in ["", "m", "-5m", "1w", "31d", "1.5h", "99999999999s", "5é"] {
            assert!(parse_duration(given).is_err(), "{given}");
        }
    }
}
