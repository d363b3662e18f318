//! Sessions that run in a daemon or a worker: keeping their facts, and copying them to the tab that shows each.

use std::time::Duration;

use super::commit::{Timeouts, apply_event, observe};
use crate::Engine;
use crate::agents::{Candidate, Daemon, DaemonSession, Running};
use crate::owners::{CallerPlace, Tab};
use crate::sessions::{self, Session};
use crate::status::{Event, EventKind, Facts, Stamp};
use crate::store::DaemonRecord;
use crate::{Result, clock, process, refusal};

/// Such a hook may take two locks, so it gives each a third of the time.
const TIMEOUTS: Timeouts = Timeouts { lock: Duration::from_millis(160), ..Timeouts::HOOK };

fn is_linked_to(session: &Session, record: &DaemonRecord) -> bool {
    session.daemon.is_some() && session.is(&record.agent, record.facts.session_id())
}

/// The tab that last showed the session, unless it has moved on to another.
fn linked_tab(engine: &Engine, record: &DaemonRecord) -> Option<Tab> {
    let CallerPlace::Tab(tab) = engine.owners().place_of(record.tab?.pid) else { return None };
    let still_shows_it = || sessions::of_tab(engine, &tab).is(&record.agent, record.facts.session_id());
    (Some(tab.owner.process.id) == record.tab && still_shows_it()).then_some(tab)
}

/// Asks the agent which of the sessions in its tabs is this one.
fn choose_tab(rules: &dyn Daemon, session: &DaemonSession, in_tabs: &[Session]) -> Option<Tab> {
    let candidates: Vec<_> = in_tabs
        .iter()
        .filter_map(|Session { owner, tty, facts, daemon, .. }| {
            Some(Candidate { owner, tty: tty.as_ref()?, facts, is_linked: daemon.is_some() })
        })
        .collect();
    rules.link(session, &candidates).map(|found| Tab::new(found.tty.clone(), found.owner.clone()))
}

/// Applies an event that came from `host`. Returns the tab that shows its session, if one does.
pub(super) fn hook(engine: &Engine, host: &Running, event: &Event, at: Stamp) -> Result<Option<Tab>> {
    let (agent, session_id, home) = (host.agent, &event.about.session_id, &engine.paths.home);
    let Some(rules) = agent.daemon().filter(|_| !session_id.is_empty()) else { return Ok(None) };
    let key = DaemonRecord::key(agent.name(), session_id);
    let lock = engine.store.lock_daemon_record(&key, TIMEOUTS.lock)?;
    let (known, is_measure) = (engine.store.daemon_record(&key), event.kind == Some(EventKind::Measured));
    // A measure may trail the end of its session, and must not bring that back.
    if is_measure && known.is_none() {
        return Ok(None);
    }
    let mut record = known.unwrap_or_else(|| DaemonRecord {
        agent: agent.name().to_owned(),
        boot: process::boot_id().to_owned(),
        ..DaemonRecord::default()
    });
    record.daemon = host.process.id;
    // The search for a tab needs the folder and the file that this event names, but the state from before it.
    if !is_measure {
        record.facts.apply_event(&Event { kind: None, ..event.clone() }, at);
    }
    record.facts.found.session_id.clone_from(session_id);

    // Only the user can move a session to another tab, so other events keep the link that there is.
    let is_from_user =
        event.thread.is_empty() && matches!(event.kind, Some(EventKind::Opened | EventKind::Prompted { .. }));
    let mut in_tabs = Vec::new();
    let tab = if is_from_user {
        let folder = &host.folder(home);
        let is_same_account = |tab: &&Tab| tab.owner.agent.name() == agent.name() && tab.owner.folder(home) == *folder;
        in_tabs =
            engine.owners().tabs().iter().filter(is_same_account).map(|tab| sessions::of_tab(engine, tab)).collect();
        let session = DaemonSession { folder, host, facts: &record.facts, last_tab: record.tab, now_ms: at.ms };
        choose_tab(rules, &session, &in_tabs)
    } else {
        linked_tab(engine, &record)
    };
    record.tab = tab.as_ref().map(|tab| tab.owner.process.id).or(record.tab);
    apply_event(engine, &mut record.facts, event, at);
    engine.store.save_daemon_record(&key, &record, &lock)?;

    let Some(tab) = tab else { return Ok(None) };
    observe(engine, &tab, TIMEOUTS, at, |session| {
        session.daemon = Some(record.daemon);
        session.facts.take_session(&record.facts);
        // The session has ended, but the tab's own process has not.
        if record.facts.hooks.closed() {
            session.facts.apply_event(&EventKind::Opened.into(), Stamp { ns: at.ns + 1, ..at });
        }
    })?;
    let was_left = |other: &&Session| other.tty.as_ref() != Some(&tab.tty) && is_linked_to(other, &record);
    in_tabs.iter().filter(was_left).filter_map(Session::tab).try_for_each(|left| vacate(engine, &left, &record, at))?;
    Ok(Some(tab))
}

/// Puts a tab back at an empty prompt after its session has moved to another.
fn vacate(engine: &Engine, tab: &Tab, record: &DaemonRecord, at: Stamp) -> Result<()> {
    observe(engine, tab, Timeouts::RELAY, at, |session| {
        if is_linked_to(session, record) {
            session.facts.take_session(&Facts::default());
            session.facts.found.session_id.clear();
            session.facts.apply_event(&EventKind::Opened.into(), at);
        }
    })
}

/// The tab of a caller that runs under `host`, by the session id in the caller's variables.
pub(super) fn callers_tab(engine: &Engine, host: &Running) -> Option<Tab> {
    let session_id = std::env::var(host.agent.daemon()?.session_variable()).ok()?;
    linked_tab(engine, &engine.store.daemon_record(&DaemonRecord::key(host.agent.name(), &session_id))?)
}

/// Marks a session seen although there is no tab to jump to.
pub fn acknowledge_tabless(engine: &Engine, key: &str) -> Result<()> {
    let lock = engine.store.lock_daemon_record(key, Timeouts::other_tab().lock)?;
    let mut record = engine.store.daemon_record(key).ok_or_else(|| refusal!("that session has ended"))?;
    record.facts.visit(clock::now());
    engine.store.save_daemon_record(key, &record, &lock)
}
