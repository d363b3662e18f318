//! The sessions that one usage limit or outage has stopped, as one row.

use std::sync::Arc;

use serde::Serialize;

use super::Tile;
use crate::sessions::Session;
use crate::status::{Group, Shown, StopCause};
use crate::{Engine, clock, inbox, text};

/// An agent that goes on by itself has done so by this long after its limit's reset.
const OWN_RESUMING_MS: i64 = 5 * 60_000;

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct Incident {
    /// It stands in lists in place of the members, whose `cause` is its key.
    pub row: Tile,
    pub members: Vec<String>,
    /// So many can be given a prompt, and will not go on by themselves.
    pub continuable: usize,
    pub resuming_alone: usize,
    /// Why the others cannot be continued.
    pub why_not: Option<String>,
    /// So many are yet to get their prompt, the first of them at `continues_at`.
    pub planned: usize,
    pub continues_at: Option<String>,
    /// Why a prompt did not arrive.
    pub failure: Option<String>,
}

/// Sessions with the same key were stopped by the same thing.
pub(crate) fn cause_key(engine: &Engine, session: &Session, shown: &Shown) -> Option<String> {
    let is_shown = matches!(shown.group, Group::Needs | Group::Snoozed);
    let cause = shown.observed.stop_cause().filter(|_| is_shown && !shown.is_ruled_by_declaration())?;
    let (agent, place) = (session.agent().name(), session.remote_place().unwrap_or_default());
    let scope = match cause {
        StopCause::Limit => format!("{agent} {place} {}", session.owner.folder(&engine.paths.home).display()),
        StopCause::Outage => agent.to_owned(),
        StopCause::Network => place.to_owned(),
    };
    Some(format!("incident-{:08x}", text::hash(format!("{cause:?} {scope} {:?}", shown.group).bytes())))
}

/// Whether the agent will take the session up again with no word from us.
pub(crate) fn resumes_alone(session: &Session, shown: &Shown, now_ms: i64) -> bool {
    let is_awaited = |reset_ms| now_ms < reset_ms + OWN_RESUMING_MS;
    session.agent().spec().resumes_after_limit
        && session.usage().resets_ms(shown.observed.activity).is_some_and(is_awaited)
}

/// A member has its tile, its session and what that shows.
type Member<'a> = (&'a Tile, &'a Session, &'a Shown);

/// `all` is in the board's order. One session alone is no incident, unless it waits to be continued.
pub(super) fn incidents(engine: &Engine, all: &[(Arc<Tile>, &Session)], now_ms: i64) -> Vec<Incident> {
    let stopped = all.iter().filter(|(tile, _)| tile.cause.is_some());
    let stopped = Vec::from_iter(stopped.map(|(tile, session)| (&**tile, *session, session.shown(engine, now_ms))));
    let mut keys: Vec<&String> = Vec::new();
    for key in stopped.iter().filter_map(|(tile, ..)| tile.cause.as_ref()) {
        keys.extend((!keys.contains(&key)).then_some(key));
    }
    let of_key = |key: &String| {
        let members = stopped.iter().filter(|(tile, ..)| tile.cause.as_ref() == Some(key));
        incident(engine, key, &Vec::from_iter(members.map(|(tile, session, shown)| (*tile, *session, shown))), now_ms)
    };
    keys.into_iter()
        .map(of_key)
        .filter(|its| its.members.len() > 1 || its.planned > 0 || its.failure.is_some())
        .collect()
}

fn incident(engine: &Engine, key: &str, members: &[Member], now_ms: i64) -> Incident {
    let (first, session, shown) = members[0];
    let sessions = text::count(members.len(), "session");
    let name = match shown.observed.stop_cause() {
        Some(StopCause::Limit) => format!("{sessions} stopped at {}'s usage limit", session.agent().display_name()),
        Some(StopCause::Outage) => {
            format!("{sessions} stopped by an outage of {}'s API", session.agent().display_name())
        }
        _ => format!("{sessions} could not connect"),
    };
    let reset_ms =
        members.iter().filter_map(|(_, session, shown)| session.usage().resets_ms(shown.observed.activity)).max();
    let reason = match reset_ms {
        Some(ms) if ms <= now_ms => "It has reset".to_owned(),
        Some(ms) => format!("It resets at {}", clock::time_ahead(ms, now_ms)),
        None => first.reason.clone(),
    };
    let (alone, others): (Vec<&Member>, Vec<_>) =
        members.iter().partition(|(_, session, shown)| resumes_alone(session, shown, now_ms));
    let refusals: Vec<_> =
        others.iter().filter_map(|(_, session, _)| inbox::channel_of(engine, session).err()).collect();
    let plans = members.iter().filter_map(|(_, session, shown)| session.facts.standing_continuation(&shown.observed));
    let due = plans.clone().filter_map(|plan| plan.due_ms);
    Incident {
        row: Tile {
            key: key.to_owned(),
            cause: Some(key.to_owned()),
            name,
            reason,
            since_ms: members.iter().map(|(tile, ..)| tile.since_ms).max().unwrap_or_default(),
            resets_at: reset_ms.map(clock::iso),
            ..first.look_alone()
        },
        members: members.iter().map(|(tile, ..)| tile.key.clone()).collect(),
        continuable: others.len() - refusals.len(),
        resuming_alone: alone.len(),
        why_not: refusals.into_iter().next(),
        planned: due.clone().count(),
        continues_at: due.min().map(clock::iso),
        failure: plans.into_iter().find_map(|plan| plan.failure.clone()),
    }
}
