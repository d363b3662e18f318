//! Gathers what is known about one session: its record, its agent's file, its process and its branch.

use std::path::{Path, PathBuf};

use super::approval::notice_approval;
use super::screen::notice_screen;
use super::{Session, names};
use crate::Engine;
use crate::agents::{DaemonSession, Launched, Progress, Reading, Role, Running};
use crate::config::Config;
use crate::owners::Tab;
use crate::status::{
    About, Declaration, Declared, EventKind, Face, Facts, Latest, Stamp, StartPhase, Ticket, Wording, fit_label,
};
use crate::store::{DaemonRecord, Record, RecordSource, Stored};
use crate::{clock, process};

/// Reads the tab's record, the agent's own file and the project's branch. While a dialog is open, it may also look
/// through the process table.
pub fn of_tab(engine: &Engine, tab: &Tab) -> Session {
    let (id, tickets) = (tab.owner.process.id, &engine.config.tickets);
    let from_aside = |otherwise| match engine.store.read_aside(id).filter(|aside| aside.belongs_to(id)) {
        Some(aside) => (RecordSource::Canonical, Some(aside)),
        None => (otherwise, None),
    };
    let is_bad_ticket = |id: &str| tickets.check_stored && !id.is_empty() && !tickets.is_id(id);
    let ((mut source, record), other_owners_record) = match engine.store.read(&tab.tty) {
        Stored::Record(record) if !record.belongs_to(id) || record.owner.runtime != tab.owner.agent.name() => {
            (from_aside(RecordSource::OwnerChanged), Some(record))
        }
        Stored::Record(record) if !is_bad_ticket(&record.ticket) => ((RecordSource::Canonical, Some(*record)), None),
        Stored::Record(_) | Stored::Invalid => ((RecordSource::Invalid, None), None),
        Stored::Missing => (from_aside(RecordSource::Missing), None),
    };
    let mut facts = facts_of(engine, tab, record.as_ref());
    if let (RecordSource::Missing, Some(mirror)) = (source, engine.mirror) {
        source = mirror.read(engine, tab, &mut facts);
    }
    let mut session = Session {
        owner: tab.owner.clone(),
        tty: Some(tab.tty.clone()),
        daemon: record.as_ref().and_then(|record| record.dotbar.as_ref()?.daemon),
        facts,
        source,
        record,
        other_owners_record,
        state_file: None,
        written_usage: None,
        kin: Default::default(),
    };
    refresh_evidence(engine, &mut session);
    session.enter_far(tab);
    session
}

/// The sessions of daemons that none of `in_tabs` shows, and that the user would want to see all the same.
pub(crate) fn tabless<'a>(engine: &Engine, in_tabs: impl Iterator<Item = &'a Session> + Clone) -> Vec<Session> {
    // A tab can show a worker's file before any hook has linked the two.
    let is_shown = |record: &DaemonRecord| {
        let id = record.facts.session_id();
        in_tabs.clone().any(|session| session.is(&record.agent, id) || session.facts.found.session_id == id)
    };
    let listed = |DaemonRecord { daemon, tab: last_tab, facts, .. }| {
        let owner = engine.owners().recognise(daemon.alive()?)?;
        let (tty, record, other_owners_record, state_file, daemon, written_usage, kin) = Default::default();
        let source = RecordSource::Canonical;
        let mut session =
            Session { owner, tty, facts, source, record, other_owners_record, state_file, daemon, written_usage, kin };
        refresh_evidence(engine, &mut session);
        let Session { owner: host, facts, .. } = &session;
        let (folder, now_ms) = (&host.folder(&engine.paths.home), clock::now().ms);
        host.agent.daemon()?.is_listed(&DaemonSession { folder, host, facts, last_tab, now_ms }).then_some(session)
    };
    let records = engine.store.daemon_records().into_iter();
    let mut sessions: Vec<_> = records.filter(|record| !is_shown(record)).filter_map(listed).collect();
    sessions.sort_by_cached_key(Session::key);
    sessions
}

