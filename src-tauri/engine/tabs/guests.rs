//! Sessions that run in a daemon or a worker: linking each to its tab, or listing it without one.

use std::path::PathBuf;

use super::{Engine, Patience, Session};
use crate::agents::Hosted;
use crate::process::{self, ProcessId, Running, Seat, Tab};
use crate::status::{Event, Facts, Happening, Stamp};
use crate::store::Guest;
use crate::{Result, clock, refusal};

/// A hook may take two locks, so it gives each a third of the time.
const GUEST_PATIENCE: Patience = Patience { lock: std::time::Duration::from_millis(160), ..Patience::HOOK };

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

fn is_host_to(session: &Session, guest: &Guest) -> bool {
    session.host.is_some() && shows(session, &guest.agent, guest.facts.session_id())
}

impl Engine {
    fn tab_of(&self, owner: ProcessId) -> Option<Tab> {
        match self.survey().seat(owner.pid) {
            Seat::Tab(tab) if tab.owner.process.id == owner => Some(tab),
            _ => None,
        }
    }

    /// The tab that shows the guest now, as opposed to one that has moved on to another session.
    fn linked_tab(&self, guest: &Guest) -> Option<Tab> {
        self.tab_of(guest.tab?).filter(|tab| shows(&self.session(tab, ""), &guest.agent, guest.facts.session_id()))
    }

    pub(super) fn hear_guest(&self, host: &Running, event: &Event, at: Stamp) -> Result<Option<Tab>> {
        let (agent, session_id) = (host.agent, &event.about.session_id);
        let Some(hosting) = agent.hosting().filter(|_| !session_id.is_empty()) else { return Ok(None) };
        let key = Guest::key(agent.name(), session_id);
        let lock = self.store.lock_guest(&key, GUEST_PATIENCE.lock)?;
        let mut guest = self.store.guest(&key).unwrap_or_else(|| Guest {
            agent: agent.name().to_owned(),
            boot: process::boot_id().to_owned(),
            ..Guest::default()
        });
        guest.host = host.process.id;
        // So that the link can be looked for by what this very event says.
        guest.facts.hear(&Event { happening: None, ..event.clone() }, at);
        guest.facts.found.session_id.clone_from(session_id);

        let is_from_user =
            event.thread.is_empty() && matches!(event.happening, Some(Happening::Opened | Happening::Prompted { .. }));
        let mut tabs = Vec::new();
        let tab = if is_from_user {
            let folder = host.folder(&self.paths.home);
            let is_kin =
                |tab: &&Tab| tab.owner.agent.name() == agent.name() && tab.owner.folder(&self.paths.home) == folder;
            tabs = self.survey().tabs().iter().filter(is_kin).map(|tab| self.session(tab, "")).collect();
            hosting
                .link(&Hosted { folder: &folder, host, guest: &guest, now_ms: at.ms }, &tabs)
                .map(|session| session.tab.clone())
        } else {
            self.linked_tab(&guest)
        };
        guest.tab = tab.as_ref().map(|tab| tab.owner.process.id).or(guest.tab);
        self.hear(&mut guest.facts, event, at);
        self.store.save_guest(&key, &guest, &lock)?;

        let Some(tab) = tab else { return Ok(None) };
        self.observe(&tab, GUEST_PATIENCE, at, |session| {
            session.host = Some(guest.host);
            session.facts.take_session(&guest.facts);
            // The session has ended, but the tab's own process has not.
            if guest.facts.hooks.closed() {
                session.facts.hear(
                    &Event { happening: Some(Happening::Opened), ..Event::default() },
                    Stamp { ns: at.ns + 1, ..at },
                );
            }
        })?;
        let is_left = |other: &&Session| other.tab.tty != tab.tty && is_host_to(other, &guest);
        tabs.iter().filter(is_left).try_for_each(|left| self.vacate(&left.tab, &guest, at))?;
        Ok(Some(tab))
    }

    /// Puts a tab back at an empty prompt after its session has moved to another.
    fn vacate(&self, tab: &Tab, guest: &Guest, at: Stamp) -> Result<()> {
        self.observe(tab, Patience::RELAY, at, |session| {
            if is_host_to(session, guest) {
                session.facts.take_session(&Facts::default());
                session.facts.found.session_id.clear();
                session.facts.hear(&Event { happening: Some(Happening::Opened), ..Event::default() }, at);
            }
        })
    }

    /// The tab of a caller that runs under `host`, by the session id in the caller's variables.
    pub(super) fn callers_linked_tab(&self, host: &Running) -> Option<Tab> {
        let session_id = std::env::var(host.agent.hosting()?.session_variable()).ok()?;
        self.linked_tab(&self.store.guest(&Guest::key(host.agent.name(), &session_id))?)
    }

    pub fn tabless<'a>(&self, sessions: impl Iterator<Item = &'a Session> + Clone) -> Vec<Tabless> {
        let now_ms = clock::now().ms;
        let listed = |mut guest: Guest| {
            let host = self.survey().recognise(guest.host.alive()?)?;
            let state_file = self.read_evidence(&host, None, &mut guest.facts);
            let hosted = Hosted { folder: &host.folder(&self.paths.home), host: &host, guest: &guest, now_ms };
            host.agent.hosting()?.is_listed(&hosted).then_some(())?;
            Some(Tabless { host, facts: guest.facts, state_file })
        };
        // A tab can show a worker's file before any hook has linked the two.
        let is_shown = |guest: &Guest| {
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
        let lock = self.store.lock_guest(key, Patience::other_tab().lock)?;
        let mut guest = self.store.guest(key).ok_or_else(|| refusal!("that session has ended"))?;
        guest.facts.visit(clock::now());
        self.store.save_guest(key, &guest, &lock)
    }
}
