//! A tab as `status scan --json` reports it.

use serde::Serialize;

use crate::Engine;
use crate::config::AgentLaunch;
use crate::process::Tty;
use crate::sessions::Session;
use crate::status::{Activity, Color, ContextUse, Face, ReminderKind, Shown, Variant, Wording};
use crate::store::{APPLIED, Owner, Record, RecordSource};
use crate::terminals::Identity;
use crate::{clock, text};

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub tty: Option<Tty>,
    /// Scripts expect it as text.
    pub pid: String,
    pub runtime: &'static str,
    pub live: bool,
    pub ticket: String,
    pub ticket_source: String,
    pub status_source: RecordSource,
    pub owner: Option<Owner>,
    pub color: Color,
    pub label: String,
    pub variant: Variant,
    pub updated_at: Option<String>,
    pub revision: Option<u64>,
    pub warnings: Vec<String>,
    /// This and the next say whether the terminal was asked for its title, which only a scan does.
    pub terminal_visible: bool,
    pub terminal_api: &'static str,
    pub activity: Activity,
    pub detail: String,
    pub since: String,
    pub seen: bool,
    pub session_id: String,
    pub cwd: String,
    pub name: String,
    /// Its repository, which is the same for all worktrees, else its folder.
    pub project: String,
    pub terminal: String,
    pub reason: String,
    pub branch: String,
    pub ticket_url: Option<String>,
    pub snoozed_until: Option<String>,
    pub resume_command: Option<String>,
    /// Where a session behind `status wrap` runs.
    pub remote: Option<String>,
    /// Each session behind that `wrap`, the most urgent first. The rest of the row is the first one's.
    pub remote_sessions: Vec<RemoteSession>,
    pub context: Option<ContextUse>,
    /// When the usage limit that stopped it ends.
    pub resets_at: Option<String>,
    /// Why it is in the queue, if that is not its activity.
    pub reminder: Option<ReminderKind>,
    #[serde(skip)]
    pub shown: Shown,
}

#[derive(Clone, Debug, Serialize)]
pub struct RemoteSession {
    pub name: String,
    /// Its window in a multiplexer there, if it has one.
    pub window: Option<String>,
    pub runtime: &'static str,
    pub session_id: String,
    pub ticket: String,
    pub color: Color,
    pub variant: Variant,
    pub activity: Activity,
    pub reason: String,
    pub since: String,
    pub seen: bool,
}

fn remote_sessions(engine: &Engine, tab: &Session, now_ms: i64) -> Vec<RemoteSession> {
    let is_remote = |session: &&Session| session.remote_place().is_some() && session.facts.has_own_status();
    let mut all = Vec::from_iter(tab.listed().iter().filter(is_remote).map(|its| (its.shown(engine, now_ms), its)));
    all.sort_by_key(|(shown, _)| shown.urgency());
    let describe = |(shown, session): (Shown, &Session)| RemoteSession {
        name: session.facts.name(),
        window: session.facts.remote.as_ref().map(|remote| remote.window.clone()).filter(|window| !window.is_empty()),
        runtime: session.agent().name(),
        session_id: session.facts.session_id().to_owned(),
        ticket: shown.face.ticket,
        color: shown.face.color,
        variant: shown.face.variant,
        activity: shown.observed.activity,
        reason: shown.reason,
        since: clock::iso(shown.since_ms),
        seen: shown.seen,
    };
    all.into_iter().map(describe).collect()
}

impl Row {
    /// What makes `status audit` fail.
    pub fn is_suspect(&self) -> bool {
        !self.warnings.is_empty() || self.status_source.is_damaged()
    }
}

pub fn row(engine: &Engine, tab: &Session, now_ms: i64) -> Row {
    let (session, record) = (tab.leading(engine, now_ms), tab.record.as_ref());
    let Session { owner, tty, facts, .. } = session;
    let shown = Shown::of(facts, &engine.config, now_ms);
    let (ticket, usage) = (facts.ticket(), session.usage());
    Row {
        tty: tty.clone(),
        pid: owner.process.id.pid.to_string(),
        runtime: session.agent().name(),
        remote: session.remote_place().map(str::to_owned),
        remote_sessions: remote_sessions(engine, tab, now_ms),
        live: true,
        ticket_url: engine.config.tickets.link(&ticket.id).filter(|_| session.remote_place().is_none()),
        ticket: ticket.id,
        ticket_source: ticket.source,
        status_source: session.source,
        owner: record.map(|record| record.owner.clone()).or_else(|| session.tab().as_ref().map(Owner::of)),
        color: shown.face.color,
        label: label(engine, session, &shown, record.map_or(0, |record| record.revision)),
        variant: shown.face.variant,
        updated_at: record.map(|record| record.updated_at.clone()),
        revision: record.map(|record| record.revision),
        warnings: record.map(|record| warnings(engine, record)).unwrap_or_default(),
        terminal_visible: false,
        terminal_api: "unavailable",
        activity: shown.observed.activity,
        detail: shown.observed.detail.clone(),
        since: clock::iso(shown.since_ms),
        seen: shown.seen,
        session_id: facts.session_id().to_owned(),
        cwd: facts.cwd().to_owned(),
        name: facts.name(),
        project: facts.project(),
        terminal: tty.as_ref().map(|_| Identity::of(&owner.environment).terminal().name()).unwrap_or_default(),
        reason: shown.reason.clone(),
        branch: facts.branch.clone(),
        snoozed_until: shown.snoozed_until_ms.map(clock::iso),
        resume_command: resume_command(engine, session),
        context: facts.context(&usage),
        resets_at: usage.resets_ms(shown.observed.activity).map(clock::iso),
        reminder: shown.reminder.as_ref().filter(|_| !shown.seen).map(|reminder| reminder.kind),
        shown,
    }
}

/// The agent's own command would lose its launch settings, of which the prefix may be a sandbox.
fn resume_command(engine: &Engine, session: &Session) -> Option<String> {
    let plain = session.resume_command().ok()?;
    let settings = engine.sound_config().map(|config| config.agents.of(session.owner.agent.name()));
    match settings.is_ok_and(|settings| settings.is_none_or(|settings| *settings == AgentLaunch::default())) {
        true => Some(plain),
        false => shlex::try_join(["status", "resume", session.facts.session_id(), "--here"]).ok(),
    }
}

fn label(engine: &Engine, session: &Session, shown: &Shown, revision: u64) -> String {
    let ticket = if shown.face.ticket.is_empty() { &*engine.config.tickets.placeholder } else { &shown.face.ticket };
    // A tab that is not connected says so in its label, but a fault of its record is the greater news.
    if shown.face.color == Color::None && (shown.declared.is_some() || session.source != RecordSource::Canonical) {
        let name = if engine.config.names_sessions() { session.facts.name() } else { String::new() };
        return format!("{} {}", Color::None.dot(), text::dotted(&[ticket, &name, session.source.explanation()]));
    }
    Face { ticket: ticket.to_owned(), ..shown.face.clone() }.title_with(shown.mark(revision, &engine.config))
}

fn warnings(engine: &Engine, record: &Record) -> Vec<String> {
    let of_mirror = engine.mirror.map(|mirror| mirror.check(&engine.paths.home, &record.owner.tty, &record.title));
    let mut warnings = of_mirror.unwrap_or_default();
    match record.render_status.as_str() {
        APPLIED => {}
        "" => warnings.push("display_update_unknown".to_owned()),
        status => warnings.push(format!("display_update_{}", text::printable(status))),
    }
    warnings
}
