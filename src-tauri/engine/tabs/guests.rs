//! Sessions that run in a daemon or a worker: linking each to its tab, or listing it without one.

use std::path::PathBuf;

use super::{Engine, Session, Timeouts};
use crate::agents::Running;
use crate::agents::{Candidate, DaemonSession};
use crate::owners::{CallerPlace, Tab};
use crate::process::{self, ProcessId};
use crate::status::{Event, EventKind, Facts, Stamp};
use crate::store::DaemonRecord;
use crate::{Result, clock, refusal};

/// A hook may take two locks, so it gives each a third of the time.
const GUEST_PATIENCE: Timeouts = Timeouts { lock: std::time::Duration::from_millis(160), ..Timeouts::HOOK };

/// A live session that no tab shows.
#[derive(Clone)]
pub struct Tabless {
    pub host: Running,
    pub facts: Facts,
    pub state_file: Option<PathBuf>,
}

fn shows(session: &Session, agent: &str, session_id: &str) -> bool {
    session.tab.owner.agent.name() == agent && session.facts.session_id() == session_id
}

fn is_host_to(session: &Session, guest: &DaemonRecord) -> bool {
    session.host.is_some() && shows(session, &guest.agent, guest.facts.session_id())
}

impl Engine {
    fn tab_of(&self, owner: ProcessId) -> Option<Tab> {
        match self.owners().place_of(owner.pid) {
            CallerPlace::Tab(tab) if tab.owner.process.id == owner => Some(tab),
            _ => None,
        }
    }

    /// The tab that shows the guest now, as opposed to one that has moved on to another session.
    fn linked_tab(&self, guest: &DaemonRecord) -> Option<Tab> {
        self.tab_of(guest.tab?).filter(|tab| shows(&self.session(tab, ""), &guest.agent, guest.facts.session_id()))
    }

    pub(super) fn hear_guest(&self, host: &Running, event: &Event, at: Stamp) -> Result<Option<Tab>> {
        let (agent, session_id) = (host.agent, &event.about.session_id);
        let Some(hosting) = agent.daemon().filter(|_| !session_id.is_empty()) else { return Ok(None) };
        let key = DaemonRecord::key(agent.name(), session_id);
        let lock = self.store.lock_guest(&key, GUEST_PATIENCE.lock)?;
        let mut guest = self.store.guest(&key).unwrap_or_else(|| DaemonRecord {
            agent: agent.name().to_owned(),
            boot: process::boot_id().to_owned(),
            ..DaemonRecord::default()
        });
        guest.host = host.process.id;
        // So that the link can be looked for by what this very event says.
        guest.facts.apply_event(&Event { kind: None, ..event.clone() }, at);
        guest.facts.found.session_id.clone_from(session_id);

        let is_from_user =
            event.thread.is_empty() && matches!(event.kind, Some(EventKind::Opened | EventKind::Prompted { .. }));
        let mut tabs = Vec::new();
        let tab = if is_from_user {
            let folder = host.folder(&self.paths.home);
            let is_kin =
                |tab: &&Tab| tab.owner.agent.name() == agent.name() && tab.owner.folder(&self.paths.home) == folder;
            tabs = self.owners().tabs().iter().filter(is_kin).map(|tab| self.session(tab, "")).collect();
            let candidates: Vec<_> = tabs
                .iter()
                .map(|session: &Session| Candidate {
                    owner: &session.tab.owner,
                    tty: &session.tab.tty,
                    facts: &session.facts,
                    is_linked: session.host.is_some(),
                })
                .collect();
            hosting
                .link(
                    &DaemonSession { folder: &folder, host, facts: &guest.facts, last_tab: guest.tab, now_ms: at.ms },
                    &candidates,
                )
                .map(|found| Tab { tty: found.tty.clone(), owner: found.owner.clone() })
        } else {
            self.linked_tab(&guest)
        };
        guest.tab = tab.as_ref().map(|tab| tab.owner.process.id).or(guest.tab);
        self.apply_event(&mut guest.facts, event, at);
        self.store.save_guest(&key, &guest, &lock)?;

        let Some(tab) = tab else { return Ok(None) };
        self.observe(&tab, GUEST_PATIENCE, at, |session| {
            session.host = Some(guest.host);
            session.facts.take_session(&guest.facts);
            // The session has ended, but the tab's own process has not.
            if guest.facts.hooks.closed() {
                session.facts.apply_event(
                    &Event { kind: Some(EventKind::Opened), ..Event::default() },
                    Stamp { ns: at.ns + 1, ..at },
                );
            }
        })?;
        let is_left = |other: &&Session| other.tab.tty != tab.tty && is_host_to(other, &guest);
        tabs.iter().filter(is_left).try_for_each(|left| self.vacate(&left.tab, &guest, at))?;
        Ok(Some(tab))
    }

    /// Puts a tab back at an empty prompt after its session has moved to another.
    fn vacate(&self, tab: &Tab, guest: &DaemonRecord, at: Stamp) -> Result<()> {
        self.observe(tab, Timeouts::RELAY, at, |session| {
            if is_host_to(session, guest) {
                session.facts.take_session(&Facts::default());
                session.facts.found.session_id.clear();
                session.facts.apply_event(&Event { kind: Some(EventKind::Opened), ..Event::default() }, at);
            }
        })
    }

    /// The tab of a caller that runs under `host`, by the session id in the caller's variables.
    pub(super) fn callers_linked_tab(&self, host: &Running) -> Option<Tab> {
        let session_id = std::env::var(host.agent.daemon()?.session_variable()).ok()?;
        self.linked_tab(&self.store.guest(&DaemonRecord::key(host.agent.name(), &session_id))?)
    }

    pub fn tabless<'a>(&self, sessions: impl Iterator<Item = &'a Session> + Clone) -> Vec<Tabless> {
        let now_ms = clock::now().ms;
        let listed = |mut guest: DaemonRecord| {
            let host = self.owners().recognise(guest.host.alive()?)?;
            let state_file = self.read_evidence(&host, None, &mut guest.facts);
            let hosted = DaemonSession {
                folder: &host.folder(&self.paths.home),
                host: &host,
                facts: &guest.facts,
                last_tab: guest.tab,
                now_ms,
            };
            host.agent.daemon()?.is_listed(&hosted).then_some(())?;
            Some(Tabless { host, facts: guest.facts, state_file })
        };
        // A tab can show a worker's file before any hook has linked the two.
        let is_shown = |guest: &DaemonRecord| {
            let id = guest.facts.session_id();
            sessions.clone().any(|session| shows(session, &guest.agent, id) || session.facts.found.session_id == id)
        };
        let mut tabless: Vec<_> =
            self.store.guests().into_iter().filter(|guest| !is_shown(guest)).filter_map(listed).collect();
        tabless.sort_by_cached_key(|tabless| tabless.view().key());
        tabless
    }

    /// There is nowhere to jump to, but the user has now taken note of it.
    pub fn acknowledge_tabless(&self, key: &str) -> Result<()> {
        let lock = self.store.lock_guest(key, Timeouts::other_tab().lock)?;
        let mut guest = self.store.guest(key).ok_or_else(|| refusal!("that session has ended"))?;
        guest.facts.visit(clock::now());
        self.store.save_guest(key, &guest, &lock)
    }
}
