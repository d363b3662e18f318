//! What the user can do to a session from a row or from the command line.

use std::time::Duration;

use serde::Deserialize;

use crate::Engine;
use crate::owners::Tab;
use crate::sessions::Session;
use crate::status::{
    Color, Declaration, Declared, Group, Handling, Parking, Reminder, ReminderKind, Snooze, Stamp, Variant,
};
use crate::tabs::{LockedTab, Set, Timeouts, Write};
use crate::{Result, clock, refusal, sessions};

const LONGEST_SNOOZE: Duration = Duration::from_secs(30 * 86_400);

#[derive(Clone, Debug, PartialEq, Deserialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Snoozes it for this many seconds; 0 wakes it.
    Snooze(u32),
    Park,
    Unpark,
    Clear,
    Seen,
    Unread,
    /// An empty name gives the session its own name back.
    Rename(String),
    /// Only a restore gives this, with the id of the session that it has resumed.
    #[serde(skip)]
    Remind(Reminder, String),
}

/// Takes one action back.
pub struct Undo {
    tab: Tab,
    before: Handling,
    after: Handling,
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

pub fn act(engine: &Engine, tab: &Tab, action: &Action) -> Result<Undo> {
    let (mut locked, at) = (LockedTab::open(engine, tab, Timeouts::other_tab())?, clock::now());
    let before = locked.session.facts.handling();
    apply(engine, &mut locked.session, action, at)?;
    locked.commit(if *action == Action::Clear { Write::Declaration } else { Write::Observation }, at)?;
    Ok(Undo { tab: tab.clone(), before, after: locked.session.facts.handling() })
}

fn apply(engine: &Engine, session: &mut Session, action: &Action, at: Stamp) -> Result<()> {
    let (shown, facts) = (session.shown(engine, at.ms), &mut session.facts);
    let mut declare =
        |color| facts.declarations.add(at, Declaration::Set(Declared::new(color, "", Variant::Plain, at)));
    match action {
        Action::Snooze(seconds) => {
            let until_ms = at.ms + i64::from(*seconds) * 1000;
            facts.snooze = (*seconds > 0).then_some(Snooze { until_ms, cause: shown.cause() });
        }
        Action::Park => facts.parking = Some(Parking { at, is_on_dialog: shown.observed.activity.is_dialog() }),
        Action::Unpark if shown.declared.is_some_and(|declared| declared.color == Color::Pink) => declare(Color::Green),
        Action::Unpark => facts.parking = None,
        Action::Clear if shown.observed.activity.is_dialog() => {
            return Err(refusal!("an open dialog cannot be cleared"; "park or snooze it"));
        }
        Action::Clear => declare(Color::None),
        Action::Seen => {
            facts.visit(at);
            if shown.group == Group::Needs {
                facts.forget_reminder();
            }
        }
        Action::Unread if !matches!(shown.group, Group::Idle | Group::Finished) => {
            return Err(refusal!("only a session that is finished or idle can be marked unread"));
        }
        Action::Unread => {
            let line = if shown.reason.is_empty() { shown.observed.detail } else { shown.reason };
            let reminder = Reminder { kind: ReminderKind::Unread, line, since_ms: Some(shown.since_ms) };
            let session_id = facts.session_id().to_owned();
            facts.remind(reminder, &session_id, at);
        }
        Action::Rename(name) => {
            Set { label: name.clone(), ..Set::default() }.check()?;
            facts.rename(name);
            sessions::refresh_evidence(engine, session);
        }
        Action::Remind(reminder, session_id) => facts.remind(reminder.clone(), session_id, at),
    }
    Ok(())
}

impl Undo {
    pub fn apply(&self, engine: &Engine) -> Result<()> {
        let mut locked = LockedTab::open(engine, &self.tab, Timeouts::other_tab())?;
        locked.session.facts.take_back(&self.before, &self.after);
        sessions::refresh_evidence(engine, &mut locked.session);
        locked.commit(Write::Declaration, clock::now()).map(drop)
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
