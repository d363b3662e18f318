//! Gathers what is known about a tab now: its record, its agent's file and its process.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Engine, Tabless};
use crate::agents::Running;
use crate::agents::{Reading, Role};
use crate::owners::Tab;
use crate::process::{self, ProcessId};
use crate::status::{
    About, Color, Declaration, Declared, Event, EventKind, Facts, Latest, Shown, Stamp, Ticket, Variant, Wording,
    fit_label,
};
use crate::store::legacy::{self, Legacy};
use crate::store::{DaemonRecord, Record, Stored};
use crate::terminal_status::iterm_titles::Titles;
use crate::{clock, git};

/// Where a tab's stored status came from, or why it has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Canonical,
    Missing,
    Invalid,
    OwnerChanged,
    Legacy,
    LegacyStale,
    LegacyEmpty,
    LegacyConflict,
}

impl Source {
    pub fn is_damaged(self) -> bool {
        matches!(self, Self::Invalid | Self::OwnerChanged | Self::LegacyConflict)
    }
}

#[derive(Clone)]
pub struct Session {
    pub tab: Tab,
    pub source: Source,
    /// The present owner's record.
    pub record: Option<Record>,
    /// The record that the tab's file holds for another process.
    pub(crate) usurper: Option<Box<Record>>,
    pub facts: Facts,
    /// The agent's own file, where it keeps one.
    pub state_file: Option<PathBuf>,
    /// The daemon or worker that runs the session, if the owner only shows it.
    pub host: Option<ProcessId>,
}

/// A session with a tab or without one, as a row or a dot needs it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub owner: &'a Running,
    pub facts: &'a Facts,
    /// `None` if it has no tab.
    pub in_tab: Option<&'a Session>,
}

impl View<'_> {
    /// The same for as long as the session lives.
    pub fn key(&self) -> String {
        if self.in_tab.is_some() {
            self.owner.process.id.to_string()
        } else {
            DaemonRecord::key(self.owner.agent.name(), self.facts.session_id())
        }
    }

    pub fn source(&self) -> Source {
        self.in_tab.map_or(Source::Canonical, |session| session.source)
    }
}

impl Tabless {
    pub fn view(&self) -> View<'_> {
        View { owner: &self.host, facts: &self.facts, in_tab: None }
    }
}

impl Session {
    pub fn view(&self) -> View<'_> {
        View { owner: &self.tab.owner, facts: &self.facts, in_tab: Some(self) }
    }

    pub fn shown(&self, engine: &Engine, now_ms: i64) -> Shown {
        Shown::of(&self.facts, &engine.config, now_ms)
    }

    /// Whether `status`, or terminal_status.py before it, was called for this session.
    pub fn has_called(&self) -> bool {
        self.record.as_ref().is_some_and(|record| record.own.as_ref().is_none_or(|own| own.called))
    }

    /// A status that only the user can put right, which nothing automatic may overwrite.
    pub fn is_ambiguous(&self) -> bool {
        matches!(self.source, Source::Invalid | Source::LegacyConflict)
    }
}

impl Engine {
    /// Those of every tab, each with a name of its own.
    pub(crate) fn sessions(&self, titles: &Titles) -> Vec<Session> {
        // Read while the kernel still lists processes, which takes as long.
        let mut sessions = Vec::new();
        let tabs = self.owners().tabs_among(process::on_terminals_as_they_come(), |running| {
            if let Some(tty) = running.process.tty.clone().filter(|_| running.role == Role::Interactive) {
                let title = titles.of(&tty);
                sessions.push(self.session(&Tab { tty, owner: running.clone() }, title));
            }
        });
        // In place, since a session is kilobytes to move.
        let owners: BTreeSet<_> = tabs.iter().map(|tab| tab.owner.process.id).collect();
        sessions.retain(|session| owners.contains(&session.tab.owner.process.id));
        sessions.sort_by_cached_key(|session| session.tab.tty.clone());
        tell_apart(&mut sessions);
        sessions
    }