fn facts_of(engine: &Engine, tab: &Tab, record: Option<&Record>) -> Facts {
    let ours = record.and_then(|record| record.dotbar.as_ref());
    let mut facts = ours.map(|ours| ours.facts.clone()).unwrap_or_else(|| {
        let id = tab.owner.process.id;
        let mut facts = Facts::default();
        facts.started_ms = id.started_ms();
        let cwd = process::cwd(id.pid).filter(|_| !tab.owner.agent.is_remote());
        facts.found.cwd = cwd.unwrap_or_default().to_string_lossy().into_owned();
        facts
    });
    // Another program has written the record since we did, and all that such a record shows was declared.
    if let Some(record) = record.filter(|record| ours.is_none_or(|ours| ours.issued_ns != record.issued_ns)) {
        let at = Stamp { ns: record.issued_ns, ms: clock::parse_iso(&record.updated_at).unwrap_or(facts.started_ms) };
        declare_title(&engine.config, &mut facts, &record.face(), at);
        let bound_ms = (record.ticket_at.as_f64().unwrap_or(0.0) * 1000.0) as i64;
        if bound_ms != 0 || !record.ticket.is_empty() {
            let ticket = Ticket::new(&record.ticket, &record.ticket_source);
            Latest::offer(&mut facts.bound_ticket, Stamp { ms: bound_ms, ..at }, ticket);
        }
    }
    facts.follow_clock(clock::now());
    facts
}

/// Takes a title that another program made as a declaration. A colour's default label declares no reason.
pub(crate) fn declare_title(config: &Config, facts: &mut Facts, face: &Face, at: Stamp) {
    let label = if face.label == config.default_label(face.color) { String::new() } else { fit_label(&face.label) };
    facts.declarations.add(at, Declaration::Set(Declared::new(face.color, &label, face.variant, at)));
}

/// Adds to the facts what no event brings.
pub(crate) fn refresh_evidence(engine: &Engine, session: &mut Session) {
    // A far session has no files or processes here.
    if session.kin.id.is_some() {
        return;
    }
    let Session { owner, facts, daemon, state_file, .. } = session;
    // A daemon that dies takes its turns with it, and says nothing.
    if daemon.take_if(|daemon| daemon.alive().is_none()).is_some()
        && facts.observed(clock::now().ms).activity.is_in_turn()
    {
        facts.apply_event(&EventKind::Interrupted.into(), clock::now());
    }

    let folder = owner.folder(&engine.paths.home);
    let Reading { file, about, report, traces, teammates_at_work } = owner.agent.read(&folder, owner, facts);
    *state_file = file;
    if let Some(about) = about {
        let cwd = if about.cwd.is_empty() { std::mem::take(&mut facts.found.cwd) } else { about.cwd };
        facts.found = About { cwd, ..about };
    }
    // What was written before the clock was set back is in the facts already, under a corrected time.
    let now = clock::now();
    report.into_iter().filter(|report| !now.is_well_before(report.ms)).for_each(|report| facts.apply_report(report));
    for (thread, mut trace) in traces {
        for time in trace.times() {
            time.take_if(|ms| now.is_well_before(*ms));
        }
        facts.apply_trace(thread, trace);
    }
    facts.teammates_at_work = teammates_at_work;
    notice_approval(owner, *daemon, facts);
    notice_screen(owner, facts, now.ms);
    *state_file = follow_start(engine, owner, &folder, facts).or(state_file.take());

    names::refresh(engine, owner, facts);
    let tickets = &engine.config.tickets;
    let in_arguments = tickets.in_arguments(&owner.arguments).map(|id| Ticket::new(&id, "arguments"));
    let branch = Some(&facts.branch).filter(|branch| !branch.is_empty());
    facts.found_ticket = in_arguments.or_else(|| Some(Ticket::new(&tickets.in_branch(branch?)?, "branch")));
    session.list_far();
}

/// Notes whether our hooks can run, and how far the agent has come. Returns the file that a start-up prompt's answer changes.
fn follow_start(engine: &Engine, owner: &Running, folder: &Path, facts: &mut Facts) -> Option<PathBuf> {
    let (home, connected_ms) = (&engine.paths.home, engine.manifest.connected_ms(owner.agent.name(), folder));
    // The kernel dates a start to the hundredth of a second.
    facts.start.connected = connected_ms.is_some_and(|ms| ms <= facts.started_ms + 10);
    facts.start.is_blocked = connected_ms.is_some()
        && facts.hooks.heard_at.is_none()
        && !Launched { home, folder, running: owner, facts }.obstacles().is_empty();
    // Without our hooks or a file of its own, nothing would tell when its prompts are over.
    let is_followed = facts.start.connected || facts.report().is_some();
    if !facts.is_starting() {
        return None;
    }
    if owner.role != Role::Interactive || !is_followed {
        facts.start.phase = StartPhase::Unknown;
        return None;
    }
    let Progress { screen, file } = owner.agent.progress(&Launched { home, folder, running: owner, facts });
    let now_ms = clock::now().ms;
    facts.apply_start(screen, now_ms, || owner.rest(now_ms));
    file
}
