//! What the user can do to a session from a row or from the command line.

use std::time::Duration;

use serde::Deserialize;

use crate::Engine;
use crate::owners::Tab;
use crate::status::{Color, Snooze};
use crate::tabs::{self, DeclareRequest, Set, Timeouts};
use crate::{Result, clock, sessions};

const LONGEST_SNOOZE: Duration = Duration::from_secs(30 * 86_400);

#[derive(Clone, Debug, PartialEq, Deserialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Snoozes it for this many seconds; 0 wakes it.
    Snooze(u32),
    Park,
    Clear,
    /// An empty name gives the session its own name back.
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

pub fn act(engine: &Engine, tab: &Tab, action: &Action) -> Result<()> {
    let (at, timeouts) = (clock::now(), Timeouts::other_tab());
    let set = |color| {
        tabs::declare(engine, tab, &DeclareRequest::Set(Set { color, ..Set::default() }), at, timeouts).map(drop)
    };
    match action {
        Action::Park => set(Color::Pink),
        Action::Clear => set(Color::None),
        Action::Rename(name) => {
            Set { label: name.clone(), ..Set::default() }.check()?;
            tabs::observe(engine, tab, timeouts, at, |session| {
                session.facts.rename(name);
                sessions::refresh_evidence(engine, session);
            })
        }
        Action::Snooze(seconds) => tabs::observe(engine, tab, timeouts, at, |session| {
            let cause = session.shown(engine, at.ms).cause();
            session.facts.snooze =
                (*seconds > 0).then_some(Snooze { until_ms: at.ms + i64::from(*seconds) * 1000, cause });
        }),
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