    /// `live_title` is what the terminal shows, where it was asked.
    pub fn session(&self, tab: &Tab, live_title: &str) -> Session {
        let id = tab.owner.process.id;
        let tickets = &self.config.tickets;
        let (source, record, usurper) = match self.store.read(&tab.tty) {
            Stored::Record(record) if !record.belongs_to(id) || record.owner.runtime != tab.owner.agent.name() => {
                let aside = self.store.read_aside(id).filter(|aside| aside.belongs_to(id));
                (if aside.is_some() { Source::Canonical } else { Source::OwnerChanged }, aside, Some(record))
            }
            Stored::Record(record)
                if tickets.check_stored && !record.ticket.is_empty() && !tickets.is_id(&record.ticket) =>
            {
                (Source::Invalid, None, None)
            }
            Stored::Record(record) => (Source::Canonical, Some(*record), None),
            Stored::Invalid => (Source::Invalid, None, None),
            Stored::Missing => {
                let aside = self.store.read_aside(id).filter(|aside| aside.belongs_to(id));
                (if aside.is_some() { Source::Canonical } else { Source::Missing }, aside, None)
            }
        };
        let facts = self.facts_of(tab, record.as_ref());
        let host = record.as_ref().and_then(|record| record.own.as_ref()?.host);
        let mut session = Session { tab: tab.clone(), source, record, usurper, facts, state_file: None, host };
        if source == Source::Missing && self.keeps_mirrors() {
            session.source = self.adopt_legacy(&mut session, live_title);
        }
        self.look_around(&mut session);
        session
    }

    fn facts_of(&self, tab: &Tab, record: Option<&Record>) -> Facts {
        let own = record.and_then(|record| record.own.as_ref());
        let mut facts = own.map(|own| own.facts.clone()).unwrap_or_else(|| {
            let id = tab.owner.process.id;
            let mut facts = Facts::default();
            facts.started_ms = id.started_ms();
            let cwd = process::cwd(id.pid).filter(|_| !tab.owner.agent.is_remote());
            facts.found.cwd = cwd.unwrap_or_default().to_string_lossy().into_owned();
            facts
        });
        // To terminal_status.py, all that a record shows was declared.
        if let Some(record) = record.filter(|record| own.is_none_or(|own| own.issued_ns != record.issued_ns)) {
            let at =
                Stamp { ns: record.issued_ns, ms: clock::parse_iso(&record.updated_at).unwrap_or(facts.started_ms) };
            self.adopt(&mut facts, record.state, &record.label, record.variant, at);
            let bound_ms = (record.ticket_at.as_f64().unwrap_or(0.0) * 1000.0) as i64;
            if bound_ms != 0 || !record.ticket.is_empty() {
                Latest::offer(
                    &mut facts.bound_ticket,
                    Stamp { ms: bound_ms, ..at },
                    Ticket::new(&record.ticket, &record.ticket_source),
                );
            }
        }
        facts.follow_clock(clock::now());
        facts
    }

    fn adopt(&self, facts: &mut Facts, color: Color, label: &str, variant: Variant, at: Stamp) {
        let label = if label == self.config.default_label(color) { String::new() } else { fit_label(label) };
        facts.declarations.add(at, Declaration::Set(Declared::new(color, &label, variant, at)));
    }

    fn adopt_legacy(&self, session: &mut Session, live_title: &str) -> Source {
        let (tab, facts) = (&session.tab, &mut session.facts);
        match legacy::read(&self.paths.home, tab.owner.agent.name(), &tab.tty, facts.started_ms) {
            Legacy::Missing => Source::Missing,
            Legacy::Stale => Source::LegacyStale,
            Legacy::Empty => Source::LegacyEmpty,
            Legacy::Status { color, .. } if ![Color::None, color].contains(&Color::of_title(live_title)) => {
                Source::LegacyConflict
            }
            Legacy::Status { color, variant, label, ms } => {
                let ((label, ticket), at) = (self.config.tickets.split_label(&label), Stamp { ns: 0, ms });
                self.adopt(facts, color, label, variant, at);
                facts.bound_ticket = ticket.map(|id| Latest { at, value: Ticket::new(&id, "fresh_legacy_label") });
                Source::Legacy
            }
        }
    }

