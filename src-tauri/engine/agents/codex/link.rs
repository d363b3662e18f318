//! Which tab shows a session of the shared daemon. No payload says, and no setting is changed for it.
//!
//! Each kind of evidence either names a tab or rules tabs out. A session stays without a tab until
//! exactly one is left.

use std::path::Path;

use super::{Codex, TERMINAL_THREADS, THREAD_VARIABLE, VALUED_FLAGS, channel, has_own_server, rollout, working_folder};
use crate::agents::command_line::subcommand;
use crate::agents::daemon::sole;
use crate::agents::{Candidate, Daemon, DaemonSession};
use crate::process;

/// A tty's time of last input is up to 8 s behind.
const INPUT_WINDOW_MS: i64 = 12_000;
/// A prompt that follows a turn this closely was queued, not typed just now.
const QUEUED_WITHIN_MS: i64 = 2000;
/// Where there is no list of sessions, these say how long a launch may take, and how far apart two must be.
const LAUNCH_MS: i64 = 10_000;
const LAUNCH_GAP_MS: i64 = 1000;

impl Daemon for Codex {
    fn session_variable(&self) -> &'static str {
        THREAD_VARIABLE
    }

    /// The session stays in its tab unless the user has just typed elsewhere. Otherwise the evidence counts from the
    /// strongest: a tab whose arguments resume it, the tab that was launching when it was made, the tab just typed in.
    fn link<'t>(&self, session: &DaemonSession, tabs: &'t [Candidate<'t>]) -> Option<&'t Candidate<'t>> {
        let facts = session.facts;
        let id = facts.session_id();
        let showing = tabs.iter().filter(|tab| tab.is_linked && tab.facts.session_id() == id);
        let current = showing.max_by_key(|tab| Some(tab.owner.process.id) == session.last_tab);
        let was_typed = facts.hooks.turn_ended_ms().is_none_or(|ms| session.now_ms - ms > QUEUED_WITHIN_MS);
        let has_input =
            |tab: &Candidate| tab.tty.last_input_ms().is_some_and(|ms| session.now_ms - ms < INPUT_WINDOW_MS);
        // A follow-up waits for the running command, or for an API error, which sends no Stop.
        if current.is_some_and(|tab| facts.hooks.is_mid_turn() || !was_typed || has_input(tab))
            || (current.is_some() && channel::is_untyped_turn(facts))
            || (current.is_none() && !rollout::could_be_a_terminals(facts))
        {
            return current;
        }

        let is_fresh = |tab: &Candidate| tab.facts.hooks.heard_at.is_none();
        let is_client = |tab: &Candidate| !has_own_server(&tab.owner.arguments) && (tab.is_linked || is_fresh(tab));
        let is_in_folder = |tab: &Candidate| {
            let folder = process::cwd(tab.owner.process.id.pid).map(|cwd| working_folder(&tab.owner.arguments, &cwd));
            folder.is_some_and(|folder| Path::new(facts.cwd()).canonicalize().ok() == Some(folder))
        };
        let resumes_it = |tab: &&Candidate| is_fresh(tab) && tab.owner.arguments.iter().any(|word| word == id);
        let launched_it = || {
            let launching = launching_when_made(session, tabs).filter(|_| session.last_tab.is_none())?;
            sole(launching.into_iter().filter(|tab| is_client(tab) && is_fresh(tab) && is_in_folder(tab)))
        };
        // The user may have typed /new or /resume, but not in a tab that is in the middle of another turn.
        let is_at_prompt = |tab: &Candidate| !tab.facts.observed(session.now_ms).activity.is_in_turn();
        let was_typed_in = |tab: &&Candidate| was_typed && has_input(tab) && is_at_prompt(tab) && is_in_folder(tab);
        let clients = || tabs.iter().filter(|tab| is_client(tab));
        let resumed_it = sole(clients().filter(resumes_it));
        resumed_it.or_else(launched_it).or_else(|| sole(clients().filter(was_typed_in))).or(current)
    }

    /// The daemon keeps a session for a minute after its tab has quit.
    fn is_listed(&self, session: &DaemonSession) -> bool {
        let activity = session.facts.observed(session.now_ms).activity;
        let is_left_behind = session.last_tab.is_some() && !activity.is_in_turn();
        // A side chat can be heard before its parent, whose tab is then not known.
        let has_spoken = session.facts.hooks.has_told_activity() || activity.is_in_turn();
        has_spoken && !is_left_behind && rollout::could_be_a_terminals(session.facts)
    }
}

/// A UUIDv7 begins with the millisecond at which it was made.
pub(super) fn made_ms(id: &str) -> Option<i64> {
    let digits = id.get(..13).filter(|_| id.get(13..15) == Some("-7"))?.replace('-', "");
    i64::from_str_radix(&digits, 16).ok()
}

/// The tabs that had started, and had no session yet, when this one was made.
fn launching_when_made<'t>(session: &DaemonSession, tabs: &'t [Candidate<'t>]) -> Option<Vec<&'t Candidate<'t>>> {
    let made = made_ms(session.facts.session_id())?;
    let makes_one =
        |tab: &&Candidate| subcommand(&tab.owner.arguments, VALUED_FLAGS) != "resume" && tab.facts.started_ms <= made;
    let mut launched: Vec<_> = tabs.iter().filter(makes_one).collect();
    launched.sort_by_key(|tab| tab.facts.started_ms);
    let starts: Vec<_> = launched.iter().map(|tab| tab.facts.started_ms).collect();
    let first_waiting = if let Ok(entries) = std::fs::read_dir(session.folder.join(TERMINAL_THREADS)) {
        let sessions = entries.flatten().filter_map(|entry| made_ms(entry.file_name().to_str()?));
        first_waiting(&starts, sessions.filter(|&ms| ms < made).collect())
    } else {
        // No session can be made before the daemon is up, so tabs that waited for it launched together.
        let ready = |start: i64| start.max(session.host.process.id.started_ms().min(made));
        let last = ready(*starts.last()?);
        starts.partition_point(|&start| made - last <= LAUNCH_MS && ready(start) < last - LAUNCH_GAP_MS)
    };
    Some(launched.split_off(first_waiting))
}

/// Each tab makes one session as it launches. Whenever as many sessions have been made as tabs were
/// waiting, all of those have theirs. Returns the index of the first tab that may still be waiting.
fn first_waiting(starts: &[i64], mut sessions: Vec<i64>) -> usize {
    sessions.sort_unstable();
    let (mut first, mut served) = (0, 0);
    for made in sessions {
        let started = starts.partition_point(|&start| start <= made);
        served = started.min(served + 1);
        if served == started {
            first = started;
        }
    }
    first
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_tells_when_it_was_made() {
        assert_eq!(
            made_ms("01a2ac9c-2b0f-7822-beb2-07986075edfe"),
            crate::clock::parse_iso("2026-12-25T09:50:45.519Z")
        );
        assert_eq!(made_ms("101decb1-86c5-4104-92a7-9316733cba42"), None);
    }

    #[test]
    fn tabs_that_launched_together_are_not_told_apart() {
        assert_eq!(first_waiting(&[10, 20], vec![1, 2, 15]), 1);
        assert_eq!(first_waiting(&[10, 20], vec![21]), 0);
        assert_eq!(first_waiting(&[10, 20, 30], vec![21, 22]), 2);
        assert_eq!(first_waiting(&[10, 30], vec![11, 12, 13]), 1);
    }
}