    pub(super) fn look_around(&self, session: &mut Session) {
        // A daemon that dies takes its turns with it, and says nothing.
        if session.host.take_if(|host| host.alive().is_none()).is_some() {
            let (now, activity) = (clock::now(), session.facts.observed(clock::now().ms).activity);
            if activity.is_in_turn() {
                session.facts.apply_event(&Event { kind: Some(EventKind::Interrupted), ..Event::default() }, now);
            }
        }
        session.state_file = self.read_evidence(&session.tab.owner, session.host, &mut session.facts);
    }

    /// Adds what no event brings. Returns the agent's own file.
    pub(super) fn read_evidence(&self, owner: &Running, host: Option<ProcessId>, facts: &mut Facts) -> Option<PathBuf> {
        let folder = owner.folder(&self.paths.home);
        let Reading { file, about, report, is_unhooked, traces } = owner.agent.read(&folder, owner, facts);
        // The kernel dates a start to the hundredth of a second.
        let connected_ms = self.manifest.connected_ms(owner.agent.name(), &folder);
        facts.connected = !is_unhooked && connected_ms.is_some_and(|ms| ms <= facts.started_ms + 10);
        if let Some(about) = about {
            let cwd = if about.cwd.is_empty() { std::mem::take(&mut facts.found.cwd) } else { about.cwd };
            facts.found = About { cwd, ..about };
        }
        // What was written before the clock was set back is in the facts already, under a corrected time.
        let now = clock::now();
        report.into_iter().filter(|report| !now.is_well_before(report.ms)).for_each(|report| facts.read(report));
        for (thread, mut trace) in traces {
            trace.turn_ended_ms.take_if(|ms| now.is_well_before(*ms));
            trace.calls_ended_ms.take_if(|ms| now.is_well_before(*ms));
            facts.trace(thread, trace);
        }
        self.notice_approval(owner, host, facts);
        if self.reads_projects && Path::new(facts.cwd()).is_absolute() {
            facts.branch = git::branch(Path::new(facts.cwd()), &self.store).unwrap_or_default();
        }
        let tickets = &self.config.tickets;
        let in_arguments = tickets.in_arguments(&owner.arguments).map(|id| Ticket::new(&id, "arguments"));
        let branch = Some(&facts.branch).filter(|branch| !branch.is_empty());
        facts.found_ticket = in_arguments.or_else(|| Some(Ticket::new(&tickets.in_branch(branch?)?, "branch")));
        file
    }
}

/// Gives sessions of one name their branch where that tells them apart, else a number by age.
pub fn tell_apart<'a>(sessions: impl IntoIterator<Item = &'a mut Session>) {
    let mut by_name: BTreeMap<String, Vec<&mut Session>> = BTreeMap::new();
    for session in sessions {
        by_name.entry(session.facts.plain_name()).or_default().push(session);
    }
    for mut namesakes in by_name.into_values() {
        namesakes.sort_by_key(|session| session.tab.owner.process.id);
        let branches: Vec<_> = namesakes.iter().map(|session| session.facts.branch.clone()).collect();
        let mut number = 0;
        for (session, branch) in namesakes.into_iter().zip(&branches) {
            let is_telling = branches.len() > 1
                && !branch.is_empty()
                && branches.iter().filter(|other| *other == branch).count() == 1;
            number += usize::from(!is_telling);
            session.facts.name_suffix = match number {
                _ if is_telling => format!(" ({branch})"),
                1 => String::new(),
                _ => format!(" {number}"),
            };
        }
    }
}
